// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// The real engine and dialect, between a stand-in for bb and one for the agent. No time passes.
import { setImmediate as nextTask } from "node:timers/promises";
import type { Sink } from "../../../src/runtime/contract/sink.js";
import type { Reply } from "../../../src/runtime/contract/verbs.js";
import type { Provider } from "../../../src/runtime/provider.js";
import type { Thread } from "../../../src/runtime/thread/thread.js";
import { Threads } from "../../../src/runtime/thread/threads.js";
import type { Opening } from "../../../src/runtime/thread/threads.js";
import type { AgentRecord } from "../../../src/runtime/trace.js";
import { readLine, withoutEscapes } from "../../../src/runtime/transport/lines.js";
import type { LaunchContext, Link, Listener } from "../../../src/runtime/transport/transport.js";
import { messageOf } from "../../../src/runtime/values.js";
import type { Loose } from "../../../src/runtime/values.js";
import { Timeline } from "./timeline.js";

/** A stand-in for the agent. */
export type Launcher = (context: LaunchContext, listener: Listener) => Link;

/** Gives `listener` what the agent did. `stderr` collects the launch's lines there. */
export function playTo(listener: Listener, record: AgentRecord, stderr: string[]): void {
  if ("out" in record) readLine(record.out, listener);
  else if ("broken" in record) listener.crash(new Error(record.broken));
  else if ("err" in record) {
    if (stderr.push(withoutEscapes(record.err)) > 20) stderr.shift();
    listener.stderr(stderr.at(-1) ?? "");
  } else if ("exit" in record)
    listener.exit({
      code: record.exit,
      signal: record.killedBy ?? null,
      stderr: stderr.join("\n"),
    });
}

export class Player {
  readonly timeline: Timeline = new Timeline();
  readonly threads: Threads;
  /** What bb has been asked, and has not answered. */
  asked?: { reply: Reply; answer: (answer: Loose) => void };
  /** The same for a call to one of its tools: the latest. */
  called?: (answer: Loose) => void;
  private readonly onReports?: Sink["report"];
  private threadId = "";
  private agent?: { listener: Listener; stderr: string[] };

  constructor(provider: Provider, launch: Launcher, onReports?: Sink["report"]) {
    const transport: Provider["transport"] = {
      ...provider.transport,
      check() {},
      sweep: undefined,
      launch: async (context, listener) => {
        this.agent = { listener, stderr: [] };
        return launch(context, listener);
      },
    };
    this.threads = new Threads({ ...provider, checkVersion: undefined, transport });
    this.onReports = onReports;
  }

  get thread(): Thread | undefined {
    return this.threads.find(this.threadId);
  }

  /** The latest launch. */
  get listener(): Listener | undefined {
    return this.agent?.listener;
  }

  opening(threadId: string, choices: Opening["choices"], found: string[] = []): Opening {
    this.threadId = threadId;
    const has = (path: string): boolean => found.includes(path);
    return { threadId, cwd: "/workspace", choices, sink: this.sink(), has };
  }

  /** Lets a request of bb's run as far as it can without the agent. */
  async request(work: Promise<unknown> | undefined): Promise<void> {
    work?.catch((error) => this.timeline.note({ kind: "refused", message: messageOf(error) }));
    await nextTask();
  }

  hear(record: AgentRecord): void {
    if (this.agent) playTo(this.agent.listener, record, this.agent.stderr);
  }

  private sink(): Sink {
    const asking = (reply: Reply): Promise<Loose> =>
      new Promise((answer) => (this.asked = { reply, answer })).finally(
        () => (this.asked = undefined),
      );
    // As if bb were always behind, so that no time limit runs.
    const behind = Promise.resolve();
    return {
      report: (reports) => {
        this.onReports?.(reports);
        for (const report of reports) this.timeline.add(report);
      },
      approve: async ({ row: { presentation }, reply }) => {
        const title = presentation.title ?? presentation.label.pending;
        const entry = this.timeline.note({ kind: "approval", title });
        const answer = await asking(reply);
        entry.allowed = !!answer;
        return answer;
      },
      ask: async ({ questions, reply }) => {
        const entry = this.timeline.note({ kind: "questions", questions });
        const answer = await asking(reply);
        entry.allowed = !!answer;
        return answer === true ? {} : answer || undefined;
      },
      callTool: () => new Promise((answer) => (this.called = answer)),
      abandonRequests: () => void (this.asked = undefined),
      congested: () => behind,
    };
  }
}
