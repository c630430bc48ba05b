// What the spec's expressions compile to where plain JavaScript would throw or print "undefined".
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isPresent, isRecord, toList, toNumber, toText } from "./values.js";
import type { Dictionary, Loose } from "./values.js";

export { parseJson, toList as list, toNumber as number, toText as text } from "./values.js";
export type { Loose } from "./values.js";

/** An event as its schema describes it, open to fields that the schema leaves out. */
export type Fields<T> = unknown extends T
  ? Loose
  : T extends readonly (infer Element)[]
    ? Fields<Element>[]
    : T extends object
      ? { [Key in keyof T]: Fields<T[Key]> } & Dictionary
      : T;

/** The receiver of a list method. One value counts as a list of one. */
export function array(value: unknown): Loose[] | undefined {
  return isPresent(value) ? toList(value) : undefined;
}

/** The receiver of a method that text and lists share, such as `includes`. */
export function sequence(value: unknown): Loose {
  return typeof value === "string" || Array.isArray(value) ? value : undefined;
}

export function record(value: unknown): Dictionary {
  return isRecord(value) ? value : {};
}

/** `value[key]` for a key known only at run time. Inherited members stay out of reach. */
export function member(value: unknown, key: unknown): Loose {
  const name = toText(key);
  if (!isPresent(value) || name === undefined) return undefined;
  return Object.hasOwn(value, name) ? (value as Dictionary)[name] : undefined;
}

/** `$match`. */
export function lookup(key: unknown, cases: Dictionary, otherwise?: unknown): Loose {
  const name = toText(key);
  return name !== undefined && Object.hasOwn(cases, name) ? cases[name] : otherwise;
}

/** Joined text, absent if any part is. */
export function concat(...parts: unknown[]): string | undefined {
  return parts.every(isPresent) ? parts.map(toText).join("") : undefined;
}

/** `+` where the types are unknown: a sum if either side is a number, else joined text. */
export function add(left: unknown, right: unknown): Loose {
  if (typeof left !== "number" && typeof right !== "number") return concat(left, right);
  return (toNumber(left) ?? 0) + (toNumber(right) ?? 0);
}

/** An operand of arithmetic. What is not a number gives NaN, which counts as absent. */
export function operand(value: unknown): number {
  return toNumber(value) ?? Number.NaN;
}

export function exists({ cwd }: { cwd: string }, path: unknown): boolean {
  const text = toText(path);
  return !!text && existsSync(resolve(cwd, text));
}

export function matches(pattern: RegExp, value: unknown): boolean {
  return (toText(value)?.search(pattern) ?? -1) >= 0;
}

/** A list without its absent entries. */
export function present(values: unknown[]): Loose[] {
  return values.filter(isPresent);
}

/** Arguments that only make sense together: all of them, or none. */
export function group(...values: unknown[]): unknown[] {
  const isUsable = (value: unknown): boolean =>
    Array.isArray(value) ? value.length > 0 : isPresent(value);
  return values.every(isUsable) ? values : [];
}

export function fromEntries(entries: unknown): Dictionary {
  return Object.fromEntries(toList(entries).filter(Array.isArray));
}
