import { within } from "../deadline.js";
import { trace } from "../trace.js";
import { toArguments } from "../transport/cli.js";
import { requireExecutable } from "../transport/executable.js";
import type { Executable } from "../transport/executable.js";
import { withoutEscapes } from "../transport/lines.js";
import { signalGroup, spawnTree } from "../transport/process-tree.js";
import { parseJson, shorten } from "../values.js";
import type { Loose } from "../values.js";
import type { ProbeContext, Recipe } from "./context.js";

const TIMEOUT_MS = 12_000;
const MAX_OUTPUT = 8 * 1024 * 1024;

export interface Output {
  code: number | null;
  text: string;
  stderr: string;
  /** The lines of stdout that are not blank. */
  lines: string[];
  /** stdout as JSON, or as a list if each line is JSON. */
  json: Loose;
}

/** Runs a short command to its end. Its stdin is closed, and its time is limited. */
export async function probe(
  executable: Executable,
  args: unknown[],
  { cwd, env }: ProbeContext,
): Promise<Output> {
  const argv = toArguments(args);
  const child = await spawnTree(requireExecutable(executable, env, cwd), argv, cwd, env);
  const end = (): void => void (child.pid && signalGroup(child.pid, "SIGKILL"));
  const read = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      if (read[name].length < MAX_OUTPUT) read[name] += text;
    });
  }
  child.stdin.end();
  child.on("exit", end);
  process.once("exit", end);
  const closed = new Promise<number | null>((resolve, reject) =>
    child.on("error", reject).on("close", resolve),
  );
  const code = await within(TIMEOUT_MS, closed).finally(() => process.off("exit", end));
  if (code === undefined) {
    end();
    throw new Error(
      `${[executable.command, ...argv].join(" ")} gave no answer in ${TIMEOUT_MS / 1000} s.`,
    );
  }
  trace({ probe: [executable.command, ...argv], ...read, code });
  const text = withoutEscapes(read.stdout).trim();
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  const json = parseJson(text) ?? lines.flatMap((line) => parseJson(line) ?? []);
  return { code, text, stderr: withoutEscapes(read.stderr).trim(), lines, json };
}

export interface Command<Context> {
  args: (context: Context) => unknown[];
  read?: (scope: { output: Output }) => unknown;
  /** The answer is in the exit code, so any code is one. */
  anyCode?: boolean;
}

/** A recipe that runs a command and reads its answer from the output. */
export function command<Context extends ProbeContext>(
  executable: Executable,
  { args, read, anyCode }: Command<Context>,
): Recipe<Loose, Context> {
  return async (context) => {
    // A leading space keeps a title from being read as a flag.
    const title = "title" in context ? String(context.title).replace(/^-/, " -") : undefined;
    const output = await probe(executable, args({ ...context, title }), context);
    if (output.code !== 0 && !anyCode) {
      const said = shorten(output.stderr || output.text, 500);
      throw new Error(`${executable.command} exited with code ${output.code}. ${said}`.trim());
    }
    return read?.({ output });
  };
}
