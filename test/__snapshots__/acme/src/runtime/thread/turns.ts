// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Scope } from "../contract/scope.js";
import type { Problem, Sink, Status } from "../contract/sink.js";
import type { Countdown } from "../deadline.js";
import type { Interactions } from "../permissions/interactions.js";
import type { Call, CallContext } from "../timeline/call.js";
import type { Notices } from "../timeline/notices.js";
import { present } from "../timeline/presentation.js";
import { TurnRows } from "../timeline/turn-rows.js";
import type { UsageMeter } from "../timeline/usage.js";
import type { Input } from "./prompt.js";
import { afterSilence } from "./silence.js";

/** Nobody asked for a spontaneous turn, so nothing promises its end: silence is its end. */
const SPONTANEOUS_SILENCE_MS = 2000;
const SILENCES_WITH_OPEN_CALLS = 30;

/** The launch that runs a turn. Only it can end the turn. */
export interface Owner {
  /** A call was left open, and its result must not become a row of a later turn. */
  ignore(callId: string): void;
}

type Working = { is: "prompted"; owner: Owner; input: Input } | { is: "spontaneous"; owner: Owner };

type Phase =
  | Working
  /** The agent has reported an error, which a retry may still take back. */
  | { is: "failing"; owner: Owner; problem: Problem | undefined; was: Working }
  /** Between two prompts of the turn, or while the thread stops. */
  | { is: "unowned"; owner?: undefined };

interface Turn {
  phase: Phase;
  rows: TurnRows;
  /** Inputs that the agent has not had yet. Each runs before the turn ends. */
  queue: Input[];
  hasContent: boolean;
  /** The row that shows while the agent compacts at the user's request. */
  compaction?: Call;
  checkpoint?: string;
}

interface Parts extends CallContext {
  scope: Scope;
  sink: Pick<Sink, "congested">;
  usage: Pick<UsageMeter, "endPrompt" | "report">;
  notices: Pick<Notices, "warn" | "turnOpened" | "turnEnding">;
  interactions: Pick<Interactions, "isWaiting" | "refuseAll" | "abandon">;
  /** `next` is a queued input, for which the turn stays open. */
  promptEnded(owner: Owner | undefined, next: Input | undefined): void;
}

/** Opens and ends a thread's turns, each exactly once. */
export class Turns {
  private readonly parts: Parts;
  private turn?: Turn;
  /** At most one ending is pending at a time. */
  private pending?: { countdown: Countdown; expire: () => void; onLine?: () => void };

  constructor(parts: Parts) {
    this.parts = parts;
  }

  get phase(): Phase["is"] | "idle" {
    return this.turn?.phase.is ?? "idle";
  }

  get owner(): Owner | undefined {
    return this.turn?.phase.owner;
  }

  get rows(): TurnRows | undefined {
    return this.turn?.rows;
  }

  get hasContent(): boolean {
    return this.turn?.hasContent ?? false;
  }

  /** A turn is open because the user asked for one. */
  get isAsked(): boolean {
    return this.phase === "unowned" || this.input !== undefined;
  }

  get takesSteer(): boolean {
    return this.phase === "prompted" && this.turn?.queue.length === 0;
  }

  private get input(): Input | undefined {
    const phase = this.turn?.phase;
    const working = phase?.is === "failing" ? phase.was : phase;
    return working?.is === "prompted" ? working.input : undefined;
  }

  /** `owner` is given an input, in the open turn or in a new one. */
  begin(owner: Owner, input: Input, isCompaction: boolean): void {
    this.acknowledge(input);
    const turn = this.turn ?? this.open();
    this.cancelPending();
    turn.phase = { is: "prompted", owner, input };
    turn.queue = turn.queue.filter((queued) => queued !== input);
    this.parts.scope.vars = {};
    const item = { type: "compaction" } as const;
    if (isCompaction) turn.compaction = turn.rows.adopt({ item, presentation: present(item) });
  }

  /** The owner takes a second input. Should it have to be started again, it must get both. */
  steer(input: Input): void {
    const phase = this.turn?.phase;
    this.acknowledge(input);
    if (phase?.is === "prompted") phase.input = { parts: [...phase.input.parts, ...input.parts] };
  }

  enqueue(input: Input): void {
    this.turn?.queue.push(input);
  }

  /** Puts the input that `owner` was given back at the head of the queue. */
  takeBack(owner: Owner): Input | undefined {
    const { input, turn } = this;
    if (!input || !turn || this.owner !== owner) return undefined;
    this.disown();
    turn.queue.unshift(input);
    return input;
  }

  /** The rows for something that `speaker` has said. */
  content(speaker: Owner): TurnRows {
    const turn = this.turn ?? this.work(this.open(), { is: "spontaneous", owner: speaker });
    turn.hasContent = true;
    if (turn.phase.is === "failing") this.retry();
    return turn.rows;
  }

  checkpoint(id: string | undefined): void {
    if (this.turn && id !== undefined) this.turn.checkpoint = id;
  }

  /** The agent has printed a line. */
  heard(): void {
    this.pending?.onLine?.();
  }

  retry(): void {
    if (this.turn?.phase.is === "failing") this.work(this.turn, this.turn.phase.was);
  }

  /** The first ending wins, also while it waits out its grace. */
  end(owner: Owner, status: Status, problem?: Problem, graceMs = 0): void {
    const { turn } = this;
    const phase = turn?.phase;
    if (!turn || phase?.owner !== owner) return;
    if (phase.is === "failing") {
      if (status === "failed" && graceMs === 0) this.finish("failed", phase.problem);
    } else if (graceMs > 0) {
      turn.phase = { is: "failing", owner, problem, was: phase };
      this.schedule(graceMs, () => this.finish("failed", problem));
    } else {
      this.finish(status, problem);
    }
  }

  /** Acts now as if the agent had stayed silent. False if nothing waits for that. */
  expire(): boolean {
    const { pending } = this;
    pending?.expire();
    return pending !== undefined;
  }

  /** From here on neither the agent nor a timer can end the turn, and nothing waits for the user. */
  disown(): void {
    this.cancelPending();
    this.parts.scope.running = false;
    if (this.turn) this.turn.phase = { is: "unowned" };
    this.parts.interactions.refuseAll();
  }

  finish(status: Status, problem?: Problem): void {
    const { turn, owner } = this;
    if (!turn) return;
    const { outbox, scope, usage, notices, interactions } = this.parts;
    if (turn.compaction?.isOpen && problem?.category === "compaction-skipped") {
      outbox.add({ kind: "notice", problem });
      return this.finish("completed");
    }
    this.disown();
    if (turn.compaction && status !== "interrupted")
      turn.rows.finish(turn.compaction, { failed: status === "failed" });
    for (const id of turn.rows.clear()) owner?.ignore(id);
    scope.vars = {};
    usage.endPrompt();
    const next = status === "completed" ? turn.queue[0] : undefined;
    if (!next) {
      this.turn = undefined;
      interactions.abandon();
      for (const input of turn.queue) {
        this.acknowledge(input);
        notices.warn(
          "A follow-up message did not reach the agent before the turn ended. Send it again.",
        );
      }
      usage.report(outbox);
      notices.turnEnding(status, problem);
      outbox.add({ kind: "turnEnd", status, problem, checkpoint: turn.checkpoint });
    }
    this.parts.promptEnded(owner, next);
  }

  private open(): Turn {
    this.parts.outbox.add({ kind: "turnOpen" });
    this.parts.notices.turnOpened();
    const rows = new TurnRows(this.parts);
    return (this.turn = { phase: { is: "unowned" }, rows, queue: [], hasContent: false });
  }

  private work(turn: Turn, phase: Working): Turn {
    turn.phase = phase;
    this.cancelPending();
    if (phase.is === "spontaneous") this.endOnSilence(turn);
    return turn;
  }

  /** Once, though a prompt may be handed to a second agent process. */
  private acknowledge(input: Input): void {
    if (input.requestId) this.parts.outbox.add({ kind: "accepted", requestId: input.requestId });
    input.requestId = undefined;
  }

  private endOnSilence(turn: Turn): void {
    let silences = 0;
    const wait = (): void => void this.pending?.countdown.restart();
    const expire = (): void => {
      const isWorking = turn.rows.hasOpenCalls && ++silences < SILENCES_WITH_OPEN_CALLS;
      if (isWorking || this.parts.interactions.isWaiting) wait();
      else this.finish("completed");
    };
    this.schedule(SPONTANEOUS_SILENCE_MS, expire, () => {
      silences = 0;
      wait();
    });
  }

  private schedule(ms: number, expire: () => void, onLine?: () => void): void {
    this.cancelPending();
    this.pending = { countdown: afterSilence(ms, expire, this.parts.sink), expire, onLine };
  }

  private cancelPending(): void {
    this.pending?.countdown.cancel();
    this.pending = undefined;
  }
}
