// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { Refusal } from "../contract/refusal.js";
import type { Session } from "../contract/scope.js";
import type { Sink } from "../contract/sink.js";
import type { Provider } from "../provider.js";
import { trace } from "../trace.js";
import type { Choices } from "./choices.js";
import { newSession, SessionStore } from "./store.js";
import type { SavedSession } from "./store.js";
import { Thread } from "./thread.js";

export interface Opening {
  threadId: string;
  cwd: string;
  choices: Choices;
  sink: Sink;
  has?: Session["has"];
}

/** Makes a copy of the agent's session at once, and gives the copy's id. */
export type CopySession = (source: string, checkpoint: string | undefined) => Promise<string>;

/** Every thread of one bridge process. */
export class Threads {
  readonly provider: Provider;
  readonly store: SessionStore = new SessionStore();
  skills: Pick<Session, "skills" | "skillRoots"> = { skills: [], skillRoots: [] };
  /** The agent's key was refused, and no turn has succeeded since. */
  isSignedOut = false;
  private readonly threads = new Map<string, Thread>();

  constructor(provider: Provider) {
    this.provider = provider;
  }

  start(opening: Opening): Promise<Thread> {
    return this.open(opening, { bb: "start", handle: crypto.randomUUID() }, async () =>
      newSession(),
    );
  }

  resume(opening: Opening, handle: string): Promise<Thread> {
    return this.open(opening, { bb: "resume", handle }, async () => this.store.load(handle));
  }

  /** Without `copy`, the launch itself forks, from `session.forkOf`. */
  fork(
    opening: Opening,
    sourceHandle: string,
    forkAt?: string,
    copy?: CopySession,
  ): Promise<Thread> {
    const how = {
      bb: "fork",
      handle: crypto.randomUUID(),
      from: sourceHandle,
      at: forkAt,
    } as const;
    return this.open(opening, how, async () => {
      const source = this.store.load(sourceHandle);
      if (!source?.hasHistory) return source && newSession();
      const forkOf = source.resumeId ?? source.forkOf;
      const fork = { ...source, id: crypto.randomUUID(), resumeId: undefined };
      if (forkOf === undefined) return fork;
      // To edit a message, bb forks at a checkpoint, and then forks that before it has run.
      if (!copy) return { ...fork, forkOf, forkAt: forkAt ?? source.forkAt };
      const resumeId = await copy(forkOf, forkAt);
      trace({ bb: "recipe", name: "fork", result: resumeId });
      return { ...fork, resumeId };
    });
  }

  find(threadId: string): Thread | undefined {
    return this.threads.get(threadId);
  }

  /** bb steers only a turn that it has seen, so a steer for an unknown thread is just late. */
  require(threadId: string, otherwise: "failed" | "stale-turn" = "failed"): Thread {
    const thread = this.threads.get(threadId);
    if (!thread) throw new Refusal(otherwise, `There is no session for thread ${threadId}.`);
    return thread;
  }

  async stop(threadId: string): Promise<void> {
    const thread = this.threads.get(threadId);
    await thread?.stop();
    if (this.threads.get(threadId) === thread) this.threads.delete(threadId);
  }

  async discard(threadId: string, handle?: string): Promise<void> {
    const known = this.threads.get(threadId)?.handle ?? handle;
    await this.stop(threadId);
    if (known !== undefined) this.store.remove(known);
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.threads.keys()].map((threadId) => this.stop(threadId)));
  }

  private async open(
    { threadId, cwd, choices, sink, has }: Opening,
    how: { handle: string } & ({ bb: "start" | "resume" } | { bb: "fork"; from: string }),
    load: () => Promise<SavedSession | undefined>,
  ): Promise<Thread> {
    const { provider, store } = this;
    const previous = this.threads.get(threadId)?.stop();
    trace({ ...how, threadId, options: choices });
    const onSignIn = (isSignedIn: boolean): void => void (this.isSignedOut = !isSignedIn);
    const session = { threadId, cwd, ...this.skills, has };
    const thread = new Thread({
      provider,
      sink,
      store,
      handle: how.handle,
      session,
      onSignIn,
      after: previous,
    });
    this.threads.set(threadId, thread);
    try {
      await thread.open(choices, load);
      return thread;
    } catch (error) {
      if (error instanceof Refusal && error.kind === "signed-out") this.isSignedOut = true;
      if (this.threads.get(threadId) === thread) await this.stop(threadId);
      throw error;
    }
  }
}
