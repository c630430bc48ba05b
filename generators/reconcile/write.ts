import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, sep } from "node:path";
import { inputError } from "../../schema/problem.js";
import { STAGING_PREFIX } from "./exclusive.js";
import type { Change } from "./plan.js";

export const BACKUP_FOLDER = ".provider-backup";

/** A link inside the plugin could lead a write out of it. */
export function refuseEscapes(folder: string, paths: string[]): void {
  const root = realpathSync(folder) + sep;
  const files = paths.map((path) => join(folder, path));
  const links = files.filter((file) =>
    lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink(),
  );
  for (const place of new Set([...files.map(dirname), ...links])) {
    let existing = place;
    while (!lstatSync(existing, { throwIfNoEntry: false })) existing = dirname(existing);
    if (!existsSync(existing) || !(realpathSync(existing) + sep).startsWith(root)) {
      throw inputError(
        "This link leads out of the plugin's folder, and nothing is written there.",
        { file: existing },
      );
    }
  }
}

export class Writer {
  private readonly folder: string;
  private readonly id = Math.random().toString(36).slice(2);
  private readonly made = new Set<string>();

  constructor(folder: string) {
    this.folder = folder;
  }

  /** By rename, so that the file is never half there. It keeps its mode and its links. */
  write(path: string, content: string): void {
    const file = this.prepare(path);
    const before = statSync(file, { throwIfNoEntry: false });
    if (before && before.nlink > 1) return writeFileSync(file, content);
    const staging = join(this.folder, `${STAGING_PREFIX}-${this.id}`);
    writeFileSync(staging, content, { flag: "wx" });
    if (before) chmodSync(staging, before.mode);
    renameSync(staging, before ? realpathSync(file) : file);
  }

  apply({ path, after }: Change): void {
    if (after !== undefined) return this.write(path, after);
    rmSync(join(this.folder, path));
    for (let parent = dirname(path); parent !== "."; parent = dirname(parent)) {
      const full = join(this.folder, parent);
      if (lstatSync(full).isSymbolicLink() || readdirSync(full).length > 0) return;
      rmdirSync(full);
      this.made.delete(full);
    }
  }

  /** Never over an earlier backup. Returns where it is. */
  backUp(path: string): string {
    let backup = `${BACKUP_FOLDER}/${path}.bak`;
    for (let count = 2; lstatSync(join(this.folder, backup), { throwIfNoEntry: false }); count++) {
      backup = `${BACKUP_FOLDER}/${path}.${count}.bak`;
    }
    copyFileSync(join(this.folder, path), this.prepare(backup));
    return backup;
  }

  private prepare(path: string): string {
    const full = join(this.folder, path);
    if (!this.made.has(dirname(full))) mkdirSync(dirname(full), { recursive: true });
    this.made.add(dirname(full));
    return full;
  }
}
