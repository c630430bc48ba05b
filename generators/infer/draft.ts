// Drafts a spec from what was observed of an agent.
import { basename } from "node:path";
import { isReservedProviderId } from "../../schema/checks/names.js";
import { shorten } from "../../templates/runtime/values.js";
import type { TranscriptLine } from "../../templates/testing/transcripts/transcript.js";
import { SCHEMA_LINE } from "../project/file-names.js";
import { titleCase } from "../render/model.js";
import type { Transcript } from "../run/transcripts.js";
import { findCalls } from "./dialect/calls.js";
import type { Call } from "./dialect/calls.js";
import { findEndings } from "./dialect/endings.js";
import { findText } from "./dialect/text.js";
import { draftTools } from "./dialect/tools.js";
import { draftTurns } from "./dialect/turns.js";
import { findUsage } from "./dialect/usage.js";
import { draftEvents } from "./events.js";
import type { DraftRow, Guess, Refuted } from "./guess.js";
import { findApprovals } from "./launch/approvals.js";
import { findLaunch } from "./launch/launch.js";
import type { Launch } from "./launch/launch.js";
import { eventOf, observe } from "./lines/observe.js";
import type { Observed } from "./lines/observe.js";
import { groupBy } from "./lines/shapes.js";
import { block, doubt } from "./print.js";
import { conditionsOf, draftRows } from "./rows.js";

const KEY_DOUBT =
  "A key stood where the [placeholder] is. Take it out, and give the agent its key with `bb machine env set NAME`.";

export const CLEAN_EXIT: DraftRow["row"] = { on: "exit", when: { code: 0 }, end: "completed" };

export interface Reading {
  launch: Launch;
  guesses: Guess[];
  calls: Call[];
  rows: DraftRow[];
  tools: object;
  events: object;
}

export function read(observed: Observed, refuted: Refuted): Reading {
  const { runs, lines } = observed;
  const { asking, ...approvals } = findApprovals(runs);
  const { calls, claimed, ...ofCalls } = findCalls(lines, asking, refuted);
  const held = [
    ...asking,
    ...calls.flatMap(({ node, end }) => (end?.codes.denied ? node.line : [])),
  ];
  const launch = findLaunch(runs, new Set(held.map(({ turn }) => turn)));
  if (launch.agent.transport === "acp")
    return { launch, guesses: [], calls: [], rows: [], tools: {}, events: {} };

  for (const node of [...asking].flatMap((line) => line.nodes)) claimed.add(node);
  const text = findText(lines, claimed, launch.prompts, refuted);
  const work = [...text, ...ofCalls.guesses];
  const content = new Set(work.flatMap(({ nodes }) => nodes.map((node) => node.line)));
  const endings = findEndings(observed, content, refuted);
  const turns = draftTurns(observed, endings, content);
  const usage = findUsage(
    lines,
    new Set(endings.flatMap(({ nodes, test }) => (test ? [] : nodes[0].line.shape))),
  );
  const guesses = [...work, ...approvals.guesses, ...launch.guesses, ...usage, ...turns.guesses];
  const rows = [...draftRows(guesses, lines), ...turns.rows];
  if (
    endings.length === 0 ||
    (launch.agent.transport === "per-turn" && endings.some(({ test }) => test))
  ) {
    const doubts =
      endings.length > 0 ? [] : ["No line is sure to end a turn, so a clean exit does."];
    rows.push({ row: CLEAN_EXIT, doubts });
  }
  if (text.length === 0 && runs.some((run) => run.hasPlainText)) {
    rows.push({
      row: { on: "text", message: { delta: '=event.text + "\\n"' } },
      doubts: ["No JSON line holds a reply, so plain lines are taken for it."],
    });
  }
  const events = draftEvents(lines, new Set(guesses.map(({ nodes }) => nodes[0].line.shape.key)));
  return { launch, guesses, calls, rows, tools: draftTools(calls), events };
}

const printRow = ({ row, doubts }: DraftRow, indent: string): string[] => [
  ...doubt(doubts, indent),
  ...block([row], indent),
];

const section = (name: string, about: string, body: string[]): string[] =>
  body.length > 0 ? ["", `# ${about}`, `${name}:`, ...body] : [];

export function printDraft({ launch, rows, tools, events }: Reading): string {
  const word = basename(launch.agent.command)
    .toLowerCase()
    .replace(/\.\w+$/, "")
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 50)
    .replace(/^-|-$/g, "");
  const id = word.length < 2 || isReservedProviderId(word) ? `my-${word || "agent"}` : word;
  const isAcp = launch.agent.transport === "acp";
  const offered = isAcp
    ? {}
    : { permissionModes: ["full"], models: launch.model && [{ id: launch.model }] };
  const agent = Object.entries(launch.agent).flatMap(([key, value]) => {
    const hasKey = /\[(?!true\]|false\]|null\])[A-Za-z]\w*\]/.test(JSON.stringify(value ?? ""));
    const doubts = [...(launch.doubts[key] ?? []), ...(hasKey ? [KEY_DOUBT] : [])];
    return [...doubt(doubts, "  "), ...block({ [key]: value }, "  ")];
  });
  return `${[
    SCHEMA_LINE,
    "# Drafted from transcripts. Check each UNSURE, and see the effect of an edit with `replay`.",
    "specVersion: 1",
    ...section(
      "provider",
      isAcp
        ? "The agent speaks the Agent Client Protocol, so it needs no dialect."
        : "Only full is offered: a stricter mode needs a flag or an approve row that you have checked.",
      block({ id, name: titleCase(id), ...offered }, "  "),
    ),
    ...section("agent", "How the agent starts, and what it is sent.", agent),
    ...section(
      "tools",
      "How each tool is shown. One that is not listed gets a generic row.",
      block(tools, "  "),
    ),
    ...section(
      "dialect",
      "What each line means. The first row that matches wins.",
      rows.flatMap((row) => printRow(row, "  ")),
    ),
    ...section(
      "events",
      "The lines as they were seen. These become types, and can be deleted.",
      block(events, "  "),
    ),
  ].join("\n")}\n`;
}

export interface Suggestion {
  file: string;
  line: number;
  /** How many unmatched lines have this shape. */
  count: number;
  text: string;
  /** A row to paste into the dialect. */
  row: string;
}

/** For each shape among the unmatched lines, the row that a draft would have. */
export function suggestRows(
  transcripts: Transcript[],
  unmatched: Set<TranscriptLine>,
): Suggestion[] {
  const observed = observe(transcripts);
  const { rows } = read(observed, new Set());
  const missed = transcripts.flatMap(({ file, lines }) =>
    lines
      .filter((line) => unmatched.has(line))
      .map((line) => ({ file, ...line, shape: observed.shapes.of(eventOf(line) ?? {}) })),
  );
  return groupBy(missed, ({ shape }) => shape.key).map((group) => {
    const [{ file, line, record, shape }] = group;
    const drafted = rows.findLast((row) => row.shape === shape) ?? {
      row: conditionsOf(shape, "event"),
      doubts: [],
    };
    return {
      file,
      line,
      count: group.length,
      text: shorten("out" in record ? record.out : "", 200),
      row: printRow(drafted, "").join("\n"),
    };
  });
}
