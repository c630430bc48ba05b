let isShort = false;

/**
 * For a command that is over in a moment. V8's optimiser would take more of the processor than it
 * could give back in that time, and Node would wait for it before it exits.
 */
export function expectShortRun(): void {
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
