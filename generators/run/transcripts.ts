import { inputError } from "../../schema/problem.js";
import { readText } from "../../schema/read-text.js";
import {
  parseTranscript,
  TranscriptError,
} from "../../templates/testing/transcripts/transcript.js";
import type { TranscriptLine } from "../../templates/testing/transcripts/transcript.js";

export const MAX_TRANSCRIPT_BYTES: number = 256 * 1024 * 1024;

export interface Transcript {
  file: string;
  lines: TranscriptLine[];
}

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    bytes += chunk.length;
    if (bytes > MAX_TRANSCRIPT_BYTES)
      throw inputError(`The limit is ${MAX_TRANSCRIPT_BYTES} bytes.`, { file: "stdin" });
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** "-" is standard input. */
export async function readTranscript(path: string): Promise<Transcript> {
  const file = path === "-" ? "stdin" : path;
  const text = path === "-" ? await readStdin() : readText(path, MAX_TRANSCRIPT_BYTES);
  try {
    const lines = parseTranscript(text);
    if (lines.length > 0) return { file, lines };
  } catch (error) {
    if (!(error instanceof TranscriptError)) throw error;
    throw inputError(error.message, {
      file,
      line: error.line,
      column: 1,
      source: text.split("\n", error.line).at(-1),
    });
  }
  throw inputError("There are no lines to read.", { file });
}
