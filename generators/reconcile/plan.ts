// Compares a render with the folder, and decides what may be written. It writes nothing itself.
import { join } from "node:path";
import { MANIFEST_FILE } from "../project/file-names.js";
import type { PluginFile } from "../render/plugin-files.js";
import type { Rendered } from "../render/render.js";
import { HOOKS_FILE, withHooks } from "./hooks-file.js";
import { importedByAuthor } from "./imported.js";
import { hash, normalise, readIfThere } from "./lock.js";
import type { Hashes, Ownership } from "./lock.js";
import { mergeManifest } from "./manifest.js";

export interface Change {
  path: string;
  /** Absent if the file is new. */
  before?: string;
  /** Absent if the file is to go. */
  after?: string;
  /** Why this would cost the author something. */
  conflict?: string;
}

export interface Plan {
  changes: Change[];
  ownership: Ownership;
  /** What to tell the author about a file that stays. */
  notes: { path: string; message: string }[];
}

/** The manifest's copy of the declaration goes with the file that it must equal. */
const DECLARATION_FILE = "src/declaration.ts";
const DECLARATION_KEYS = ["/bbProvider", "/bb/contributes/providers"];

const UNUSED =
  "Nothing uses this file any more. It holds your edits, so it stays until you delete it.";

export const NOTHING_OWNED: Ownership = {
  generated: {},
  seeded: {},
  needed: [],
  ejected: [],
  packageKeys: {},
};

export function plan(folder: string, rendered: Rendered, old: Ownership = NOTHING_OWNED): Plan {
  const read = (path: string): string | undefined => readIfThere(join(folder, path));
  const changes: Change[] = [];
  const generated: Hashes = {};
  const seeded: Hashes = {};
  const needed: string[] = [];
  // Deleting an ejected file hands it back.
  const ejected = old.ejected.filter((path) => read(path) !== undefined);

  const replace = (path: string, after: string | undefined): void => {
    const before = read(path);
    if ((before && normalise(before)) === after) return;
    const written = old.generated[path];
    const isOurs = before === undefined || hash(before) === written;
    const conflict = written
      ? "This generated file has been edited."
      : "A file of yours is where a generated one must go.";
    changes.push({ path, before, after, conflict: isOurs ? undefined : conflict });
  };
  const seed = ({ path, content, owner, isUpgraded }: PluginFile): void => {
    const written = old.seeded[path];
    const before = read(path);
    const isWanted =
      before === undefined
        ? owner === "needed" || written === undefined
        : isUpgraded && hash(before) === written && hash(content) !== written;
    if (isWanted) changes.push({ path, before, after: content });
    seeded[path] = isWanted ? hash(content) : (written ?? hash(content));
    if (owner === "needed") needed.push(path);
  };
  const notes: Plan["notes"] = [];
  const imported =
    old === NOTHING_OWNED ? undefined : importedByAuthor(folder, rendered.files, old);
  for (const [path, importer] of imported?.leftOver ?? []) {
    generated[path] = old.generated[path] ?? "";
    notes.push({
      path,
      message: `This file is generated no more. It stays as it is while ${importer} imports it.`,
    });
  }
  for (const file of [...rendered.files, ...(imported?.files ?? [])].filter(
    ({ path }) => !ejected.includes(path),
  )) {
    if (file.owner === "generated") {
      generated[file.path] = hash(file.content);
      replace(file.path, file.content);
    } else {
      seed(file);
    }
  }
  for (const path of Object.keys(old.generated))
    if (!(path in generated) && !ejected.includes(path)) replace(path, undefined);

  if (rendered.hooks.length > 0) {
    const before = read(HOOKS_FILE);
    const after = withHooks(before, rendered.hooks);
    if (after !== before) changes.push({ path: HOOKS_FILE, before, after });
    const isUntouched = before === undefined || hash(before) === old.seeded[HOOKS_FILE];
    seeded[HOOKS_FILE] = isUntouched
      ? hash(after)
      : (old.seeded[HOOKS_FILE] ?? hash(withHooks(undefined, rendered.hooks)));
    needed.push(HOOKS_FILE);
  }

  for (const [path, written] of Object.entries(old.seeded).filter(([each]) => !(each in seeded))) {
    const before = read(path);
    if (before !== undefined && hash(before) === written) changes.push({ path, before });
    else if (before !== undefined) notes.push({ path, message: UNUSED });
  }

  const before = read(MANIFEST_FILE);
  const { text, keys, overwritten } = mergeManifest(
    join(folder, MANIFEST_FILE),
    before,
    rendered.manifest,
    old.packageKeys,
    ejected.includes(DECLARATION_FILE) ? DECLARATION_KEYS : [],
  );
  const conflict =
    overwritten.length > 0
      ? `Keys that come from the spec have been edited: ${overwritten.join(", ")}.`
      : undefined;
  if (text !== before) changes.push({ path: MANIFEST_FILE, before, after: text, conflict });
  return { changes, ownership: { generated, seeded, needed, ejected, packageKeys: keys }, notes };
}
