// What the spec's expressions compile to where plain JavaScript would throw or print "undefined".
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { cutOffAfter } from "./deadline.js";
import { trace } from "./trace.js";
import { isPresent, isRecord, toList, toText } from "./values.js";
import type { Dictionary, Loose } from "./values.js";

export { parseJson, toList as list, toText as text } from "./values.js";
export type { Loose } from "./values.js";

/** An event as its schema describes it, open to fields that the schema leaves out. */
export type Fields<T> = unknown extends T
  ? Loose
  : T extends readonly (infer Element)[]
    ? Fields<Element>[]
    : T extends object
      ? { [Key in keyof T]: Fields<T[Key]> } & Dictionary
      : T;

/** A declared type says what a value should be, and an expression may test for anything else. */
export function loose(value: unknown): Loose {
  return value;
}

export function is(left: unknown, right: unknown): boolean {
  return left === right;
}

export function isList(value: unknown): boolean {
  return Array.isArray(value);
}

export function typeOf(value: unknown): string {
  return typeof value;
}

/** The receiver of a list method. One value counts as a list of one. */
export function array(value: unknown): Loose[] | undefined {
  return isPresent(value) ? toList(value) : undefined;
}

/** The receiver of a method that text and lists share, such as `at`. */
export function sequence(value: unknown): Loose {
  return typeof value === "string" || Array.isArray(value) ? value : undefined;
}

export function record(value: unknown): Dictionary {
  return isRecord(value) ? value : {};
}

/** `value[key]`, with inherited members out of reach. */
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

/** `+` where the types are unknown. */
export function add(left: unknown, right: unknown): Loose {
  const isSummand = (value: unknown): boolean =>
    !isPresent(value) || /^(number|boolean)$/.test(typeof value);
  if (!isSummand(left) || !isSummand(right)) return concat(left, right);
  if (isPresent(left) && isPresent(right)) return number(Number(left) + Number(right));
  return [left, right].find((side) => typeof side === "number");
}

/** An operand of arithmetic. What has no number gives NaN. */
export function operand(value: unknown): number {
  return typeof value === "object" ? Number.NaN : Number(value);
}

/** A number that JSON can hold. */
export function number(value: unknown): number | undefined {
  const result = operand(value);
  return Number.isFinite(result) ? result : undefined;
}

/** Below, at or above zero as `left` comes before, with or after `right`. NaN if they have no order. */
export function order(left: unknown, right: unknown): number {
  if (typeof left === "string" && typeof right === "string")
    return Number(left > right) - Number(left < right);
  return operand(left) - operand(right);
}

/** Calls a method whose arguments are text. It is absent if one of them is. */
export function method(receiver: unknown, name: string, ...args: unknown[]): Loose {
  if (!isPresent(receiver)) return undefined;
  if (Array.isArray(receiver) && name !== "join")
    return name === "concat"
      ? receiver.concat(...present(args))
      : (receiver as Loose)[name](...args);
  if (!args.every(isPresent)) return undefined;
  const words = args.map((arg) => (arg instanceof RegExp ? arg : toText(arg)));
  const target: Loose = Array.isArray(receiver)
    ? receiver.map((element) => toText(element))
    : receiver;
  const [pattern] = words;
  const run = (): unknown => target[name](...words) ?? undefined;
  return pattern instanceof RegExp ? guarded(pattern, target, run) : run();
}

export function match(value: unknown, pattern: RegExp): Loose {
  return method(toText(value), "match", pattern);
}

export function matches(pattern: RegExp, value: unknown): boolean {
  return method(toText(value), "search", pattern) >= 0;
}

/** A pattern can take for ever: on long text, or on short text if it repeats a group. */
function guarded(pattern: RegExp, text: string, run: () => unknown): unknown {
  const isHarmless = text.length <= 12 || (text.length <= 128 && !/\)[*+{]/.test(pattern.source));
  return isHarmless
    ? run()
    : cutOffAfter(500 + 100 * (text.length >> 20), `The pattern ${pattern}`, run);
}

export function exists(
  { cwd, has }: { cwd: string; has?: (path: string) => boolean },
  path: unknown,
): boolean {
  const text = toText(path);
  if (!text || !(has ? has(text) : existsSync(resolve(cwd, text)))) return false;
  trace({ found: text });
  return true;
}

/** A list without its absent entries. */
export function present(values: unknown[] | undefined): Loose {
  return values?.filter(isPresent);
}

/** Arguments that only make sense together: all of them, or none. */
export function group(...values: unknown[]): unknown[] {
  const isUsable = (value: unknown): boolean =>
    Array.isArray(value) ? value.length > 0 : isPresent(value);
  return values.every(isUsable) ? values : [];
}

export function toJson(value: unknown): string | undefined {
  return isPresent(value) ? JSON.stringify(value) : undefined;
}

export function fromEntries(entries: unknown): Dictionary {
  const pairs = toList(entries).filter((pair) => Array.isArray(pair) && isPresent(pair[0]));
  return Object.fromEntries(pairs.map(([key, value]) => [toText(key), value]));
}
