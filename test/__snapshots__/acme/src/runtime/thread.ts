// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { AgentRun } from "./agent-run.js";
import { ThreadTools } from "./bb-tools.js";
import { Conversation } from "./conversation.js";
import { applyChoices, isStricter } from "./options.js";
import type { Choices } from "./options.js";
import { toPrompt } from "./prompt.js";
import type { Input } from "./prompt.js";
import type { Provider } from "./provider.js";
import { Refusal } from "./refusal.js";
import type { Row, Sink } from "./report.js";
import type { Options, Prompt, Scope, Session } from "./scope.js";
import { Scratch } from "./scratch.js";
import { newSession } from "./store.js";
import type { SavedSession, SessionStore } from "./store.js";
import { Outbox } from "./timeline/outbox.js";
import { present } from "./timeline/presentation.js";
import { toProblem } from "./timeline/problems.js";
import type { Environment, LaunchContext } from "./transport/transport.js";
import { Turns } from "./turns.js";
import { messageOf } from "./values.js";

const NO_PROMPT: Prompt = { text: "", images: [], files: [], compact: false };

const COMPACTION: Row = {
  item: { type: "compaction" },
  presentation: present({ type: "compaction" }),
};

export interface ThreadSetup {
  provider: Provider;
  sink: Sink;
  store: SessionStore;
  handle: string;
  session: Omit<Session, "id">;
  /** The stop of the session that this one replaces. */
  after?: Promise<void>;
}

/** One bb thread: keeps an agent running as its choices require, and hands prompts to it. */
export class Thread {
  readonly provider: Provider;
  readonly sink: Sink;
  readonly scope: Scope;
  readonly outbox: Outbox;
  readonly turns: Turns;
  readonly conversation: Conversation;
  readonly bbTools: ThreadTools;
  env: Environment = {};
  /** Settles when no prompt is on its way to the agent. Handing over happens one at a time. */
  work: Promise<unknown>;
  private readonly after?: Promise<void>;
  private readonly scratch = new Scratch();
  private readonly controller = new AbortController();
  private run?: AgentRun;
  /** The options under which the agent got its prompt. */
  private promptedUnder?: Options;
  private stopping?: Promise<void>;

  constructor({ provider, sink, store, handle, session, after }: ThreadSetup) {
    this.after = after;
    this.work = Promise.resolve(after);
    this.provider = provider;
    this.sink = sink;
    this.scope = {
      session: { ...session, id: handle },
      options: { permissionMode: "accept-edits", writeRoots: [], provider: {} },
      settings: {},
      vars: {},
      kept: {},
      uid: () => crypto.randomUUID(),
    };
    this.outbox = new Outbox(sink);
    const context = { outbox: this.outbox, scope: this.scope, tools: provider.dialect.tools };
    this.turns = new Turns(context, sink, {
      promptEnded: (run, next) => this.promptEnded(run, next),
    });
    this.conversation = new Conversation(handle, store, this.scope, this.turns.usage);
    this.bbTools = new ThreadTools(this.turns, this.outbox, sink);
  }

  /** `load` gives undefined for a session that should exist and is not known. */
  open(choices: Choices, load: () => Promise<SavedSession | undefined>): Promise<void> {
    return this.inOrder(async () => {
      const { provider, conversation } = this;
      this.choose(choices);
      provider.transport.check(this.env, this.scope.session.cwd);
      const saved = await load();
      this.controller.signal.throwIfAborted();
      conversation.adopt(saved ?? newSession());
      const restorable = provider.resumesBy !== undefined;
      this.outbox.add({ kind: "session", handle: conversation.handle, restorable });
      if (!saved) this.loseContext("The earlier conversation was not found on this machine.");
      this.checkContext();
      if (!provider.transport.isPerTurn) await this.launch(NO_PROMPT);
    });
  }

  startTurn(input: Input, choices: Choices): Promise<void> {
    return this.inOrder(async () => {
      if (this.turns.current?.input) throw new Refusal("failed", "A turn is already running.");
      this.choose(choices);
      if (this.turns.current) await this.join(input);
      else await this.handOver(input);
    });
  }

  steer(input: Input, choices: Choices): Promise<void> {
    return this.inOrder(async () => {
      if (!this.turns.current) throw new Refusal("stale-turn", "The turn has already ended.");
      // bb names plan mode only on the message that asks for it.
      this.choose({ ...choices, promptMode: choices.promptMode ?? this.scope.options.promptMode });
      await this.join(input);
    });
  }

  /** Settles the turn, and resolves when the agent is gone. */
  stop(): Promise<void> {
    this.stopping ??= (async () => {
      this.controller.abort(new Refusal("failed", "The thread was stopped."));
      const { run, turns } = this;
      const interrupted = run?.interrupt(turns.current?.owner === run);
      turns.disown();
      await interrupted;
      turns.finish("interrupted");
      this.outbox.seal();
      await Promise.all([run?.stop(), this.after]);
      this.scratch.remove();
    })();
    return this.stopping;
  }

  /** The agent has lost the session that `run` was to resume. False if that cannot be mended. */
  recover(run: AgentRun): boolean {
    const turn = this.turns.current;
    if (!run.isResuming || run !== this.run || turn?.hasContent) return false;
    void run.abandon("wind-down");
    if (this.conversation.hasHistory)
      this.loseContext(`${this.provider.name} no longer has the session.`);
    else this.conversation.forget();
    if (turn?.input && turn.owner === run) {
      turn.owner = undefined;
      this.handOverInTurn(turn.input);
    }
    return true;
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

  private choose(choices: Choices): void {
    applyChoices(this.scope, choices, this.provider);
    this.env = choices.env ?? this.env;
    this.bbTools.list = choices.bbTools ?? this.bbTools.list;
  }

  /** Into the running turn if the agent can take it as it runs now; else after it. */
  private async join(input: Input): Promise<void> {
    const { scope, turns } = this;
    const turn = turns.current;
    const { steer } = this.provider.send;
    const prompt = this.promptOf(input);
    const run = turn?.owner;
    if (run && this.outruns(run)) {
      turn.queue.push(input);
      turns.disown();
      await run.interrupt(true);
      await run.stop();
      if (!this.stopping) turns.finish("completed");
      return;
    }
    if (
      !steer ||
      !turn?.input ||
      turn.failure ||
      turn.queue.length > 0 ||
      prompt.compact ||
      !this.isFit(run)
    ) {
      return void turn?.queue.push(input);
    }
    const first = turn.input;
    // Should the agent have to be started again, it must get both.
    turns.accept({ ...input, parts: [...first.parts, ...input.parts] });
    run.prompt(() => steer({ ...scope, prompt }));
  }

  /** The user has tightened the mode, and the agent works on as it was told before. */
  private outruns(run: AgentRun): boolean {
    const { options } = this.scope;
    const before = this.promptedUnder;
    if (before && !isStricter(options, before)) return false;
    return run.hasPrompt ? run.briefing !== this.briefing() : !this.isFit(run);
  }

  private async handOver(input: Input): Promise<void> {
    const { provider, scope, turns, conversation } = this;
    let { run } = this;
    const isNew = provider.transport.isPerTurn || !this.isFit(run);
    if (isNew && run) await this.retire(run);
    if (isNew) this.checkContext();
    const prompt = this.promptOf(input);
    if (isNew || !run) run = await this.launch(prompt);
    const turn = turns.accept(input);
    turn.owner = run;
    if (prompt.compact) turn.compaction = turn.board.adopt(COMPACTION);
    this.promptedUnder = scope.options;
    run.briefing = this.briefing();
    scope.vars = {};
    conversation.hasHistory = true;
    conversation.save();
    const send = (prompt.compact && provider.send.compact) || provider.send.prompt;
    run.prompt(() => send?.({ ...scope, prompt }));
  }

  private handOverInTurn(input: Input): void {
    const turn = this.turns.current;
    // Until it is handed over the input stays queued, so a stop still accounts for it.
    turn?.queue.unshift(input);
    void this.inOrder(async () => {
      try {
        await this.handOver(input);
        turn?.queue.shift();
      } catch (error) {
        this.turns.finish("failed", toProblem({}, messageOf(error)));
      }
    }).catch(() => {});
  }

  private promptEnded(run: AgentRun | undefined, next: Input | undefined): void {
    this.conversation.save();
    if (this.controller.signal.aborted) return;
    if (this.provider.transport.isPerTurn) void run?.close("drain");
    if (next) this.handOverInTurn(next);
  }

  private isFit(run: AgentRun | undefined): run is AgentRun {
    return run !== undefined && !run.isSpent && run.signature === this.signature();
  }

  private async retire(run: AgentRun): Promise<void> {
    const wasLive = !run.isSpent && run.hasPrompt;
    await run.close("wind-down");
    this.controller.signal.throwIfAborted();
    this.turns.end(run, "completed");
    if (wasLive && this.keepsContext() && !this.turns.current) {
      const reason = `${this.provider.name} was restarted to apply new options.`;
      this.outbox.add({ kind: "replaced", reason, contextLost: false });
    }
  }

  private async launch(prompt: Prompt): Promise<AgentRun> {
    const run = new AgentRun(this, this.signature());
    await run.launch(this.launchContext(this.scope, prompt));
    this.run = run;
    if (this.controller.signal.aborted) await run.abandon("interrupt");
    this.controller.signal.throwIfAborted();
    return run;
  }

  /** Leaves out what changes as a session runs, so that only the user's choices count. */
  private signature(): string {
    const { provider } = this;
    const scope = this.choicesOnly();
    const launch = provider.transport.signature(this.launchContext(scope, NO_PROMPT));
    return launch + JSON.stringify([provider.send.start?.(scope), provider.toldByRows?.(scope)]);
  }

  private briefing(): string {
    const message = this.provider.send.prompt?.({ ...this.choicesOnly(), prompt: NO_PROMPT });
    return this.signature() + JSON.stringify(message);
  }

  private choicesOnly(): Scope {
    const session = { ...this.scope.session, id: "", resumeId: "", forkOf: "", forkAt: "" };
    return { ...this.scope, session, vars: {}, kept: {}, uid: () => "" };
  }

  private launchContext(scope: Scope, prompt: Prompt): LaunchContext {
    const { env, scratch, bbTools } = this;
    const warn = (message: string): void => this.turns.notice(message);
    return { scope, prompt, env, scratch, bbTools, signal: this.controller.signal, warn };
  }

  private promptOf(input: Input): Prompt {
    const { session, options } = this.scope;
    const instructions = this.conversation.hasHistory ? undefined : options.instructions;
    const { passes } = this.provider;
    return toPrompt(input, { passes, cwd: session.cwd, scratch: this.scratch, instructions });
  }

  private keepsContext(): boolean {
    const { resumeId, forkOf } = this.scope.session;
    const { resumesBy } = this.provider;
    return resumesBy === "state" || (resumesBy === "id" && (resumeId ?? forkOf) !== undefined);
  }

  /** Before a new process starts: says so if it will not know the conversation. */
  private checkContext(): void {
    if (!this.conversation.hasHistory || this.keepsContext()) return;
    this.loseContext(`${this.provider.name} had to be started anew and cannot resume.`);
  }

  private loseContext(cause: string): void {
    this.conversation.forget();
    const reason = `${cause} The agent does not remember the earlier messages.`;
    if (this.turns.current) this.turns.notice(reason);
    else this.outbox.add({ kind: "replaced", reason, contextLost: true });
  }
}
