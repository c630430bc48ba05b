import { toList } from "../templates/runtime/values.js";
import type { Path } from "./problem.js";
import { VERBS } from "./spec/dialect.js";
import type { JsonSchema, Row, Spec } from "./spec/index.js";

export interface RowAt {
  row: Row;
  path: Path;
  /** The rows that it is nested in, outermost first. */
  above: Row[];
}

export function allRows(rows: Row[], path: Path = ["dialect"], above: Row[] = []): RowAt[] {
  return rows.flatMap((row, index) => [
    { row, path: [...path, index], above },
    ...allRows(row.rows ?? [], [...path, index, "rows"], [...above, row]),
  ]);
}

export function hasVerbs(row: Row): boolean {
  return VERBS.some((verb) => row[verb] !== undefined);
}

/** The `when` entries that hold for the whole line wherever this row runs. */
export function lineConditions({
  row,
  above,
}: Pick<RowAt, "row" | "above">): NonNullable<Row["when"]> {
  const chain = [...above, row];
  const loop = chain.findIndex((each) => each.each !== undefined);
  return Object.assign(
    {},
    ...chain.slice(0, loop === -1 ? undefined : loop + 1).map((each) => each.when),
  );
}

/** The fields with a `const`, which tell one event from another. */
export function constantsOf(schema: JsonSchema): [string, unknown][] {
  const fields = Object.entries(schema.properties ?? {});
  return fields
    .filter(([, field]) => field.const !== undefined && typeof field.const !== "object")
    .map(([name, field]) => [name, field.const]);
}

/** The name of the declared event that a row's `when` picks out. */
export function eventOf(spec: Spec, row: Row, above: Row[]): string | undefined {
  if (((above[0] ?? row).on ?? "line") !== "line") return undefined;
  const when = lineConditions({ row, above });
  return Object.keys(spec.events).find((name) => {
    const constants = constantsOf(spec.events[name] ?? {});
    return constants.length > 0 && constants.every(([key, value]) => when[key] === value);
  });
}

/** Whether `earlier` takes every line that `later` would. */
export function shadows(earlier: Row, later: Row): boolean {
  if ((earlier.on ?? "line") !== (later.on ?? "line")) return false;
  if (earlier.if !== undefined && earlier.if !== later.if) return false;
  const values = (given: unknown): unknown[] => (given === null ? [null] : toList(given));
  return Object.entries(earlier.when ?? {}).every(([key, wide]) => {
    const narrow = later.when?.[key];
    return narrow !== undefined && values(narrow).every((value) => values(wide).includes(value));
  });
}
