import { statSync } from "node:fs";
import { join } from "node:path";
import { SPEC_FILE } from "../generators/project/file-names.js";

/** About 500 rows, from which on the optimiser pays. */
const LARGE_BYTES = 50_000;

let isShort = false;

function sizeOf(spec: string): number {
  const stats = statSync(spec, { throwIfNoEntry: false });
  return stats?.isDirectory() ? sizeOf(join(spec, SPEC_FILE)) : (stats?.size ?? 0);
}

/**
 * For a command that is over in a moment. V8's optimiser would take more of the processor than it
 * could give back in that time, and Node would wait for it before it exits. `spec` is a file or a plugin.
 */
export function expectShortRun(spec?: string): void {
  if (spec !== undefined && sizeOf(spec) > LARGE_BYTES) return;
  // First, as Node's own code cache holds only under the flags that it started with.
  void process.stdout;
  process.getBuiltinModule("node:crypto");
  process.getBuiltinModule("node:v8").setFlagsFromString("--no-opt");
  isShort = true;
}

/** A short run whose output has all gone leaves at once, without freeing its memory first. */
export function finish(code: number): void {
  process.exitCode = code;
  if (isShort && process.stdout.writableLength + process.stderr.writableLength === 0)
    process.exit();
}
