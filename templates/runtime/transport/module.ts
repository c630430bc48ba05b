// The `module` transport: an agent that is an async generator of the author's.
import { setImmediate as nextTask } from "node:timers/promises";
import type { Agent, AgentTurn } from "../contract/agent.js";
import { within } from "../deadline.js";
import { isTraced, trace } from "../trace.js";
import { messageOf } from "../values.js";
import type { LaunchContext, Link, Listener, Transport } from "./transport.js";

const ABORT_MS = 1000;
/** A generator that never waits would starve every other thread, and the stop that ends it. */
const EVENTS_PER_TASK = 1024;

const MAX_UNREAD = 10_000;

export type { Agent, AgentTurn };

export function moduleTransport(agent: Agent): Transport {
  return {
    isPerTurn: true,
    check() {},
    // A module is given the options once, as its turn starts.
    signature: ({ scope: { options } }) => `${options.permissionMode} ${options.promptMode}`,
    launch: async (context, listener) => start(agent, context, listener),
  };
}

function start(agent: Agent, context: LaunchContext, listener: Listener): Link {
  const controller = new AbortController();
  const { signal } = controller;
  const inbox: unknown[] = [];
  const receivers: ((message: unknown) => void)[] = [];
  const receive = (): Promise<unknown> =>
    new Promise((resolve, reject) => {
      if (inbox.length > 0) return resolve(inbox.shift());
      signal.throwIfAborted();
      const onAbort = (): void => reject(signal.reason);
      signal.addEventListener("abort", onAbort);
      receivers.push((message) => {
        signal.removeEventListener("abort", onAbort);
        resolve(message);
      });
    });

  const { scope, prompt, env, bbTools } = context;
  const pump = async (): Promise<void> => {
    await nextTask();
    let count = 0;
    for await (const event of agent({ ...scope, prompt, env, bbTools, signal, receive })) {
      if (signal.aborted) return;
      if (isTraced()) trace({ out: JSON.stringify(event) });
      if (typeof event === "object" && event !== null) listener.event(event);
      const relief = listener.congested();
      if (relief) await relief;
      if (++count % EVENTS_PER_TASK === 0) await nextTask();
    }
  };
  const exit = (code: number, stderr: string): void => {
    if (stderr) trace({ err: stderr });
    trace({ exit: code });
    controller.abort();
    listener.exit({ code, signal: null, stderr, error: stderr || undefined });
  };
  trace({ spawn: [], env });
  trace({ in: prompt.text });
  const ended = pump().then(
    () => exit(0, ""),
    (error) => exit(1, [error, error?.cause].filter(Boolean).map(messageOf).join(": ")),
  );

  return {
    send(message) {
      trace({ in: JSON.stringify(message) });
      const receiver = receivers.shift();
      if (receiver) receiver(message);
      else if (inbox.push(message) > MAX_UNREAD)
        listener.crash(new Error("The agent does not read what it is sent."));
    },
    prompted() {},
    async close(how) {
      if (how === "drain") await within(ABORT_MS, ended);
      else if (how === "interrupt") trace({ signal: "SIGINT" });
      controller.abort();
      await within(ABORT_MS, ended);
    },
  };
}
