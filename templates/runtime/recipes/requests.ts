// A recipe that starts the agent, makes requests, and reads its answer from the last result.
import type { Scope } from "../contract/scope.js";
import { within } from "../deadline.js";
import type { Provider } from "../provider.js";
import { trace } from "../trace.js";
import { Caller, methodNotFound } from "../transport/caller.js";
import type { Answer, ErrorAnswer } from "../transport/caller.js";
import { processTransport } from "../transport/cli.js";
import type { Executable } from "../transport/executable.js";
import { Scratch } from "../transport/scratch.js";
import type { Link, Listener, Transport } from "../transport/transport.js";
import { isPresent, parseJson } from "../values.js";
import type { Dictionary, Loose } from "../values.js";
import type { ProbeContext, Recipe } from "./context.js";
import type { Output } from "./probe.js";

/** Below the 30 seconds that bb waits for an answer. */
const TIMEOUT_MS = 25_000;

export interface Requests<Context> {
  send: (context: Context) => unknown;
  read?: (scope: { output: Output }) => unknown;
  /** The answer is in the error's code, so any code is one. */
  anyCode?: boolean;
  args?: (context: Context) => unknown[];
}

/** A provider's agent starts as it does for a thread, and any other command with `args`. */
export function requests<Context extends ProbeContext>(
  agent: Provider | Executable,
  { args, send, read, anyCode }: Requests<Context>,
): Recipe<Loose, Context> {
  return async (context) => {
    const { transport, settings = {} } =
      "transport" in agent
        ? agent
        : { transport: processTransport({ ...agent, args: () => args?.(context) ?? [] }) };
    const steps: Loose[] = [send(context)].flat().filter(isPresent);
    const probe = steps.map((step) => String(step.request ?? step.notify));
    const recorded = context.recorded?.find((each) => String(each.probe) === String(probe));
    const { stdout, stderr, code } =
      recorded ?? toRecord(await converse(transport, steps, context, settings));
    trace({ probe, stdout, stderr, code, isLaunch: true });
    if (code !== 0 && !anyCode) throw new Error(stderr);
    return read?.({
      output: { code, stderr, text: stdout, lines: [stdout], json: parseJson(stdout) },
    });
  };
}

function toRecord(answer: Answer | ErrorAnswer | undefined): {
  stdout: string;
  stderr: string;
  code: number;
} {
  if (!answer || "result" in answer)
    return { stdout: JSON.stringify(answer?.result ?? null), stderr: "", code: 0 };
  return {
    stdout: "",
    stderr: answer.message || `${answer.request} was refused.`,
    code: Number(answer.code) || 1,
  };
}

/** Gives the first error, or else the last answer. */
async function converse(
  transport: Transport,
  steps: unknown[],
  { cwd, env }: ProbeContext,
  settings: Dictionary,
): Promise<Answer | ErrorAnswer | undefined> {
  let link: Link | undefined;
  let fail: (error: unknown) => void;
  const failed = new Promise<never>((_, reject) => (fail = reject));
  failed.catch(() => {});
  const caller = new Caller((message) => link?.send(message));
  const listener: Listener = {
    readsJson: true,
    event(event: Dictionary) {
      const isRequest = !transport.isOneWay && isPresent(event.id) && isPresent(event.method);
      if (!caller.settle(event) && isRequest) link?.send(methodNotFound(event.id, event.method));
    },
    text() {},
    stderr() {},
    oversized: () => fail(new Error("The agent's answer was over 64 MiB.")),
    crash: (error) => fail(error),
    exit: ({ code, stderr, error }) =>
      fail(new Error(error ?? `The agent exited with code ${code}. ${stderr.slice(-500)}`.trim())),
    batch: (handOver) => handOver(),
    congested: () => undefined,
  };
  const ask = async (): Promise<{ last?: Answer | ErrorAnswer }> => {
    let last: Answer | ErrorAnswer | undefined;
    for (const step of steps) {
      if (last && !("result" in last)) break;
      last = await new Promise((resolve) => caller.send(step, resolve) ?? resolve(last));
    }
    return { last };
  };
  // As for a thread in the strictest mode, in which the agent trusts least.
  const scope: Scope = {
    session: { id: crypto.randomUUID(), threadId: "", cwd, skills: [], skillRoots: [] },
    options: { permissionMode: "accept-edits", writeRoots: [], provider: {} },
    settings,
    vars: {},
    kept: {},
    uid: () => crypto.randomUUID(),
  };
  const scratch = new Scratch();
  const bbTools = { list: [], call: () => Promise.reject(new Error("There is no thread.")) };
  const prompt = { text: "", images: [], files: [], compact: false };
  try {
    link = await transport.launch(
      { scope, prompt, env, scratch, bbTools, signal: new AbortController().signal, warn() {} },
      listener,
    );
    const outcome = await within(TIMEOUT_MS, Promise.race([ask(), failed]));
    if (!outcome) throw new Error(`The agent gave no answer in ${TIMEOUT_MS / 1000} s.`);
    return outcome.last;
  } finally {
    await link?.close("interrupt");
    await transport.sweep?.(scratch);
    scratch.remove();
  }
}
