// Tells from hashes alone that there is nothing to do, so that the generator need not even load.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseJson } from "../../templates/runtime/values.js";
import { MANIFEST_FILE } from "../project/file-names.js";
import type { TargetName } from "../targets/names.js";
import { GENERATOR } from "../version.js";
import { hash, hashOfFile, normalise, readIfThere, readLock } from "./lock.js";
import { hashAt, isPinned } from "./pointers.js";

export function isUpToDate(folder: string, target?: TargetName): boolean {
  const lock = readLock(folder);
  if (lock?.generator !== GENERATOR || lock.target !== (target ?? lock.target)) return false;
  if (lock.warns) return false;
  const matches = ([path, expected]: [string, string]): boolean => {
    const text = readIfThere(join(folder, path));
    return text !== undefined && (hash(text) === expected || hashOfFile(path, text) === expected);
  };
  const manifest = parseJson(normalise(readIfThere(join(folder, MANIFEST_FILE)) ?? ""));
  // An author's own value for a key that we only suggest is no reason to run.
  const holds = ([pointer, expected]: [string, string]): boolean => {
    const actual = hashAt(manifest, pointer);
    return actual === expected || (actual !== undefined && !isPinned(pointer));
  };
  return (
    Object.entries(lock.inputs).every(matches) &&
    Object.entries(lock.packageKeys).every(holds) &&
    [...lock.needed, ...lock.ejected].every((path) => existsSync(join(folder, path))) &&
    Object.entries(lock.generated).every(matches)
  );
}
