import { existsSync } from "node:fs";
import { join } from "node:path";
import type { LoadedSpec } from "../schema/load.js";
import { InputError } from "../schema/problem.js";
import type { Problem } from "../schema/problem.js";
import { LOCK_FILE, MANIFEST_FILE, SPEC_FILE } from "./project/file-names.js";
import { checkIcons, readPluginSpec, targetOf } from "./project/project.js";
import { exclusively } from "./reconcile/exclusive.js";
import {
  hash,
  LOCK_VERSION,
  normalise,
  printLock,
  readIfThere,
  readLock,
} from "./reconcile/lock.js";
import type { Lock } from "./reconcile/lock.js";
import { plan } from "./reconcile/plan.js";
import type { Change } from "./reconcile/plan.js";
import { BACKUP_FOLDER, refuseEscapes, Writer } from "./reconcile/write.js";
import { Formatter } from "./render/format.js";
import { render } from "./render/render.js";
import type { Rendered } from "./render/render.js";
import type { TargetName } from "./targets/names.js";
import { GENERATOR } from "./version.js";

export interface GenerateOptions {
  /** By default, the one that the plugin has. */
  target?: TargetName;
  /** Write nothing, and give a diff of each change. */
  check?: boolean;
  /** Replace edited files, and keep backups. */
  force?: boolean;
}

export interface FileChange {
  path: string;
  action: "created" | "updated" | "removed";
  diff?: string;
  backup?: string;
}

export interface GenerateResult {
  target: TargetName;
  changes: FileChange[];
  warnings: Problem[];
}

/** Brings a plugin up to date with its spec. Throws an InputError before it writes anything. */
export async function generate(
  folder: string,
  options: GenerateOptions = {},
): Promise<GenerateResult> {
  const run = async (): Promise<GenerateResult> =>
    generateFrom(folder, readPluginSpec(folder), options);
  return options.check ? run() : withPlugin(folder, run);
}

/** @internal Runs `work` while nothing else writes to the plugin. Without one, `work` says so. */
export function withPlugin<T>(folder: string, work: () => Promise<T>): Promise<T> {
  return existsSync(join(folder, SPEC_FILE)) ? exclusively(folder, work) : work();
}

/** @internal */
export async function generateFrom(
  folder: string,
  loaded: LoadedSpec,
  options: GenerateOptions = {},
): Promise<GenerateResult> {
  const lock = readLock(folder);
  const target = options.target ?? targetOf(folder, lock);
  const formatter = new Formatter(folder, lock?.formatted);
  const rendered = await render(loaded, target, { preset: lock?.preset, formatter });
  await checkIcons(folder, rendered.icons);
  return reconcile(folder, loaded.source.text, rendered, options, lock);
}

/** @internal Its types reach into libraries that are bundled, and so not installed. */
export async function reconcile(
  folder: string,
  specText: string,
  rendered: Rendered,
  { check, force }: GenerateOptions = {},
  oldLock?: Lock,
): Promise<GenerateResult> {
  const { target, preset } = rendered;
  const { changes, ownership, notes } = await plan(folder, rendered, oldLock);
  const warnings = [
    ...rendered.warnings,
    ...notes.map(({ path, message, hint }): Problem => ({
      severity: "warning",
      file: join(folder, path),
      message,
      hint,
    })),
  ];
  const conflicts = changes.filter(({ conflict }) => conflict);
  if (check || (conflicts.length > 0 && !force)) {
    const { diffOf } = await import("./reconcile/diff.js");
    if (check)
      return {
        target,
        warnings,
        changes: changes.map((change) => ({ ...summary(change), diff: diffOf(change) })),
      };
    throw new InputError(
      conflicts.map((change) => ({ ...explain(folder, change), diff: diffOf(change) })),
    );
  }

  const needsBackup = ({ conflict, isDoubtful }: Change): boolean => !!conflict || !!isDoubtful;
  const backups = changes.filter(needsBackup).map(({ path }) => `${BACKUP_FOLDER}/${path}`);
  refuseEscapes(folder, [...changes.map(({ path }) => path), ...backups, LOCK_FILE]);
  const writer = new Writer(folder);
  const done = changes.map((change) => {
    const backup = needsBackup(change) ? writer.backUp(change.path) : undefined;
    writer.apply(change);
    return { ...summary(change), backup };
  });
  // Last, so that the next run finishes one that was killed.
  const others = [...rendered.icons, ...rendered.inputs].map((path) => [
    path,
    hash(readIfThere(join(folder, path)) ?? ""),
  ]);
  const inputs = { [SPEC_FILE]: hash(specText), ...Object.fromEntries(others) };
  const lock = printLock({
    lockVersion: LOCK_VERSION,
    generator: GENERATOR,
    formatted: rendered.formatted,
    target,
    preset,
    warns: rendered.warnings.length > 0 || notes.some(({ lasts }) => lasts) || undefined,
    inputs,
    ...ownership,
  });
  if (lock !== normalise(readIfThere(join(folder, LOCK_FILE)) ?? "")) writer.write(LOCK_FILE, lock);
  return { target, changes: done, warnings };
}

function summary({ path, before, after }: Change): FileChange {
  return {
    path,
    action: before === undefined ? "created" : after === undefined ? "removed" : "updated",
  };
}

function explain(folder: string, { path, conflict = "" }: Change): Problem {
  const file = join(folder, path);
  const ways =
    path === MANIFEST_FILE
      ? "Make the change in provider.yaml"
      : `Move the change to the spec or a hook, keep the file with \`eject ${file}\``;
  return {
    severity: "error",
    file,
    message: conflict,
    hint: `${ways}, or replace it with --force, which keeps a backup. Nothing was written.`,
  };
}
