import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError } from "../schema/problem.js";
import type { Problem } from "../schema/problem.js";
import { SPEC_FILE } from "./project/file-names.js";
import { checkIcons, readSpec, targetOf } from "./project/project.js";
import { readLock } from "./reconcile/lock.js";
import { checkTarget } from "./render/render.js";
import type { TargetName } from "./targets/names.js";

/** Every problem with a spec, or with the spec in a folder. It is valid if none is an error. */
export async function validate(
  path: string,
  options: { target?: TargetName } = {},
): Promise<Problem[]> {
  const file = existsSync(path) && statSync(path).isDirectory() ? join(path, SPEC_FILE) : path;
  const folder = dirname(file);
  try {
    const loaded = readSpec(file);
    await checkIcons(folder, Object.values(loaded.facts.icons));
    const lock = basename(file) === SPEC_FILE ? readLock(folder) : undefined;
    return checkTarget(loaded, options.target ?? targetOf(folder, lock));
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
}
