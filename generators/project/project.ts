// Reading a plugin's folder.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../schema/limits.js";
import { loadSpec } from "../../schema/load.js";
import type { LoadedSpec } from "../../schema/load.js";
import { InputError, inputError } from "../../schema/problem.js";
import type { Problem } from "../../schema/problem.js";
import { readText } from "../../schema/read-text.js";
import { parseJson } from "../../templates/runtime/values.js";
import { normalise, readIfThere } from "../reconcile/lock.js";
import type { Lock } from "../reconcile/lock.js";
import { DEFAULT_TARGET } from "../targets/names.js";
import type { TargetName } from "../targets/names.js";
import { MANIFEST_FILE, SPEC_FILE } from "./file-names.js";

export function readSpec(file: string): LoadedSpec {
  return loadSpec(readText(file, LIMITS.specBytes), file);
}

export function readPluginSpec(folder: string): LoadedSpec {
  const file = join(folder, SPEC_FILE);
  if (existsSync(file)) return readSpec(file);
  throw inputError("There is no such file.", {
    file,
    hint: "Run this in a plugin's folder, or name that folder.",
  });
}

/** Without a lock, the manifest still shows which target it was made for. */
export function targetOf(folder: string, lock: Lock | undefined): TargetName {
  if (lock) return lock.target;
  const manifest = parseJson(normalise(readIfThere(join(folder, MANIFEST_FILE)) ?? ""));
  return manifest?.bb?.contributes ? "define-bridge" : DEFAULT_TARGET;
}

/** Those that are missing are left for the generator to supply. */
export async function checkIcons(folder: string, paths: string[]): Promise<void> {
  const files = [...new Set(paths)]
    .map((path) => join(folder, path))
    .filter((file) => existsSync(file));
  if (files.length === 0) return;
  const { checkSvg, MAX_ICON_BYTES } = await import("../../schema/checks/svg.js");
  const problems: Problem[] = files.flatMap((file) =>
    checkSvg(file, readText(file, MAX_ICON_BYTES)),
  );
  if (problems.length > 0) throw new InputError(problems);
}
