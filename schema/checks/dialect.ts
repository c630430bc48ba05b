import { isExpression } from "../expressions/parse.js";
import type { Facts } from "../facts.js";
import type { Path } from "../problem.js";
import { shadows } from "../rows.js";
import type { RowAt } from "../rows.js";
import { ROW_KINDS } from "../spec/dialect.js";
import type { Row } from "../spec/index.js";
import { closest, suggest } from "../suggest.js";
import type { Findings } from "./findings.js";

export type LineOf = (path: Path) => number | undefined;

export function checkOrder({ spec, rows }: Facts, found: Findings, lineOf: LineOf): void {
  checkReachable(spec.dialect, ["dialect"], found, lineOf);
  for (const { row, path } of rows)
    checkReachable(row.rows ?? [], [...path, "rows"], found, lineOf);
}

export function checkDialect(facts: Facts, found: Findings): void {
  const { spec } = facts;
  for (const at of facts.rows) checkRow(at, facts, found);
  for (const [name, tool] of Object.entries(spec.tools)) {
    const [first, second] = ROW_KINDS.filter((kind) => tool[kind] !== undefined);
    if (second)
      found.error(
        ["tools", name, second],
        `A tool is shown as one kind of row, and this one is already a ${first}.`,
      );
    checkKeys(
      tool.fileChange,
      ["path", "kind", "oldText", "newText", "diff", "movePath"],
      ["tools", name, "fileChange"],
      found,
    );
    checkKeys(tool.plan, ["step", "status"], ["tools", name, "plan"], found);
  }
}

function checkRow({ row, path, above }: RowAt, { spec }: Facts, found: Findings): void {
  if (row.on && above.length > 0)
    found.error([...path, "on"], "Only a row at the top of the dialect can have on.");
  for (const key of Object.keys(row.when ?? {})) {
    if (key.split(".").includes(""))
      found.error([...path, "when", key], `"${key}" is not a dotted path.`);
    if (/\[\d+\]/.test(key))
      found.error(
        [...path, "when", key],
        "A path has only dots.",
        `Write ${key.replace(/\[(\d+)\]/g, ".$1")}.`,
      );
  }
  for (const verb of ["message", "reasoning", "output"] as const) {
    const fields = row[verb];
    if (fields && Object.keys(fields).every((key) => key === "id"))
      found.error([...path, verb], `${verb} says nothing without text, such as a delta.`);
  }
  for (const verb of ["item", "state"] as const) {
    const kind = row[verb]?.kind;
    const declared = Object.keys(spec.extensions).filter((name) => spec.extensions[name]?.[verb]);
    if (kind !== undefined && !declared.includes(kind)) {
      found.error(
        [...path, verb, "kind"],
        `extensions has no "${kind}" with ${verb === "item" ? "an" : "a"} ${verb} schema.`,
        suggest(kind, declared),
      );
    }
  }
  const name = row.call?.name;
  const meant =
    typeof name === "string" && !isExpression(name)
      ? closest(name, Object.keys(spec.tools))
      : undefined;
  if (meant && !Object.hasOwn(spec.tools, String(name))) {
    found.warn(
      [...path, "call", "name"],
      `tools has no "${name}", so it gets a generic row.`,
      `Did you mean "${meant}"?`,
    );
  }
  checkKeys(
    row.ask?.questions,
    ["id", "prompt", "label", "multiple", "options"],
    [...path, "ask", "questions"],
    found,
  );
}

/** For fields that take any value, but whose maps have a fixed shape when they are written out. */
function checkKeys(value: unknown, known: string[], path: Path, found: Findings): void {
  if (Array.isArray(value))
    return value.forEach((item, index) => checkKeys(item, known, [...path, index], found));
  if (typeof value !== "object" || value === null || "$match" in value) return;
  for (const key of Object.keys(value)) {
    if (!key.startsWith("$") && !known.includes(key)) {
      found.list.push({
        path: [...path, key],
        onKey: true,
        message: `There is no key "${key}" here.`,
        hint: suggest(key, known),
      });
    }
  }
}

function checkReachable(rows: Row[], path: Path, found: Findings, lineOf: LineOf): void {
  // Filed by their last condition, so that a long table is not compared row against row.
  const earlier = new Map<string, number[]>();
  const labels = ([key, value]: [string, unknown]): string[] =>
    [value].flat().map((each) => `${key}=${each}`);
  rows.forEach((row, index) => {
    const conditions = Object.entries(row.when ?? {});
    const candidates = ["", ...conditions.flatMap(labels)].flatMap((label) => [
      label,
      label + row.if,
    ]);
    const first = candidates
      .flatMap((label) => earlier.get(label) ?? [])
      .find((at) => shadows(rows[at] ?? {}, row));
    if (first !== undefined) {
      const message = `This row can never run: the row on line ${lineOf([...path, first])} takes all of its lines.`;
      found.error(
        [...path, index],
        message,
        "The first row that matches wins, so put the narrower one first.",
      );
      return;
    }
    const last = conditions.at(-1);
    for (const label of (last ? labels(last) : [""]).map((each) => each + (row.if ?? ""))) {
      earlier.set(label, [...(earlier.get(label) ?? []), index]);
    }
  });
}
