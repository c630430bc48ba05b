import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inputError } from "../../schema/problem.js";
import { isRecord, parseJson } from "../../templates/runtime/values.js";
import { LOCK_FILE } from "../project/file-names.js";
import { TARGET_NAMES } from "../targets/names.js";
import type { TargetName } from "../targets/names.js";
import { sidesOf } from "./conflicts.js";

export const LOCK_VERSION = 1;

/** Hashes by path, or by JSON pointer. */
export type Hashes = Record<string, string>;

export interface Lock {
  lockVersion: typeof LOCK_VERSION;
  generator: string;
  /** Tells which files need not be formatted again. */
  formatted?: string;
  target: TargetName;
  /** What the plugin started from. A preset can have starter files for each target. */
  preset?: string;
  /** The last run had something to say, which the next must say again. */
  warns?: true;
  /** What the files were made from or checked against: the spec, the files that it names and the icons. */
  inputs: Hashes;
  generated: Hashes;
  /** The author's files, as they were first written. */
  seeded: Hashes;
  /** The author's files that the plugin cannot do without. */
  needed: string[];
  ejected: string[];
  /** What each ejected file would have been when it was ejected. */
  ejectedFrom?: Hashes;
  /** Never saved: what the other side of a merge has for generated files and keys, where it differs. */
  rivals?: Hashes;
  packageKeys: Hashes;
}

export type Ownership = Pick<
  Lock,
  "generated" | "seeded" | "needed" | "ejected" | "ejectedFrom" | "rivals" | "packageKeys"
>;

/** Editors and git change line ends and add byte order marks; neither is an edit. */
export function normalise(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}

export function hash(text: string): string {
  return createHash("sha256").update(normalise(text)).digest("hex").slice(0, 20);
}

/** For a generated file. The layout of JSON does not count. */
export function hashOfFile(path: string, text: string): string {
  return hash(
    path.endsWith(".json")
      ? text.replace(/("[^"\\\n]*(?:\\.[^"\\\n]*)*")|,(?=\s*[}\]])|\s+/g, "$1")
      : text,
  );
}

export function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    if (code === "EISDIR")
      throw inputError("A folder is where a file must be.", { file: path, hint: "Move it away." });
    if (code === "ENOTDIR")
      throw inputError("A file is where one of this file's folders must be.", {
        file: path,
        hint: "Move it away.",
      });
    throw error;
  }
}

function isInside(path: string): boolean {
  return !/[\\:]/.test(path) && path.split("/").every((part) => !/^(\.{0,2}|\.git)$/i.test(part));
}

export function readLock(folder: string): Lock | undefined {
  const file = join(folder, LOCK_FILE);
  const text = readIfThere(file);
  if (text === undefined) return undefined;
  const [ours, theirs] = sidesOf(normalise(text)).map((side) => soundLock(file, side));
  return ours && theirs ? merged(ours, theirs) : ours;
}

/** The lock after a git merge: it has all that either side recorded, and is never up to date. */
function merged(ours: Lock, theirs: Lock): Lock {
  const both = (key: "generated" | "seeded" | "ejectedFrom" | "packageKeys"): Hashes => ({
    ...theirs[key],
    ...ours[key],
  });
  const [generated, packageKeys] = [both("generated"), both("packageKeys")];
  const rivals = Object.entries({ ...theirs.generated, ...theirs.packageKeys });
  return {
    ...theirs,
    ...ours,
    generator: "",
    generated,
    packageKeys,
    seeded: both("seeded"),
    ejectedFrom: both("ejectedFrom"),
    ejected: [...new Set([...ours.ejected, ...theirs.ejected])].sort(),
    rivals: Object.fromEntries(
      rivals.filter(([key, theirHash]) => theirHash !== (generated[key] ?? packageKeys[key])),
    ),
  };
}

function soundLock(file: string, text: string): Lock {
  // The sides of a list's last line differ by a comma.
  const lock =
    parseJson(text) ??
    parseJson(text.replace(/,(?=\s*[}\]])/g, "").replace(/"\n(?=\s*")/g, '",\n'));
  if (lock?.lockVersion > LOCK_VERSION) {
    throw inputError("A newer generator wrote this lock.", {
      file,
      hint: "Update create-bb-provider.",
    });
  }
  const isSound =
    lock?.lockVersion === LOCK_VERSION &&
    TARGET_NAMES.includes(lock.target) &&
    isRecord(lock.packageKeys) &&
    // They are only ever read, and a base can lie in another folder.
    isRecord(lock.inputs) &&
    [lock.generated, lock.seeded].every(
      (hashes) => isRecord(hashes) && Object.keys(hashes).every(isInside),
    ) &&
    [lock.needed, lock.ejected].every(
      (paths) =>
        Array.isArray(paths) && paths.every((path) => typeof path === "string" && isInside(path)),
    );
  if (isSound) return lock;
  const hint =
    "Restore it from version control, or delete it: without a lock, no file that differs is replaced.";
  throw inputError("The lock is damaged.", { file, hint });
}

export function printLock(lock: Lock): string {
  return `${JSON.stringify(lock, null, 2)}\n`;
}
