// The keys of package.json, one by one, as JSON pointers.
import { isRecord } from "../../templates/runtime/values.js";
import type { Dictionary, Loose } from "../../templates/runtime/values.js";
import { hash } from "./lock.js";

/** bb reads these, so they must be as the spec says. The author may change any other. */
export function isPinned(pointer: string): boolean {
  return /^\/(name|type|bb|bbProvider)(\/|$)/.test(pointer);
}

function keysOf(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The declaration is one value: a key that an author added to it would unpin it. */
export function flatten(value: object, above = ""): [string, unknown][] {
  return Object.entries(value).flatMap(([key, inner]): [string, unknown][] => {
    const pointer = `${above}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    return isRecord(inner) && pointer !== "/bbProvider"
      ? flatten(inner, pointer)
      : [[pointer, inner]];
  });
}

function follow(root: unknown, keys: string[]): Loose {
  return keys.reduce<Loose>(
    (value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    root,
  );
}

/** The order of keys does not count, as tools sort them. */
export function hashOf(value: unknown): string {
  const sorted = (_: string, inner: unknown): unknown =>
    isRecord(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([left], [right]) => (left < right ? -1 : 1)))
      : inner;
  return hash(JSON.stringify(value, sorted));
}

export function hashAt(root: unknown, pointer: string): string | undefined {
  const value = follow(root, keysOf(pointer));
  return value === undefined ? undefined : hashOf(value);
}

export function setAt(root: Dictionary, pointer: string, value: unknown): void {
  const keys = keysOf(pointer);
  const last = keys.pop() ?? "";
  keys.reduce((at, key) => (isRecord(at[key]) ? at[key] : (at[key] = {})), root)[last] = value;
}

/** Also removes the maps that this leaves empty. */
export function removeAt(root: Dictionary, pointer: string): void {
  const keys = keysOf(pointer);
  for (let key = keys.pop(); key !== undefined; key = keys.pop()) {
    const parent = follow(root, keys);
    delete parent[key];
    if (Object.keys(parent).length > 0) return;
  }
}
