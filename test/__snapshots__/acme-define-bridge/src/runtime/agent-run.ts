// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { within } from "./deadline.js";
import type { Rows } from "./provider.js";
import type { Problem } from "./report.js";
import { Speaker } from "./speaker.js";
import type { Thread } from "./thread.js";
import { toProblem } from "./timeline/problems.js";
import type { Closing, Exit, LaunchContext, Link, Listener } from "./transport/transport.js";
import { isPresent, messageOf } from "./values.js";
import type { Verbs } from "./verbs.js";

const READY_TIMEOUT_MS = 60_000;
const INTERRUPT_MS = 1000;
const SILENCE_AFTER_DROP_MS = 5000;
const MAX_IGNORED = 1000;

/** Verbs that do nothing, except those given. */
function deaf(except: Partial<Verbs> = {}): Verbs {
  const verbs = { under: () => deaf(), ...except } as Verbs;
  return new Proxy(verbs, { get: (_, verb: keyof Verbs) => verbs[verb] ?? (() => {}) });
}

/** One launch of the agent: feeds its output to the dialect, and its input to the transport. */
export class AgentRun implements Listener {
  readonly signature: string;
  /** It was started to carry on one of the agent's sessions. */
  readonly isResuming: boolean;
  hasPrompt = false;
  /** What it knew of the user's choices when it got its prompt. */
  briefing = "";
  /** It can take no further prompt. */
  isSpent = false;
  private readonly thread: Thread;
  private say: Verbs;
  private link?: Link;
  private closing?: Promise<void>;
  private isMuted = false;
  private needsSignal = false;
  private onInterrupted?: () => void;
  /** What waits for the agent's handshake. */
  private held?: (() => void)[];
  private readyTimer?: NodeJS.Timeout;
  /** Calls whose results must not become rows, such as those left open by an earlier turn. */
  private readonly ignored = new Set<string>();

  constructor(thread: Thread, signature: string) {
    this.thread = thread;
    this.signature = signature;
    this.isResuming = isPresent(thread.scope.session.resumeId ?? thread.scope.session.forkOf);
    this.say = new Speaker(thread, this);
    if (thread.provider.waitsForReady) this.held = [];
  }

  async launch(context: LaunchContext): Promise<void> {
    const { provider, scope } = this.thread;
    const greeting = provider.send.start?.(scope);
    this.link = await provider.transport.launch(context, this);
    this.send(greeting);
    if (!this.held) return;
    const late = new Error(`${provider.name} was not ready after ${READY_TIMEOUT_MS / 1000} s.`);
    this.readyTimer = setTimeout(() => this.crash(late), READY_TIMEOUT_MS);
  }

  /** `message` is built only once the agent is ready, as it may need what the handshake gave. */
  prompt(message: () => unknown): void {
    this.hasPrompt = true;
    const deliver = (): void => {
      this.send(message());
      this.link?.prompted();
    };
    if (this.held) this.held.push(deliver);
    else this.guard(deliver);
  }

  ready(): void {
    const { held = [] } = this;
    this.held = undefined;
    clearTimeout(this.readyTimer);
    for (const deliver of held) deliver();
  }

  send(messages: unknown): void {
    for (const message of [messages].flat().filter(isPresent)) this.link?.send(message);
  }

  ignore(callId: string): void {
    if (this.ignored.size >= MAX_IGNORED) this.ignored.clear();
    if (callId !== "") this.ignored.add(callId);
  }

  isIgnored(callId: string): boolean {
    return this.ignored.has(callId);
  }

  takeIgnored(callId: string): boolean {
    return this.ignored.delete(callId);
  }

  event(event: object): void {
    const { turns, provider } = this.thread;
    if (this.isMuted) return;
    turns.heard();
    try {
      if (!provider.dialect.onLine(event, this.say, this.thread.scope)) turns.unhandled(event);
    } catch (error) {
      this.crash(error);
    }
  }

  text(text: string): void {
    this.match(this.thread.provider.dialect.onText, { text });
  }

  stderr(text: string): void {
    this.match(this.thread.provider.dialect.onStderr, { text });
  }

  oversized(): void {
    if (this.isMuted) return;
    const message = `${this.thread.provider.name} printed a line of over 64 MiB, which was dropped.`;
    this.thread.turns.notice(message);
    this.thread.turns.failOnSilence(SILENCE_AFTER_DROP_MS, toProblem({}, message));
  }

  exit(exit: Exit): void {
    const { provider, turns } = this.thread;
    this.isSpent = true;
    clearTimeout(this.readyTimer);
    this.onInterrupted?.();
    this.match(provider.dialect.onExit, exit);
    this.isMuted = true;
    if (exit.code === 0 && !turns.current?.input) turns.end(this, "completed");
    const how = exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
    const message = `${provider.name} ${how} before it finished the turn.`;
    const detail = exit.error ? undefined : exit.stderr;
    turns.end(this, "failed", toProblem({ message: exit.error, detail }, message));
  }

  flush(): void {
    this.thread.outbox.flush();
  }

  congested(): Promise<void> | undefined {
    return this.thread.sink.congested();
  }

  guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.crash(error);
    }
  }

  /** Our side broke, so what the agent does next cannot be followed. Only this thread suffers. */
  crash(error: unknown): void {
    this.halt(toProblem({ message: messageOf(error), category: "internal" }, "The bridge failed."));
  }

  halt(problem: Problem): void {
    if (this.isMuted) return;
    const { turns } = this.thread;
    void this.abandon("interrupt");
    if (turns.current?.owner === this) turns.finish("failed", problem);
    else turns.notice(problem.message);
  }

  /** Ends the agent, and listens until it has gone. */
  close(how: Closing): Promise<void> {
    this.isSpent = true;
    clearTimeout(this.readyTimer);
    this.closing ??= this.link?.close(how);
    return Promise.resolve(this.closing).then(() => void (this.isMuted = true));
  }

  abandon(how: Closing): Promise<void> {
    this.isMuted = true;
    return this.close(how);
  }

  /** For a thread that is stopping. Only the session's id and the tokens spent still count. */
  async interrupt(isWorking: boolean): Promise<void> {
    const { provider, scope, conversation, turns } = this.thread;
    const stopped = (): void => this.onInterrupted?.();
    this.say = deaf({
      session: (id) => conversation.reveal(id),
      usage: (fields) => turns.usage.add(fields, false),
      end: stopped,
      fail: stopped,
    });
    const { interrupt } = provider.send;
    this.needsSignal = isWorking && !interrupt;
    if (!isWorking || !interrupt || this.isSpent) return;
    const interrupted = new Promise<void>((resolve) => (this.onInterrupted = resolve));
    this.guard(() => this.send(interrupt(scope)));
    await within(INTERRUPT_MS, interrupted);
  }

  /** Follows `interrupt`. It does not wait for a close that is under way, which may be patient. */
  stop(): Promise<void> {
    this.closing = undefined;
    return this.close(this.needsSignal ? "interrupt" : "wind-down");
  }

  private match<Event>(rows: Rows<Event> | undefined, event: Event): void {
    if (!rows || this.isMuted) return;
    this.guard(() => {
      if (rows(event, this.say, this.thread.scope)) this.thread.turns.heard();
    });
  }
}
