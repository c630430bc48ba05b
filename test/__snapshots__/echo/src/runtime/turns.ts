// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { AgentRun } from "./agent-run.js";
import { Interactions } from "./interactions.js";
import type { Input } from "./prompt.js";
import type { Problem, RateLimit, Sink, Status } from "./report.js";
import { Board } from "./timeline/board.js";
import { Masker } from "./secrets.js";
import type { Call, CallContext } from "./timeline/call.js";
import { toProblem } from "./timeline/problems.js";
import { UsageMeter } from "./timeline/usage.js";
import { shorten } from "./values.js";

/** Nobody asked for a spontaneous turn, so nothing promises its end: silence is its end. */
const SPONTANEOUS_SILENCE_MS = 2000;
const SILENCES_WITH_OPEN_CALLS = 30;
const MAX_UNHANDLED = 20;

export interface Turn {
  board: Board;
  /** The run that has the prompt. Only it can end the turn. */
  owner?: AgentRun;
  /** Absent in a spontaneous turn. */
  input?: Input;
  /** Steers that the agent could not take, to be run before the turn ends. */
  queue: Input[];
  hasContent: boolean;
  /** A failure that a retry may still take back. */
  failure?: Problem;
  /** The row that shows while the agent compacts at the user's request. */
  compaction?: Call;
  checkpoint?: string;
  rateLimit?: RateLimit;
}

export interface TurnEvents {
  /** The owner has finished its prompt. `next` is a queued one, for which the turn stays open. */
  promptEnded(owner: AgentRun | undefined, next: Input | undefined): void;
}

/** Opens and ends a thread's turns, each exactly once. */
export class Turns {
  readonly usage: UsageMeter = new UsageMeter();
  readonly interactions: Interactions;
  current?: Turn;
  private readonly context: CallContext;
  private readonly events: TurnEvents;
  /** At most one ending is pending at a time. */
  private pending?: { timer: NodeJS.Timeout; expire: () => void; onLine?: () => void };
  private readonly masker = new Masker();
  private wasBlocked = false;
  private unhandledCount = 0;

  constructor(context: CallContext, sink: Sink, events: TurnEvents) {
    this.context = context;
    this.events = events;
    this.interactions = new Interactions(sink, context.outbox);
  }

  /** Takes an input into the open turn, or into a new one. */
  accept(input: Input): Turn {
    this.acknowledge(input);
    const turn = this.current ?? this.open();
    if (!turn.input) this.cancelPending();
    turn.input = input;
    return turn;
  }

  /** The board for something that `run` has said. */
  content(run: AgentRun): Board {
    let turn = this.current;
    if (!turn) {
      turn = this.open();
      turn.owner = run;
      this.endOnSilence(turn);
    }
    turn.hasContent = true;
    if (turn.failure) this.retry();
    return turn.board;
  }

  /** The agent has printed a line. */
  heard(): void {
    this.pending?.onLine?.();
  }

  retry(): void {
    const turn = this.current;
    if (!turn?.failure) return;
    turn.failure = undefined;
    this.cancelPending();
    if (!turn.input) this.endOnSilence(turn);
  }

  /** The first ending wins, also while it waits out its grace. */
  end(run: AgentRun, status: Status, problem?: Problem, graceMs = 0): void {
    const turn = this.current;
    if (turn?.owner !== run) return;
    if (turn.failure) {
      if (status === "failed" && graceMs === 0) this.finish("failed", turn.failure);
    } else if (graceMs > 0) {
      turn.failure = problem;
      this.schedule(graceMs, () => this.finish("failed", problem));
    } else {
      this.finish(status, problem);
    }
  }

  /** For a line that was dropped, and may have been the turn's last. */
  failOnSilence(ms: number, problem: Problem): void {
    if (!this.current?.input || this.pending) return;
    this.schedule(
      ms,
      () => this.finish("failed", problem),
      () => this.cancelPending(),
    );
  }

  /** Acts now as if the agent had stayed silent. */
  expire(): void {
    this.pending?.expire();
  }

  /** From here on neither the agent nor a timer can end the turn, and nothing waits for the user. */
  disown(): void {
    this.cancelPending();
    if (this.current) this.current.owner = this.current.failure = undefined;
    this.interactions.refuseAll();
  }

  finish(status: Status, problem?: Problem): void {
    const turn = this.current;
    if (!turn) return;
    const { owner } = turn;
    const { outbox, scope } = this.context;
    this.disown();
    if (turn.compaction && status !== "interrupted")
      turn.board.finish(turn.compaction, { failed: status === "failed" });
    for (const id of turn.board.clear()) owner?.ignore(id);
    scope.vars = {};
    this.usage.endPrompt();
    const next = status === "completed" ? turn.queue.shift() : undefined;
    if (!next) {
      this.current = undefined;
      this.interactions.abandon();
      for (const input of turn.queue) this.drop(input);
      this.usage.report(outbox);
      this.settleRateLimit(turn, status, problem);
      outbox.add({ kind: "turnEnd", status, problem, checkpoint: turn.checkpoint });
    }
    this.events.promptEnded(owner, next);
  }

  rateLimit(limit: RateLimit): void {
    if (this.current) this.current.rateLimit = limit;
    this.wasBlocked = limit.status === "blocked";
    this.context.outbox.add({ kind: "rateLimit", limit });
  }

  notice(message: string): void {
    this.context.outbox.add({
      kind: "notice",
      problem: toProblem({ message, category: "unknown" }, ""),
    });
  }

  unhandled(line: object): void {
    if (++this.unhandledCount > MAX_UNHANDLED) return;
    const event = this.masker.data(line) as { type?: unknown };
    const json = JSON.stringify(event);
    const type = typeof event.type === "string" && event.type ? shorten(event.type, 100) : "line";
    const shown = json.length > 4096 ? { preview: shorten(json, 4096) } : event;
    this.context.outbox.add({ kind: "unhandled", type, event: shown });
  }

  private open(): Turn {
    this.context.outbox.add({ kind: "turnOpen" });
    this.unhandledCount = 0;
    this.current = { board: new Board(this.context), queue: [], hasContent: false };
    return this.current;
  }

  /** Once, though a prompt may be handed to a second agent process. */
  private acknowledge(input: Input): void {
    if (input.requestId) this.context.outbox.add({ kind: "accepted", requestId: input.requestId });
    input.requestId = undefined;
  }

  private drop(input: Input): void {
    this.acknowledge(input);
    this.notice(
      "A follow-up message did not reach the agent before the turn ended. Send it again.",
    );
  }

  /** A refused turn comes with the quota's state, and a finished one lifts it. */
  private settleRateLimit(turn: Turn, status: Status, problem: Problem | undefined): void {
    if (problem?.category === "rate-limit") {
      if (turn.rateLimit?.status === "blocked") return;
      this.rateLimit({ status: "blocked", reason: shorten(problem.message, 1000) });
    } else if (status === "completed" && this.wasBlocked && !turn.rateLimit) {
      this.rateLimit({ status: "allowed" });
    }
  }

  private endOnSilence(turn: Turn): void {
    let silences = 0;
    const wait = (): void => void this.pending?.timer.refresh();
    const expire = (): void => {
      const isWorking = turn.board.hasOpenCalls && ++silences < SILENCES_WITH_OPEN_CALLS;
      if (isWorking || this.interactions.isWaiting) wait();
      else this.finish("completed");
    };
    this.schedule(SPONTANEOUS_SILENCE_MS, expire, () => {
      silences = 0;
      wait();
    });
  }

  private schedule(ms: number, expire: () => void, onLine?: () => void): void {
    this.cancelPending();
    this.pending = { timer: setTimeout(expire, ms), expire, onLine };
  }

  private cancelPending(): void {
    clearTimeout(this.pending?.timer);
    this.pending = undefined;
  }
}
