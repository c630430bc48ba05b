// Drafts a spec from transcripts, going only by the shapes of lines and the meanings of fields.
import { basename } from "node:path";
import { isReservedProviderId } from "../../schema/checks/names.js";
import { inputError } from "../../schema/problem.js";
import { shorten } from "../../templates/runtime/values.js";
import type { TranscriptLine } from "../../templates/testing/transcripts/transcript.js";
import { SCHEMA_LINE } from "../project/file-names.js";
import { titleCase } from "../render/model.js";
import type { Transcript } from "../run/transcripts.js";
import { findEndings, findInlineErrors, findSession, findUsage } from "./bookkeeping.js";
import { findCalls } from "./calls.js";
import { draftEvents } from "./events.js";
import { withoutKeys } from "./keys.js";
import { findApprovals, findLaunch } from "./launch.js";
import type { Launch } from "./launch.js";
import { eventOf, observe } from "./observe.js";
import type { Observed } from "./observe.js";
import { block, doubt } from "./print.js";
import { conditionsOf, draftRows } from "./rows.js";
import type { DraftRow } from "./rows.js";
import { groupBy } from "./shapes.js";
import { findText } from "./text.js";
import { draftTool } from "./tools.js";

const KEY_DOUBT =
  "A key stood where the [placeholder] is. Take it out, and give the agent its key with `bb machine env set NAME`.";

interface Reading {
  launch: Launch;
  rows: DraftRow[];
  tools: object;
}

function read({ runs, lines }: Observed): Reading {
  const session = findSession(runs);
  const launch = findLaunch(runs, session.ids);
  const approvals = findApprovals(runs);
  const calls = findCalls(lines, approvals.asking);
  const claimed = new Set([
    ...calls.claimed,
    ...[...approvals.asking].flatMap((line) => line.nodes),
  ]);
  const text = findText(lines, claimed, launch.prompts);
  const content = new Set(
    [...text, ...calls.guesses].flatMap(({ nodes }) => nodes.map((node) => node.line)),
  );
  const { guesses: ends, endings } = findEndings(runs, content);
  if (launch.needsSession)
    for (const { verbs } of session.guesses)
      Object.assign(verbs, { keep: { session: verbs.session }, ready: verbs.session });

  const guesses = [
    ...text,
    ...calls.guesses,
    ...approvals.guesses,
    ...session.guesses,
    ...findUsage(lines, endings),
    ...ends,
  ];
  const rows = draftRows([...guesses, ...findInlineErrors(lines, guesses)], lines);
  if (text.length === 0 && runs.some((run) => run.hasPlainText)) {
    rows.push({
      row: { on: "text", message: { delta: '=event.text + "\\n"' } },
      doubts: ["No JSON line holds a reply, so plain lines are taken for it."],
    });
  }
  if (endings.size === 0) {
    rows.push({
      row: { on: "exit", when: { code: 0 }, end: "completed" },
      doubts: ["No line seems to end a turn, so a clean exit does."],
    });
  }
  const tools = Object.fromEntries(
    [...calls.inputs]
      .map(([name, input]) => [name, draftTool(name, input)])
      .filter(([name, tool]) => tool && name !== "__proto__"),
  );
  return { launch, rows, tools };
}

const printRow = ({ row, doubts }: DraftRow, indent: string): string[] => [
  ...doubts.flatMap((text) => doubt(text, indent)),
  ...block([row], indent),
];

export function draftSpec(transcripts: Transcript[]): string {
  const observed = observe(withoutKeys(transcripts));
  if (observed.lines.length === 0 && !observed.runs.some((run) => run.hasPlainText)) {
    throw inputError(
      "The agent printed nothing on stdout here, so there is nothing to learn from.",
      { file: transcripts[0]?.file },
    );
  }
  const { launch, rows, tools } = read(observed);
  const word = basename(launch.agent.command)
    .toLowerCase()
    .replace(/\.\w+$/, "")
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 50);
  const id = word.length < 2 || isReservedProviderId(word) ? `my-${word || "agent"}` : word;
  const models = launch.model?.trim() ? [{ id: launch.model }] : undefined;
  const events = draftEvents(
    observed.lines,
    new Set(rows.flatMap(({ shape, row }) => (Object.keys(row).length > 2 && shape?.key) || [])),
  );
  const section = (name: string, about: string, body: string[]): string[] =>
    body.length > 0 ? ["", `# ${about}`, `${name}:`, ...body] : [];
  return `${[
    SCHEMA_LINE,
    "# Drafted from transcripts. Check each UNSURE, and see the effect of an edit with `replay`.",
    "specVersion: 1",
    ...section(
      "provider",
      "Only full is offered: a stricter mode needs a flag or an approve row that you have checked.",
      block({ id, name: titleCase(id), permissionModes: ["full"], models }, "  "),
    ),
    ...section(
      "agent",
      "How the agent starts, and what it is sent.",
      Object.entries(launch.agent).flatMap(([key, value]) => [
        ...doubt(launch.doubts[key], "  "),
        ...doubt(
          /\[[A-Za-z]\w*\]/.test(JSON.stringify(value ?? "").replace(/\[(true|false|null)\]/g, ""))
            ? KEY_DOUBT
            : undefined,
          "  ",
        ),
        ...block({ [key]: value }, "  "),
      ]),
    ),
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
  const { rows } = read(observed);
  const missed = transcripts.flatMap(({ file, lines }) =>
    lines
      .filter((line) => unmatched.has(line))
      .map((line) => ({ file, ...line, shape: observed.shapes.of(eventOf(line) ?? {}) })),
  );
  return groupBy(missed, ({ shape }) => shape.key).map((group) => {
    const [{ file, line, record, shape }] = group as [(typeof missed)[number]];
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
