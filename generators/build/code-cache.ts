// Loads a CommonJS bundle with V8's code cache, as compiling takes longer than a command's work.
// The build puts this where the source imports one of its cached bundles.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cachedDataVersionTag } from "node:v8";
import { Script } from "node:vm";
import { PACKAGE_ROOT } from "../../schema/package-paths.js";

export function loadBundle(name: string): unknown {
  const file = join(PACKAGE_ROOT, "dist", `${name}.cjs`);
  // Beside the code, so that only who may change the one may change the other.
  const cache = join(dirname(file), "cache", `${name}-${cachedDataVersionTag()}`);
  const cachedData = ifPossible(() => readFileSync(cache));
  const script = new Script(readFileSync(file, "utf8"), { filename: file, cachedData });
  // At the end, so that it holds each function that has run.
  if (script.cachedDataRejected !== false)
    process.once("exit", (code) => code === 0 && ifPossible(() => save(cache, script)));
  const module = { exports: {} };
  script.runInThisContext()(module, require, import.meta.url);
  return module.exports;
}

function save(cache: string, script: Script): void {
  const staging = `${cache}.${process.pid}`;
  mkdirSync(dirname(cache), { recursive: true });
  writeFileSync(staging, script.createCachedData());
  renameSync(staging, cache);
}

/** An install may be read-only. It then runs without a cache. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
