// Runs an agent once, with no spec, so that `infer` sees how it was started as well as what it said.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { inputError } from "../../schema/problem.js";
import type { TraceRecord } from "../../templates/runtime/trace.js";
import { findExecutable, toInvocation } from "../../templates/runtime/transport/executable.js";
import { LineSplitter } from "../../templates/runtime/transport/lines.js";
import { scrub } from "./scrub.js";
import { MAX_TRANSCRIPT_BYTES } from "./transcripts.js";
import type { Transcript } from "./transcripts.js";

export async function capture(command: string, args: string[]): Promise<Transcript> {
  const executable = findExecutable({ command }, process.env, process.cwd());
  if (!executable) throw inputError(`${command} was not found.`);
  const { file, args: escaped, ...options } = toInvocation(executable, args);
  const child = spawn(file, escaped, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const records: TraceRecord[] = [{ spawn: [command, ...args] }, { eof: true }];
  let bytes = 0;
  const listen = (stream: Readable, toRecord: (line: string) => TraceRecord): void => {
    const onLine = (line: string): void => void (line.trim() && records.push(toRecord(line)));
    const lines = new LineSplitter(onLine, () => {}, MAX_TRANSCRIPT_BYTES);
    stream.on("end", () => lines.end());
    stream.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MAX_TRANSCRIPT_BYTES) lines.push(chunk);
      else child.emit("error", new Error(`it printed over ${MAX_TRANSCRIPT_BYTES} bytes`));
    });
  };
  listen(child.stdout, (out) => ({ out }));
  // Some agents say only on stderr why they have failed.
  listen(child.stderr, (err) => ({ err }));
  child.stderr.pipe(process.stderr);
  const [exit] = await once(child, "close").catch((error) => {
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
    child.kill();
    throw inputError(`${command} could not be run: ${error.message}.`);
  });
  if (!records.some((record) => "out" in record))
    throw inputError(`${command} printed nothing on stdout.`);
  const scrubbed = scrub([...records, { exit }], process.cwd());
  return { file: command, lines: scrubbed.map((record, index) => ({ record, line: index + 1 })) };
}
