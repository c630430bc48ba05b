// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// The deltas that come by the thousand. They are written as JSON text, which takes half the time
// of building objects to stringify, and lets a row's open and its close share their text.
import type { Channel, Outcome, Place, Presentation, Report, Row } from "../contract/sink.js";

export type RowReport = Extract<Report, { place: Place }>;

const json = JSON.stringify;
const MAX_LOOKS = 1000;
// oxlint-disable-next-line no-control-regex
const NEEDS_ESCAPE = /["\\\x00-\x1f\ud800-\udfff]/;

const startOf = (kind: string): string => `{"kind":"${kind}","key":{"providerItemId":"`;
const OPEN = startOf("item.open");
const CLOSE = startOf("item.close");
const OUTPUT = startOf("item.outputDelta");
const SNAPSHOT = startOf("command.outputSnapshot");
const TEXT_DELTA = startOf("item.textDelta");
const TEXT_CLOSE = startOf("item.textClose");

const TEXT: Record<Channel, { channel: string; row: string }> = {
  message: textRow("agentMessage", {
    item: { type: "agentMessage", text: "" },
    presentation: {
      label: { pending: "Replying", completed: "Replied" },
      icon: { glyph: "MessageSquare" },
    },
  }),
  reasoning: textRow("reasoningText", {
    item: { type: "reasoning", summary: [], content: [] },
    presentation: {
      label: { pending: "Thinking", completed: "Thought" },
      icon: { glyph: "Brain" },
    },
  }),
};

function textRow(channel: string, row: object): (typeof TEXT)[Channel] {
  return { channel: `,"channel":"${channel}"`, row: `,${json(row).slice(1, -1)}` };
}

/** Text as it stands between JSON's quotes. */
function escaped(text: string): string {
  return NEEDS_ESCAPE.test(text) ? json(text).slice(1, -1) : text;
}

/** `start` is a comma, the field's name and a colon. */
function field(start: string, text: string | undefined): string {
  return text === undefined ? "" : start + json(text);
}

/** `start` ends where the id goes. Ids are the engine's own, and need no escaping. */
function at(start: string, { id, parent, childTurn }: Place, fields: string): string {
  if (parent === undefined) return `${start}${id}"}${fields}}`;
  return `${start}${id}","parentRef":"${parent}"}${field(',"providerTurnId":', childTurn)}${fields}}`;
}

/** Most rows look like an earlier one, but for their title. */
const looks = new Map<string, { completed: string; glyph: string; start: string }>();

function presentationField(presentation: Presentation): string {
  const { label, icon, title, detail, suppress, tint, badge } = presentation;
  if (!title || detail || suppress || tint || badge) return `,"presentation":${json(presentation)}`;
  let look = looks.get(label.pending);
  if (look?.completed !== label.completed || look.glyph !== icon.glyph) {
    const start = `,${json({ presentation: { label, icon, title: "" } }).slice(1, -3)}`;
    if (looks.size >= MAX_LOOKS) looks.clear();
    looks.set(label.pending, (look = { completed: label.completed, glyph: icon.glyph, start }));
  }
  return `${look.start}${escaped(title)}"}`;
}

/** Without its last brace. */
function itemField({ item, argsJson }: Row): string {
  if (item.type === "command")
    return `,"item":{"type":"command","command":"${escaped(item.command)}","cwd":"${escaped(item.cwd)}"`;
  if (item.type === "tool" && argsJson)
    return `,"item":{"type":"tool","tool":"${escaped(item.tool)}","args":${argsJson}${field(',"server":', item.server)}`;
  return `,"item":${json(item).slice(0, -1)}`;
}

/** `more` goes into the item. */
function rowFields(row: Row, more = ""): string {
  row.json ??= presentationField(row.presentation) + itemField(row);
  return `${row.json}${more}}`;
}

/** bb does not merge a close with its open, so the whole item goes out again. */
function closing(row: Row, { status, denied, text, exitCode }: Outcome): string {
  const ending = `,"status":"${status}"${denied ? ',"approvalStatus":"denied"' : ""}`;
  switch (row.item.type) {
    case "command": {
      const code = exitCode === undefined ? "" : `,"exitCode":${exitCode}`;
      return rowFields(row) + ending + code + field(',"aggregatedOutput":', text);
    }
    case "tool":
      return rowFields(row, field(status === "failed" ? ',"error":' : ',"result":', text)) + ending;
    case "delegation":
      return rowFields(row, field(',"summary":', text)) + ending;
    default:
      return rowFields(row) + ending + field(',"resultText":', text);
  }
}

export function toRowDelta(report: RowReport): string {
  const { place } = report;
  switch (report.kind) {
    case "open":
      return at(OPEN, place, rowFields(report.row));
    case "close":
      return at(CLOSE, place, closing(report.row, report.outcome));
    case "output":
      return at(OUTPUT, place, `,"channel":"command"${field(',"text":', report.text)}`);
    case "snapshot":
      return at(SNAPSHOT, { ...place, childTurn: undefined }, field(',"text":', report.text));
    case "textOpen":
      return at(OPEN, place, TEXT[report.channel].row);
    case "text":
      return at(TEXT_DELTA, place, TEXT[report.channel].channel + field(',"text":', report.text));
    case "textClose":
      return at(TEXT_CLOSE, place, TEXT[report.channel].channel + field(',"text":', report.text));
  }
}
