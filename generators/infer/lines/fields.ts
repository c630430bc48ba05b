// Looks for values inside a line.
import { valueAt } from "../../../schema/value-at.js";
import { isRecord } from "../../../templates/runtime/values.js";
import type { Dictionary, Loose } from "../../../templates/runtime/values.js";
import { literal } from "../../compile/code.js";
import { accessOf, fieldOf } from "./shapes.js";
import type { Node } from "./shapes.js";
import { isWord, KEYS, looksLikeId, plain } from "./words.js";

export interface Leaf {
  path: string[];
  /** The last name in the path, spelt as `plain` gives it. */
  key: string;
  value: Loose;
}

export interface Field extends Leaf {
  /** The expression that reads it, without its "=". */
  code: string;
  /** The same for the list that it is in. */
  list?: string;
}

export function leavesOf(value: unknown, path: string[] = []): Leaf[] {
  if (typeof value !== "object" || value === null || path.length > 8)
    return [{ path, key: plain(path.at(-1) ?? ""), value }];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

/** Nearest first, and short of a call's input. The first element of a list stands for them all. */
export function fieldsIn(value: Dictionary, root: string): Field[] {
  const fields: Field[] = [{ path: [], key: "", value, code: root }];
  for (const { path, key, value: held, code, list } of fields) {
    const [holder, first] = Array.isArray(held) ? [held[0], ["0"]] : [held, []];
    if (!isRecord(holder) || path.length > 4 || (KEYS.input.test(key) && !value.method)) continue;
    const [only, other] = Object.values(holder);
    // As in { call: { shell: { args } } }, where the key differs from tool to tool.
    const isWrapper =
      /^[^,]*(call|tool)[^,]*$/i.test(String(path)) && isRecord(only) && !other && holder === held;
    for (const name of Object.keys(holder).filter((each) => !looksLikeId(each)))
      fields.push({
        path: [...path, ...first, name],
        key: plain(name),
        value: holder[name],
        code: isWrapper ? `Object.values(${code})[0]` : accessOf(code, [...first, name]),
        list: list ?? (holder === held ? undefined : code),
      });
  }
  return fields.slice(1);
}

export const fieldsOf = (node: Node): Field[] => fieldsIn(node.value, fieldOf(node).slice(1));

export const nearest = (
  fields: Field[],
  meaning: RegExp,
  test: (value: Loose) => boolean,
): Field | undefined => fields.find(({ key, value }) => meaning.test(key) && test(value));

/** The field of every element, as one text. */
export const joined = ({ code, list }: Field, separator: string): string =>
  list
    ? `${list}.map((part) => part${code.slice(list.length + 3)}).join(${literal(separator)})`
    : code;

/** One expression for what several nodes hold in different places. */
export function either(
  operator: string,
  codes: (string | false | undefined)[],
): string | undefined {
  const distinct = [...new Set(codes)].filter(Boolean).slice(0, 6);
  return distinct.length > 0 ? `=${distinct.join(` ${operator} `)}` : undefined;
}

/** A test that fails for all of `no`, and holds for most of `yes`. */
export function telling(yes: Node[], no: Node[]): string | undefined {
  const tests = [...yes.slice(-5), ...no.slice(0, 1)].flatMap(fieldsOf).flatMap((field) => {
    const at = ({ value }: Node): unknown => valueAt(value, field.path) ?? null;
    const [usual, ...others] = new Set(no.map(at));
    const isLabel = isWord(usual) && !KEYS.output.test(field.key);
    const isMark = usual === null || typeof usual === "boolean" || isLabel;
    const held = yes.filter((node) => at(node) !== usual).length;
    if (others.length > 0 || !isMark || field.list || held * 2 <= yes.length) return [];
    const test = `${field.code} ${usual === null ? "!=" : "!=="} ${literal(usual)}`;
    return { test, worth: held + (/reason|why|stat|final|last|more/.test(field.key) ? 0.5 : 0) };
  });
  return tests.sort((left, right) => right.worth - left.worth)[0]?.test;
}
