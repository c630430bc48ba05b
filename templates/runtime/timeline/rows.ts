// From an entry of the spec's tool table to a row that is valid on the wire.
import type { Scope } from "../contract/scope.js";
import type { FileChange, Item, PlanStep, Row } from "../contract/sink.js";
import {
  isPresent,
  isRecord,
  MAX_FIELD_LENGTH,
  oneOf,
  shorten,
  toLabel,
  toList,
  toText,
} from "../values.js";
import type { Dictionary, Loose } from "../values.js";
import { present } from "./presentation.js";
import type { PresentationFields } from "./presentation.js";

export interface ToolFields {
  command?: unknown;
  cwd?: unknown;
  read?: unknown;
  search?: { query?: unknown; path?: unknown; mode?: unknown };
  fileChange?: unknown;
  web?: { query?: unknown; url?: unknown };
  plan?: unknown;
  delegation?: { label?: unknown; childTurn?: boolean };
  presentation?: PresentationFields;
  // These refine the `result` verb.
  text?: unknown;
  exitCode?: unknown;
  failed?: unknown;
  denied?: unknown;
}

export interface ToolScope extends Scope {
  input: Loose;
  /** The fields of the `result` verb; empty while the call runs. */
  result: Dictionary;
}

export type ToolEntry = (scope: ToolScope) => ToolFields;

/** Undefined when the fields lack what their kind of row needs. */
export function toItem(fields: ToolFields, id: string, cwd: string): Item | undefined {
  const command = toLabel(Array.isArray(fields.command) ? quote(fields.command) : fields.command);
  if (command) return { type: "command", command, cwd: toLabel(fields.cwd) ?? cwd };

  const path = toLabel(fields.read);
  if (path) return { type: "fileRead", path };

  const changes = toList(fields.fileChange).map(toChange).filter(isPresent);
  if (changes.length > 0) return { type: "fileChange", changes: withinLimit(changes) };

  const url = toLabel(fields.web?.url);
  if (url) return { type: "webFetch", url, pattern: null };

  const queries = toList(fields.web?.query).flatMap((query) => toLabel(query) ?? []);
  if (queries.length > 0) return { type: "webSearch", queries };

  if (fields.search) {
    const mode = oneOf(["path", "list"], fields.search.mode) ?? "content";
    const query = toLabel(fields.search.query) ?? "";
    return { type: "search", mode, query, path: toLabel(fields.search.path) };
  }
  if (Array.isArray(fields.plan)) {
    return { type: "planSteps", steps: fields.plan.map(toStep).filter(isPresent) };
  }
  if (fields.delegation) {
    const label = toLabel(fields.delegation.label, 1000) ?? "Subagent";
    return { type: "delegation", childRef: `${id}-child`, label, background: false };
  }
  return undefined;
}

/** The generic row, for a tool that the table does not describe. */
export function toolRow(
  name: string,
  input: unknown,
  fields?: PresentationFields,
  server?: string,
): Row {
  let args = isRecord(input) ? input : isPresent(input) ? { input } : undefined;
  let argsJson = args && JSON.stringify(args);
  if (argsJson && argsJson.length > MAX_FIELD_LENGTH) {
    args = { input: shorten(JSON.stringify(input), 4096) };
    argsJson = JSON.stringify(args);
  }
  const item: Item = { type: "tool", tool: shorten(name, 200), server, args };
  return { item, presentation: present(item, fields, argsJson), argsJson };
}

function quote(argv: unknown[]): string {
  return argv
    .map((word) => toText(word) ?? "")
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

function toChange(fields: Loose): FileChange | undefined {
  const path = toLabel(fields?.path);
  if (!path) return undefined;
  const word = toText(fields.kind) ?? "";
  const isAdded = /^(add|creat|new)/i.test(word);
  return {
    path,
    kind: isAdded ? "add" : /^(del|remov)/i.test(word) ? "delete" : "update",
    movePath: toLabel(fields.movePath),
    diff: toLabel(fields.diff),
    oldText: toText(fields.oldText),
    newText: toText(fields.newText),
  };
}

/** Half a diff would mislead, so an oversized one is left out. */
function withinLimit(changes: FileChange[]): FileChange[] {
  if (JSON.stringify(changes).length <= MAX_FIELD_LENGTH) return changes;
  return changes.map(({ path, kind, movePath }) => ({ path, kind, movePath }));
}

function toStep(fields: Loose): PlanStep | undefined {
  const step = toLabel(isRecord(fields) ? fields.step : fields);
  if (!step) return undefined;
  const word = toText(fields.status) ?? "";
  if (/^(complete|done|finish|true)/i.test(word)) return { step, status: "completed" };
  if (/^(active|in.?progress|running|started)/i.test(word)) return { step, status: "active" };
  return { step, status: /^(fail|error|cancel)/i.test(word) ? "failed" : "pending" };
}
