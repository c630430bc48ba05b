// package.json is shared: the lock tells our keys from the author's.
import { inputError } from "../../schema/problem.js";
import { isRecord, messageOf } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { normalise } from "./lock.js";
import type { Hashes } from "./lock.js";
import { flatten, hashAt, hashOf, isPinned, removeAt, setAt } from "./pointers.js";

export interface MergedManifest {
  /** The text as it was, if no value changes. */
  text: string;
  keys: Hashes;
  /** Pinned keys that the author has changed, and that `text` changes back. */
  overwritten: string[];
}

export function mergeManifest(
  file: string,
  before: string | undefined,
  wanted: Dictionary,
  ours: Hashes,
  authors: string[],
): MergedManifest {
  const merged =
    before === undefined ? { name: wanted.name, version: "0.1.0" } : parse(file, before);
  const original = JSON.stringify(merged);
  const entries = new Map(flatten(wanted));
  const overwritten: string[] = [];
  for (const [pointer, written] of Object.entries(ours)) {
    const current = entries.has(pointer) ? undefined : hashAt(merged, pointer);
    if (current === undefined || (current !== written && !isPinned(pointer))) continue;
    if (current !== written) overwritten.push(pointer);
    removeAt(merged, pointer);
  }
  const keys: Hashes = {};
  for (const [pointer, value] of entries) {
    const current = hashAt(merged, pointer);
    if (current !== undefined && authors.includes(pointer)) {
      keys[pointer] = current;
      continue;
    }
    keys[pointer] = hashOf(value);
    const isAuthors = current !== undefined && current !== ours[pointer];
    if (current === keys[pointer] || (isAuthors && !isPinned(pointer))) continue;
    if (isAuthors) overwritten.push(pointer);
    setAt(merged, pointer, value);
  }
  if (before !== undefined && JSON.stringify(merged) === original)
    return { text: before, keys, overwritten };
  const text = `${JSON.stringify(merged, null, /^[ \t]+/m.exec(before ?? "")?.[0] ?? 2)}\n`;
  return {
    text: before?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text,
    keys,
    overwritten,
  };
}

function parse(file: string, text: string): Dictionary {
  try {
    const manifest = JSON.parse(normalise(text));
    if (isRecord(manifest)) return manifest;
    throw new Error("It must be an object");
  } catch (error) {
    throw inputError(`This is not a valid package.json: ${messageOf(error)}.`, { file });
  }
}
