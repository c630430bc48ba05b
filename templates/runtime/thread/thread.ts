import { Refusal } from "../contract/refusal.js";
import type { Environment, Scope, Session } from "../contract/scope.js";
import type { Sink } from "../contract/sink.js";
import { Interactions } from "../permissions/interactions.js";
import { isAllowedUnasked } from "../permissions/unasked.js";
import type { Provider } from "../provider.js";
import { Notices } from "../timeline/notices.js";
import { Outbox } from "../timeline/outbox.js";
import { toProblem } from "../timeline/problems.js";
import { UsageMeter } from "../timeline/usage.js";
import { trace } from "../trace.js";
import { Scratch } from "../transport/scratch.js";
import { messageOf } from "../values.js";
import { ThreadTools } from "./bb-tools.js";
import { Chosen } from "./choices.js";
import type { Choices } from "./choices.js";
import { Conversation } from "./conversation.js";
import type { Launch } from "./launch.js";
import { Launcher, NO_PROMPT } from "./launcher.js";
import { toPrompt } from "./prompt.js";
import type { BuiltPrompt, Input } from "./prompt.js";
import type { SavedSession, SessionStore } from "./store.js";
import { Turns } from "./turns.js";
import type { Owner } from "./turns.js";

export interface ThreadSetup {
  provider: Provider;
  sink: Sink;
  store: SessionStore;
  handle: string;
  session: Omit<Session, "id">;
  /** Told whether the agent's key works, whenever a turn shows that. */
  onSignIn?: (isSignedIn: boolean) => void;
  /** The stop of the session that this one replaces. */
  after?: Promise<void>;
}

/** One bb thread: takes its requests in order, and hands each input to an agent that fits it. */
export class Thread {
  readonly handle: string;
  readonly scope: Readonly<Scope>;
  private readonly provider: Provider;
  private readonly outbox: Outbox;
  private readonly notices: Notices;
  private readonly chosen: Chosen;
  private readonly turns: Turns;
  private readonly conversation: Conversation;
  private readonly launcher: Launcher;
  private readonly scratch = new Scratch();
  private readonly controller = new AbortController();
  private readonly after?: Promise<void>;
  private work: Promise<unknown>;
  private stopping?: Promise<void>;

  constructor({ provider, sink, store, handle, session, onSignIn, after }: ThreadSetup) {
    const scope: Scope = {
      session: { ...session, id: handle },
      options: { permissionMode: "accept-edits", writeRoots: [], provider: {} },
      settings: {},
      vars: {},
      kept: {},
      uid: () => crypto.randomUUID(),
      running: false,
      mcp: undefined,
    };
    const outbox = (this.outbox = new Outbox(sink));
    const notices = (this.notices = new Notices(outbox, onSignIn));
    const chosen = (this.chosen = new Chosen(provider, scope));
    const usage = new UsageMeter();
    const interactions = new Interactions(sink, outbox, scope, (item) =>
      isAllowedUnasked(item, scope, provider.protect ?? [], chosen.env),
    );
    const parts = { provider, sink, scope, outbox, notices, chosen, usage, interactions };
    const conversation = (this.conversation = new Conversation(handle, { ...parts, store }));
    const turns = (this.turns = new Turns({
      ...parts,
      tools: provider.dialect.tools,
      promptEnded: (owner, next) => this.promptEnded(owner, next),
    }));
    this.launcher = new Launcher({
      ...parts,
      turns,
      conversation,
      bbTools: new ThreadTools({ ...parts, turns }),
      scratch: this.scratch,
      signal: this.controller.signal,
      recover: (launch) => this.recover(launch),
    });
    this.handle = handle;
    this.scope = scope;
    this.provider = provider;
    this.after = after;
    this.work = Promise.resolve(after);
  }

  get env(): Environment {
    return this.chosen.env;
  }

  get phase(): Turns["phase"] {
    return this.turns.phase;
  }

  /** Settles when no input is on its way to the agent. */
  get settled(): Promise<unknown> {
    return this.work;
  }

  /** `load` gives undefined for a session that should exist and is not known. */
  open(choices: Choices, load: () => Promise<SavedSession | undefined>): Promise<void> {
    return this.inOrder(async () => {
      const { provider, handle } = this;
      this.chosen.apply(choices);
      provider.transport.check(this.env, this.scope.session.cwd);
      await provider.checkVersion?.({ cwd: this.scope.session.cwd, env: this.env });
      const saved = await load();
      this.controller.signal.throwIfAborted();
      this.outbox.add({ kind: "session", handle, restorable: provider.resumesBy !== undefined });
      if (saved) this.conversation.adopt(saved);
      else this.loseContext("The earlier conversation was not found on this machine.");
      this.checkContext();
      if (!provider.transport.isPerTurn) await (await this.launcher.start(NO_PROMPT)).greeted;
      this.controller.signal.throwIfAborted();
    });
  }

  startTurn(input: Input, choices: Choices): Promise<void> {
    trace({ bb: "prompt", input: input.parts, options: choices });
    return this.inOrder(async () => {
      if (this.turns.isAsked) throw new Refusal("failed", "A turn is already running.");
      this.chosen.apply(choices);
      await (this.phase === "idle" ? this.handOver(input) : this.join(input));
    });
  }

  steer(input: Input, choices: Choices): Promise<void> {
    trace({ bb: "steer", input: input.parts, options: choices });
    return this.inOrder(async () => {
      if (this.phase === "idle") throw new Refusal("stale-turn", "The turn has already ended.");
      // bb names plan mode only on the message that asks for it.
      this.chosen.apply({
        ...choices,
        promptMode: choices.promptMode ?? this.scope.options.promptMode,
      });
      await this.join(input);
    });
  }

  /** Acts now as if the agent had stayed silent. For a replay, in which no time passes. */
  expire(): void {
    if (!this.turns.expire()) this.launcher.current?.expire();
    this.outbox.flush();
  }

  /** Settles the turn, and resolves when the agent is gone. */
  stop(): Promise<void> {
    this.stopping ??= (async () => {
      trace({ bb: "stop" });
      this.controller.abort(new Refusal("failed", "The thread was stopped."));
      const {
        turns,
        launcher: { current: launch },
      } = this;
      const isWorking = turns.owner === launch;
      const interrupted = launch?.interrupt(isWorking);
      turns.disown();
      await interrupted;
      turns.finish("interrupted");
      this.conversation.save();
      this.outbox.seal();
      await Promise.all([this.launcher.stop(isWorking), this.after]);
      this.scratch.remove();
    })();
    return this.stopping;
  }

  private inOrder(step: () => Promise<void>): Promise<void> {
    const done = this.work.then(async () => {
      this.controller.signal.throwIfAborted();
      await step();
      this.outbox.flush();
    });
    this.work = done.catch(() => {});
    return done;
  }

  /** Into the running turn if the agent can take it as it runs now; else after it. */
  private async join(input: Input): Promise<void> {
    const { scope, turns, launcher } = this;
    const { steer } = this.provider.send;
    const { prompt, instructs } = this.promptOf(input);
    const launch = turns.owner === launcher.current ? launcher.current : undefined;
    if (launch && launcher.isTooFree) {
      turns.enqueue(input);
      const interrupted = launch.interrupt(true);
      turns.disown();
      await interrupted;
      await launcher.stop(true);
      if (!this.stopping) turns.finish("completed");
    } else if (launch && steer && turns.takesSteer && !prompt.compact && launcher.fitting) {
      turns.steer(input);
      this.conversation.prompted(instructs);
      launch.prompt(
        () => steer({ ...scope, prompt }),
        () => turns.enqueue(input),
      );
    } else {
      turns.enqueue(input);
    }
  }

  private async handOver(input: Input): Promise<void> {
    const { launcher } = this;
    const running = this.provider.transport.isPerTurn ? undefined : launcher.fitting;
    if (!running && launcher.current) await this.retire(launcher.current);
    if (!running) this.checkContext();
    const { prompt, instructs } = this.promptOf(input);
    this.turns.begin(running ?? (await launcher.start(prompt)), input, prompt.compact);
    this.conversation.prompted(instructs);
    launcher.prompt(prompt);
  }

  /** Until it is handed over the input stays queued, so a stop still accounts for it. */
  private handOverQueued(input: Input): void {
    const fail = (error: unknown): void =>
      this.turns.finish("failed", toProblem({}, messageOf(error)));
    void this.inOrder(() => this.handOver(input).catch(fail)).catch(() => {});
  }

  private promptEnded(owner: Owner | undefined, next: Input | undefined): void {
    const { current } = this.launcher;
    this.conversation.save();
    if (this.controller.signal.aborted) return;
    if (this.provider.transport.isPerTurn && owner === current) void current?.close("drain");
    if (next) this.handOverQueued(next);
  }

  private recover(launch: Owner): boolean {
    const {
      turns,
      conversation,
      launcher: { current, isResuming },
    } = this;
    if (launch !== current || !isResuming || turns.hasContent) return false;
    void current.abandon("wind-down");
    if (conversation.hasHistory)
      this.loseContext(`${this.provider.name} no longer has the session.`);
    else conversation.forget();
    const input = turns.takeBack(launch);
    if (input) this.handOverQueued(input);
    return true;
  }

  private async retire(launch: Launch): Promise<void> {
    const wasLive = launch.takesPrompts && launch.hasPrompt;
    await launch.close("wind-down");
    this.controller.signal.throwIfAborted();
    this.turns.end(launch, "completed");
    if (wasLive && this.conversation.isResumable && this.phase === "idle") {
      const reason = `${this.provider.name} was restarted to apply new options.`;
      this.outbox.add({ kind: "replaced", reason, contextLost: false });
    }
  }

  private promptOf(input: Input): BuiltPrompt {
    const {
      scope,
      scratch,
      provider: { passes },
    } = this;
    return toPrompt(input, {
      passes,
      scope,
      scratch,
      needsInstructions: !this.conversation.isInstructed,
    });
  }

  /** Before a new process starts: says so if it will not know the conversation. */
  private checkContext(): void {
    if (!this.conversation.hasHistory || this.conversation.isResumable) return;
    this.loseContext(`${this.provider.name} had to be started anew and cannot resume.`);
  }

  private loseContext(cause: string): void {
    this.conversation.forget();
    const reason = `${cause} The agent does not remember the earlier messages.`;
    if (this.phase === "idle") this.outbox.add({ kind: "replaced", reason, contextLost: true });
    else this.notices.warn(reason);
  }
}
