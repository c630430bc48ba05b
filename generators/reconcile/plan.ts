// Compares a render with the folder, and decides what may be written. It writes nothing itself.
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inputError } from "../../schema/problem.js";
import { HOOKS_FILE, MANIFEST_FILE } from "../project/file-names.js";
import type { PluginFile } from "../render/plugin-files.js";
import type { Rendered } from "../render/render.js";
import { sidesOf } from "./conflicts.js";
import { withHooks } from "./hooks-file.js";
import { importedByAuthor } from "./imported.js";
import { hash, hashOfFile, normalise, readIfThere } from "./lock.js";
import type { Hashes, Ownership } from "./lock.js";
import { mergeManifest } from "./manifest.js";
import { inOurLayout } from "./reformatted.js";

export interface Change {
  path: string;
  /** Absent if the file is new. */
  before?: string;
  /** Absent if the file is to go. */
  after?: string;
  /** Why this would cost the author something. */
  conflict?: string;
  /** It may hold the author's work, but that is unlikely enough to go on with a backup. */
  isDoubtful?: boolean;
}

export interface Plan {
  changes: Change[];
  ownership: Ownership;
  /** What to tell the author about a file that stays. `lasts` if the next run must say it too. */
  notes: { path: string; message: string; hint?: string; lasts?: boolean }[];
}

/** The manifest's copy of the declaration goes with the file that it must equal. */
const DECLARATION_FILE = "src/declaration.ts";
const DECLARATION_KEYS = ["/bbProvider", "/bb/contributes/providers"];

export const NOTHING_OWNED: Ownership = {
  generated: {},
  seeded: {},
  needed: [],
  ejected: [],
  packageKeys: {},
};

export async function plan(
  folder: string,
  rendered: Rendered,
  old: Ownership = NOTHING_OWNED,
): Promise<Plan> {
  const planner = new Planner(folder, old);
  const imported =
    old === NOTHING_OWNED ? undefined : importedByAuthor(folder, rendered.files, old);
  for (const [path, importer] of imported?.leftOver ?? []) planner.keep(path, importer);
  for (const file of [...rendered.files, ...(imported?.files ?? [])]) {
    if (planner.ownership.ejected.includes(file.path)) planner.compareEjected(file);
    else if (file.owner === "generated") await planner.generate(file.path, file.content);
    else planner.seed(file);
  }
  if (rendered.hooks.length > 0) planner.addHooks(rendered.hooks);
  await planner.removeTheRest();
  planner.mergeManifest(rendered);
  return planner;
}

class Planner implements Plan {
  readonly changes: Change[] = [];
  readonly notes: Plan["notes"] = [];
  readonly ownership: Ownership;
  private readonly folder: string;
  private readonly old: Ownership;

  constructor(folder: string, old: Ownership) {
    this.folder = folder;
    this.old = old;
    // Deleting an ejected file hands it back.
    const ejected = old.ejected.filter((path) => this.read(path) !== undefined);
    const ejectedFrom = ejected.length > 0 ? {} : undefined;
    this.ownership = {
      generated: {},
      seeded: {},
      needed: [],
      ejected,
      ejectedFrom,
      packageKeys: {},
    };
  }

  keep(path: string, importer: string): void {
    this.ownership.generated[path] = this.old.generated[path] ?? "";
    this.notes.push({
      path,
      message: `This file is generated no more. It stays as it is while ${importer} imports it.`,
    });
  }

  compareEjected({ path, content }: PluginFile): void {
    const now = hashOfFile(path, content);
    // 0.1.0 kept no such hash, so the file itself is all there is to go by.
    const then = this.old.ejectedFrom?.[path] ?? hashOfFile(path, this.read(path) ?? "");
    (this.ownership.ejectedFrom as Hashes)[path] = then;
    if (then === now) return;
    const message = "This ejected file no longer follows the spec and the generator.";
    const hint = "Delete it to have it generated, or bring it up to date and eject it again.";
    this.notes.push({ path, message, hint, lasts: true });
  }

  async generate(path: string, after: string | undefined): Promise<void> {
    const wanted = after === undefined ? undefined : hashOfFile(path, after);
    if (wanted) this.ownership.generated[path] = wanted;
    const before = this.read(path);
    if ((before && normalise(before)) === after) return;
    const [written, rival] = [this.old.generated[path], this.old.rivals?.[path]];
    if (before === undefined || [written, rival].includes(hash(before)))
      return void this.changes.push({ path, before, after });
    const unformatted = hashOfFile(path, await inOurLayout(path, before));
    if (unformatted === wanted) return;
    if (unformatted === written || unformatted === rival)
      return void this.changes.push({ path, before, after });
    // Both sides of a merge generated it anew, so git has made a third version.
    if (rival) return void this.changes.push({ path, before, after, isDoubtful: true });
    const conflict = written
      ? "This generated file has been edited."
      : "A file of yours is where a generated one must go.";
    this.changes.push({ path, before, after, conflict });
  }

  seed({ path, content, owner, isUpgraded, replaces }: PluginFile): void {
    const written = this.old.seeded[path];
    const before = this.read(path);
    const isRelease = (files: Hashes): boolean =>
      Object.entries(files).every(([each, expected]) => hash(this.read(each) ?? "") === expected);
    const isUntouched =
      before !== undefined &&
      ((isUpgraded && hash(before) === written) || replaces?.some(isRelease));
    const isWanted =
      before === undefined
        ? owner === "needed" || written === undefined
        : isUntouched && normalise(before) !== content;
    if (isWanted) this.changes.push({ path, before, after: content });
    this.ownership.seeded[path] = isWanted ? hash(content) : (written ?? hash(content));
    if (owner === "needed") this.ownership.needed.push(path);
  }

  addHooks(names: string[]): void {
    const before = this.read(HOOKS_FILE);
    const after = withHooks(before, names);
    this.amend({ path: HOOKS_FILE, before, after });
    const written = this.old.seeded[HOOKS_FILE];
    const isUntouched = before === undefined || hash(before) === written;
    this.ownership.seeded[HOOKS_FILE] = isUntouched
      ? hash(after)
      : (written ?? hash(withHooks(undefined, names)));
    this.ownership.needed.push(HOOKS_FILE);
  }

  async removeTheRest(): Promise<void> {
    const { generated, seeded, ejected, ejectedFrom = {} } = this.ownership;
    for (const path of Object.keys(this.old.generated))
      if (!(path in generated) && !ejected.includes(path)) await this.generate(path, undefined);
    for (const path of ejected.filter((each) => !(each in ejectedFrom)))
      this.notes.push({
        path,
        message:
          "This ejected file is not one that is generated any more, so nothing generated uses it.",
        lasts: true,
      });
    for (const [path, written] of Object.entries(this.old.seeded)) {
      const before = path in seeded || path in generated ? undefined : this.read(path);
      const message =
        "Nothing uses this file any more. It holds your edits, so it stays until you delete it.";
      if (before !== undefined && hash(before) === written) this.changes.push({ path, before });
      else if (before !== undefined) this.notes.push({ path, message });
    }
  }

  mergeManifest({ manifest }: Rendered): void {
    const { old, ownership } = this;
    const before = this.read(MANIFEST_FILE);
    const authors = ownership.ejected.includes(DECLARATION_FILE) ? DECLARATION_KEYS : [];
    const merge = (text: string | undefined): ReturnType<typeof mergeManifest> =>
      mergeManifest(join(this.folder, MANIFEST_FILE), text, manifest, old.packageKeys, authors);
    // A merge's conflicts are ours to settle if they are all in keys that come from the spec.
    const sides = before?.includes("<<<<<<<") ? sidesOf(normalise(before)).map(merge) : [];
    const { text, keys, overwritten } =
      sides[0] && sides[0].text === sides[1]?.text ? sides[0] : merge(before);
    const edited = overwritten.filter((pointer) => !old.rivals?.[pointer]);
    const conflict =
      edited.length > 0
        ? `Keys that come from the spec have been edited: ${edited.join(", ")}.`
        : undefined;
    ownership.packageKeys = keys;
    this.amend({ path: MANIFEST_FILE, before, after: text, conflict });
  }

  /** Changes part of a file whose other bytes are the author's. */
  private amend(change: Change): void {
    if (change.after === change.before) return;
    const file = join(this.folder, change.path);
    if (change.before !== undefined && !isUtf8(readFileSync(file)))
      throw inputError("This file has to be changed, and is not UTF-8 text.", {
        file,
        hint: "Save it as UTF-8.",
      });
    this.changes.push(change);
  }

  private read(path: string): string | undefined {
    return readIfThere(join(this.folder, path));
  }
}
