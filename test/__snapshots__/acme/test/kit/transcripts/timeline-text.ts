// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// A timeline as plain text: what `replay` prints, and what a transcript's test compares.
import type { FileChange, Item, Outcome, Problem, Tokens } from "../../../src/runtime/contract/sink.js";
import { shorten } from "../../../src/runtime/values.js";
import type { Dictionary } from "../../../src/runtime/values.js";
import type { Entry, RowEntry, Timeline } from "./timeline.js";

const MAX_BODY_LINES = 40;
const STEP_MARKS = { pending: "[ ]", active: "[>]", completed: "[x]", failed: "[!]" };

export function timelineText({ entries }: Pick<Timeline, "entries">): string {
  return entries
    .flatMap(describe)
    .map((line) => `${line.trimEnd()}\n`)
    .join("");
}

export function describe(entry: Entry): string[] {
  const indent = "depth" in entry ? "    ".repeat(entry.depth) : "";
  const [heading, ...more] = headingOf(entry).split("\n");
  const body = entry.kind === "row" ? bodyOf(entry) : [];
  return [heading, ...more.map((line) => `  ${line}`), ...body].map((line) => indent + line);
}

export function subjectOf(item: Item): string {
  switch (item.type) {
    case "command":
      return `command: ${item.command}`;
    case "fileChange":
      return `edit: ${item.changes.map(({ path, kind, movePath }) => `${path} (${movePath ? `to ${movePath}` : kind})`).join(", ")}`;
    case "fileRead":
      return `read: ${item.path}`;
    case "search":
      return `search ${item.mode}: ${[item.query, item.path].filter(Boolean).join(" in ")}`;
    case "webSearch":
      return `web search: ${item.queries.join(", ")}`;
    case "webFetch":
      return `fetch: ${item.url}`;
    case "planSteps":
      return "plan:";
    case "compaction":
      return "compaction";
    case "delegation":
      return `subagent: ${item.label}`;
    case "tool":
      return `tool: ${item.server ? `${item.server}.` : ""}${item.tool} ${shorten(JSON.stringify(item.args ?? {}), 200)}`;
    case "extension":
      return `item: ${localName(item.kind)} ${shorten(JSON.stringify(item.payload), 200)}`;
  }
}

export function outcomeText(outcome: Outcome | undefined): string {
  if (outcome?.denied) return "[denied]";
  return `[${outcome?.status ?? "open"}${outcome?.exitCode === undefined ? "" : `, exit ${outcome.exitCode}`}]`;
}

export function bodyOf({ row: { item }, outcome, output }: RowEntry): string[] {
  const lines = [
    ...(item.type === "fileChange" ? item.changes.flatMap(diffOf) : []),
    ...(item.type === "planSteps"
      ? item.steps.map(({ step, status }) => `${STEP_MARKS[status]} ${step}`)
      : linesOf(outcome?.text ?? output)),
  ];
  const hidden = lines.length - MAX_BODY_LINES;
  const shown = hidden > 0 ? [...lines.slice(0, MAX_BODY_LINES), `… ${hidden} more lines`] : lines;
  return shown.map((line) => `  │ ${shorten(line, 400)}`);
}

function headingOf(entry: Entry): string {
  switch (entry.kind) {
    case "prompt":
      return `> ${entry.text}`;
    case "opened":
      return entry.how === "fork" ? "forked" : "resumed";
    case "refused":
      return `refused: ${entry.message}`;
    case "recipe":
      return `${entry.name}: ${resultText(entry.result)}`;
    case "message":
      return `reply: ${entry.text}`;
    case "reasoning":
      return `thinking: ${entry.text}`;
    case "row":
      return `${subjectOf(entry.row.item)} ${outcomeText(entry.outcome)}`;
    case "approval":
      return `approval: ${entry.title} ${answerText(entry.allowed, "allowed")}`;
    case "questions": {
      const asked = entry.questions.map(
        ({ prompt, options }) => `${prompt} (${options.map(({ label }) => label).join(" / ")})`,
      );
      return `question: ${asked.join("\n")} ${answerText(entry.allowed, "answered")}`;
    }
    case "usage":
      return `usage: ${tokensText(entry.last)}; ${entry.total.input + entry.total.output} in this session`;
    case "context": {
      const { used = "unknown", size, cost } = entry;
      const spent = cost ? `; ${cost.amount} ${cost.currency} in this session` : "";
      return `context: ${used}${size ? ` of ${size}` : ""}${spent}`;
    }
    case "rateLimit":
      return `rate limit: ${entry.limit.status}`;
    case "notice":
      return `notice: ${entry.problem.message}`;
    case "retry":
      return `retry ${problemText(entry.problem)}`;
    case "replaced":
      return `notice: ${entry.reason}`;
    case "state":
      return `state: ${localName(entry.extension)} ${JSON.stringify(entry.payload)}`;
    case "title":
      return `title: ${entry.title}`;
    case "compacted":
      return "context compacted";
    case "unhandled":
      return `unhandled: ${shorten(JSON.stringify(entry.event), 200)}`;
    case "turnEnd":
      return `turn ${entry.status}${entry.problem ? ` ${problemText(entry.problem)}` : ""}`;
  }
}

/** Without the plugin's id, so that a timeline survives a renamed package. */
const localName = (kind: string): string => kind.slice(kind.indexOf("/") + 1);
const linesOf = (text = ""): string[] => (text.trim() ? text.trimEnd().split(/\r?\n/) : []);
const answerText = (allowed: boolean | undefined, yes: string): string =>
  `[${allowed === undefined ? "no answer" : allowed ? yes : "denied"}]`;

function diffOf({ diff, oldText, newText }: FileChange): string[] {
  return diff
    ? linesOf(diff)
    : [
        ...linesOf(oldText).map((line) => `-${line}`),
        ...linesOf(newText).map((line) => `+${line}`),
      ];
}

function resultText({ health, models, commands, ...rest }: Dictionary): string {
  if (health)
    return [health.status, health.installedVersion, health.statusMessage]
      .filter(Boolean)
      .join(", ");
  const names = (models ?? commands)?.map(({ id, name }: Dictionary) => id ?? name);
  return names?.join(", ") ?? rest.error ?? JSON.stringify(rest);
}

function problemText({ category, status, message, detail }: Problem): string {
  return `(${category}${status ? `, ${status}` : ""}): ${[message, detail].filter(Boolean).join("\n")}`;
}

function tokensText({ input, cached = 0, cacheWrite, output, reasoning }: Tokens): string {
  const written = cacheWrite ? `, ${cacheWrite} written to the cache` : "";
  return `${input} in (${cached} cached${written}), ${output} out (${reasoning} reasoning)`;
}
