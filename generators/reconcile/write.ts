import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, renameSync } from "node:fs";
import { copyFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { inputError } from "../../schema/problem.js";
import type { Change } from "./plan.js";

export const BACKUP_FOLDER = ".provider-backup";
/** One name for every write, so that a killed run leaves at most this, for the next to reuse. */
const STAGING_FILE = ".provider-staging";

/** A link inside the plugin could lead a write out of it. */
export function refuseEscapes(folder: string, paths: string[]): void {
  const root = realpathSync(folder) + sep;
  for (const parent of new Set(paths.map((path) => dirname(join(folder, path))))) {
    let existing = parent;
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
  private readonly made = new Set<string>();

  constructor(folder: string) {
    this.folder = folder;
    rmSync(join(folder, STAGING_FILE), { force: true });
  }

  /** By rename, so that the file is never half there. */
  write(path: string, content: string): void {
    const staging = join(this.folder, STAGING_FILE);
    writeFileSync(staging, content, { flag: "wx" });
    renameSync(staging, this.prepare(path));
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
