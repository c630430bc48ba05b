// The files that `try`, `replay` and `infer` are given.
import { existsSync } from "node:fs";
import { readTranscript } from "../generators/run/transcripts.js";
import type { Transcript } from "../generators/run/transcripts.js";
import { inputError } from "../schema/problem.js";
import { UsageError } from "./usage.js";

export function readTranscripts(paths: string[]): Promise<Transcript[]> {
  if (paths.length === 0 && process.stdin.isTTY)
    throw new UsageError("Give a TRANSCRIPT, or pipe the agent's output in.");
  return Promise.all((paths.length > 0 ? paths : ["-"]).map(readTranscript));
}

export function refuseOverwrite(file: string | undefined, force: boolean | undefined): void {
  if (file !== undefined && !force && existsSync(file)) {
    throw inputError("This file exists already.", {
      file,
      hint: "Choose another name, or replace it with --force.",
    });
  }
}
