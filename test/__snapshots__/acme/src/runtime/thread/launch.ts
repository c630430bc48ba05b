// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Problem, Sink } from "../contract/sink.js";
import type { Decision, Reply, Verbs } from "../contract/verbs.js";
import { cutOffAfter, within } from "../deadline.js";
import type { Countdown } from "../deadline.js";
import { BUSY_LIMIT_MS } from "../hook.js";
import { CANCELLED, decided } from "../permissions/interactions.js";
import type { Provider, Rows } from "../provider.js";
import type { Notices } from "../timeline/notices.js";
import type { Outbox } from "../timeline/outbox.js";
import { toProblem } from "../timeline/problems.js";
import type { Closing, Exit, LaunchContext, Link, Listener } from "../transport/transport.js";
import { isPresent, isRecord, messageOf, toList } from "../values.js";
import { afterSilence } from "./silence.js";
import type { Turns } from "./turns.js";
import { deafVerbs, LaunchVerbs } from "./verbs.js";
import type { LaunchControl, VerbParts } from "./verbs.js";

const READY_TIMEOUT_MS = 60_000;
const INTERRUPT_MS = 1000;
const MAX_IGNORED = 1000;

export type LaunchParts = VerbParts & {
  /** It names a kind of launch if its agent does more than read and print lines. */
  provider: Provider & { Launch?: typeof Launch };
  sink: Pick<Sink, "congested">;
  outbox: Pick<Outbox, "flush" | "isFull">;
  notices: Pick<Notices, "unhandled">;
  turns: Pick<Turns, "isAsked" | "heard" | "finish">;
};

type Phase =
  /** Prompts wait for a row to say `ready`. */
  | { is: "greeting"; waiting: (() => void)[]; countdown?: Countdown }
  | { is: "ready" }
  /** It has been asked to stop its work. */
  | { is: "interrupted"; obeyed: () => void }
  /** It takes no more prompts, and is heard until it has gone. */
  | { is: "closing" }
  /** It has gone, or is heard no more. */
  | { is: "over" };

/** One launch of the agent: feeds its output to the dialect, and its input to the transport. */
export class Launch implements Listener, LaunchControl {
  readonly ignored: Set<string> = new Set();
  /** If given, a thread has not opened before this has settled. */
  readonly greeted?: Promise<void>;
  protected readonly parts: LaunchParts;
  protected phase: Phase;
  protected say: Verbs;
  private link?: Link;
  private closed?: Promise<void>;
  private prompts = 0;

  constructor(parts: LaunchParts) {
    this.parts = parts;
    this.say = new LaunchVerbs(parts, this);
    this.phase = parts.provider.waitsForReady ? { is: "greeting", waiting: [] } : { is: "ready" };
  }

  get hasPrompt(): boolean {
    return this.prompts > 0;
  }

  get readsJson(): boolean {
    return this.parts.provider.dialect.onLine !== undefined;
  }

  get takesPrompts(): boolean {
    return this.phase.is === "greeting" || this.phase.is === "ready";
  }

  async start(context: LaunchContext): Promise<void> {
    const { provider, scope } = this.parts;
    this.link = await provider.transport.launch(context, this);
    scope.mcp = this.link.mcp;
    try {
      this.greet();
    } catch (error) {
      await this.abandon("interrupt");
      throw error;
    }
    if (this.phase.is === "greeting")
      this.phase.countdown = afterSilence(READY_TIMEOUT_MS, () => this.expire(), this);
  }

  /** The agent has taken too long over its handshake. */
  expire(): void {
    const { name } = this.parts.provider;
    if (this.phase.is === "greeting")
      this.crash(new Error(`${name} was not ready after ${READY_TIMEOUT_MS / 1000} s.`));
  }

  /**
   * `message` is built only once the agent is ready, as it may need what the handshake gave. A
   * steer comes with `refused`, for an agent that can turn it down.
   */
  prompt(message: () => unknown, refused?: () => void): void {
    this.prompts++;
    const deliver = (): void => this.deliver(message, refused);
    if (this.phase.is === "greeting") this.phase.waiting.push(deliver);
    else this.guard(deliver);
  }

  ready(): void {
    const { phase } = this;
    if (phase.is !== "greeting") return;
    this.enter({ is: "ready" });
    for (const deliver of phase.waiting) deliver();
  }

  send(messages: unknown): void {
    for (const message of toList(messages)) if (isPresent(message)) this.link?.send(message);
  }

  ignore(callId: string): void {
    if (this.ignored.size >= MAX_IGNORED) this.ignored.clear();
    if (callId !== "") this.ignored.add(callId);
  }

  event(event: object): void {
    const { provider, turns, notices, outbox } = this.parts;
    if (this.phase.is === "over") return;
    // With hooks, this code can be cut off at any point, which a write to bb must never be.
    if (outbox.isFull && !provider.dialect.hasHooks) outbox.flush();
    turns.heard();
    try {
      if (!this.dispatch(event, this.say)) notices.unhandled(event);
    } catch (error) {
      this.crash(error);
    }
  }

  text(text: string): void {
    this.match(this.parts.provider.dialect.onText, { text });
  }

  stderr(text: string): void {
    this.match(this.parts.provider.dialect.onStderr, { text });
  }

  /** Nothing of the line is shown, but neither the turn nor the agent may wait for it. */
  oversized(outline?: object): void {
    const { provider, notices } = this.parts;
    if (this.phase.is === "over") return;
    notices.warn(`${provider.name} printed a line of over 64 MiB, which was dropped.`);
    const { say } = this;
    const verbs = deafVerbs({
      ...this.refusals(decided(false)),
      ready: (value) => say.ready(value),
      result: (fields) => say.result(fields),
      fail: (fields) => say.fail(fields),
      end: (status) => say.end(status),
    });
    if (isRecord(outline)) this.guard(() => this.dispatch(outline, verbs));
  }

  exit(exit: Exit): void {
    const { provider, turns } = this.parts;
    this.enter({ is: "closing" });
    this.match(provider.dialect.onExit, exit);
    this.enter({ is: "over" });
    if (exit.code === 0 && !turns.isAsked) turns.end(this, "completed");
    const how = exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
    const message = `${provider.name} ${how} before it ${this.hasPrompt ? "finished the turn" : "was ready"}.`;
    const detail = exit.error ? undefined : exit.stderr;
    this.gone(toProblem({ message: exit.error, detail }, message));
  }

  batch(handOver: () => void): void {
    const { hasHooks } = this.parts.provider.dialect;
    this.guard(
      hasHooks ? () => cutOffAfter(BUSY_LIMIT_MS, "A hook of the dialect", handOver) : handOver,
    );
    this.parts.outbox.flush();
  }

  congested(): Promise<void> | undefined {
    return this.parts.sink.congested();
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
    const { turns, notices } = this.parts;
    if (this.phase.is === "over") return;
    void this.abandon("interrupt");
    if (turns.owner === this) turns.finish("failed", problem);
    else notices.warn(problem.message);
  }

  /** Ends the agent, and listens until it has gone. */
  close(how: Closing): Promise<void> {
    this.enter({ is: "closing" });
    this.closed ??= this.link?.close(how);
    return Promise.resolve(this.closed).then(() => this.enter({ is: "over" }));
  }

  abandon(how: Closing): Promise<void> {
    this.enter({ is: "over" });
    return this.close(how);
  }

  /** Asks it to stop its work. From here on, only the session's id and the tokens spent count. */
  async interrupt(isWorking: boolean): Promise<void> {
    const { provider, scope, conversation, usage } = this.parts;
    const stopped = (): void => this.enter({ is: "closing" });
    this.say = deafVerbs({
      session: (id) => conversation.reveal(id),
      usage: (fields) => usage.add(fields, false),
      ...this.refusals(CANCELLED),
      end: stopped,
      fail: stopped,
    });
    const { interrupt } = provider.send;
    if (!isWorking || !interrupt || !this.takesPrompts) return;
    const obeying = new Promise<void>((obeyed) => this.enter({ is: "interrupted", obeyed }));
    this.guard(() => this.send(interrupt(scope)));
    await within(INTERRUPT_MS, obeying);
  }

  /** Follows `interrupt`. It does not wait for a close that is under way, which may be patient. */
  stop(wasWorking: boolean): Promise<void> {
    this.closed = undefined;
    return this.close(
      wasWorking && !this.parts.provider.send.interrupt ? "interrupt" : "wind-down",
    );
  }

  protected greet(): void {
    this.send(this.parts.provider.send.start?.(this.parts.scope));
  }

  protected deliver(message: () => unknown, _refused?: () => void): void {
    this.parts.scope.running = true;
    this.send(message());
    this.link?.prompted();
  }

  /** Gives whether a row matched. */
  protected dispatch(event: object, say: Verbs): boolean {
    const { provider, scope } = this.parts;
    return provider.dialect.onLine?.(event, say, scope) ?? false;
  }

  protected gone(problem: Problem): void {
    this.parts.turns.end(this, "failed", problem);
  }

  private refusals(decision: Decision): Pick<Verbs, "approve" | "ask"> {
    const refuse = ({ reply }: { reply: Reply }): void => this.send(reply(decision));
    return { approve: refuse, ask: refuse };
  }

  private enter(next: Phase): void {
    const { phase } = this;
    if (phase.is === "over") return;
    this.phase = next;
    if (phase.is === "greeting") phase.countdown?.cancel();
    if (phase.is === "interrupted") phase.obeyed();
  }

  private match<Event>(rows: Rows<Event> | undefined, event: Event): void {
    if (!rows || this.phase.is === "over") return;
    this.guard(() => {
      if (rows(event, this.say, this.parts.scope)) this.parts.turns.heard();
    });
  }
}
