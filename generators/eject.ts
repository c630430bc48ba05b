import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { inputError } from "../schema/problem.js";
import { closest } from "../schema/suggest.js";
import { LOCK_FILE, MANIFEST_FILE, SPEC_FILE } from "./project/file-names.js";
import { readPluginSpec, targetOf } from "./project/project.js";
import { exclusively } from "./reconcile/exclusive.js";
import { hashOfFile, LOCK_VERSION, printLock, readLock } from "./reconcile/lock.js";
import type { Lock } from "./reconcile/lock.js";
import { NOTHING_OWNED } from "./reconcile/plan.js";
import { Writer } from "./reconcile/write.js";
import { Formatter } from "./render/format.js";
import { render } from "./render/render.js";

/** Makes a generated file the author's. Its plugin is the nearest folder above it with a spec. */
export async function eject(file: string): Promise<void> {
  let folder = dirname(resolve(file));
  while (!existsSync(join(folder, SPEC_FILE))) {
    if (dirname(folder) === folder)
      throw inputError(`No folder above this file has a ${SPEC_FILE}.`, { file });
    folder = dirname(folder);
  }
  return exclusively(folder, () => ejectFrom(folder, file));
}

/** Ejecting a file again says that it is up to date with the spec. */
async function ejectFrom(folder: string, file: string): Promise<void> {
  const path = relative(folder, resolve(file)).replaceAll(sep, "/");
  const old = readLock(folder);
  const target = targetOf(folder, old);
  const lock: Lock = old ?? {
    lockVersion: LOCK_VERSION,
    generator: "",
    target,
    inputs: {},
    ...structuredClone(NOTHING_OWNED),
  };
  let from = lock.ejected.includes(path) ? undefined : lock.generated[path];
  if (from === undefined) {
    // It may be in the way of a file that the next run would generate.
    const options = { preset: lock.preset, formatter: new Formatter() };
    const { files } = await render(readPluginSpec(folder), target, options);
    const generated = files.filter(({ owner }) => owner === "generated");
    const wanted = generated.find((each) => each.path === path);
    if (!wanted && lock.ejected.includes(path)) return;
    if (!wanted)
      throw notGenerated(
        file,
        path,
        generated.map((each) => each.path),
      );
    from = hashOfFile(path, wanted.content);
  }
  if (!existsSync(file))
    throw inputError("There is no such file.", { file, hint: "Run generate first." });
  delete lock.generated[path];
  const ejected = [...new Set([...lock.ejected, path])].sort();
  const ejectedFrom = { ...lock.ejectedFrom, [path]: from };
  new Writer(folder).write(LOCK_FILE, printLock({ ...lock, ejected, ejectedFrom }));
}

function notGenerated(file: string, path: string, generated: string[]): Error {
  if (path === MANIFEST_FILE)
    return inputError(
      "package.json is shared, and cannot be ejected. Keys that you add are yours already.",
      { file },
    );
  if (existsSync(file))
    return inputError("This is not a generated file, so it is yours already.", { file });
  const meant = closest(path, generated);
  return inputError("There is no such file.", { file, hint: meant && `Did you mean "${meant}"?` });
}
