// Runs an agent once, with no spec, so that `infer` sees how it was started as well as what it said.
import { spawnSync } from "node:child_process";
import { inputError } from "../../schema/problem.js";
import type { TraceRecord } from "../../templates/runtime/trace.js";
import { findExecutable, toInvocation } from "../../templates/runtime/transport/executable.js";
import { scrub } from "./scrub.js";
import { MAX_TRANSCRIPT_BYTES } from "./transcripts.js";
import type { Transcript } from "./transcripts.js";

export function capture(command: string, args: string[]): Transcript {
  const executable = findExecutable({ command }, process.env, process.cwd());
  if (!executable) throw inputError(`${command} was not found.`);
  const { file, args: escaped, ...options } = toInvocation(executable, args);
  const { stdout, status, error } = spawnSync(file, escaped, {
    ...options,
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: MAX_TRANSCRIPT_BYTES,
  });
  if (error) throw inputError(`${command} could not be run: ${error.message}.`);
  const lines = stdout.split(/\r?\n/).filter((line) => line.trim());
  if (lines.length === 0) throw inputError(`${command} printed nothing on stdout.`);
  const records: TraceRecord[] = [
    { spawn: [command, ...args] },
    ...lines.map((out) => ({ out })),
    { exit: status },
  ];
  return {
    file: command,
    lines: scrub(records, process.cwd()).map((record, index) => ({ record, line: index + 1 })),
  };
}
