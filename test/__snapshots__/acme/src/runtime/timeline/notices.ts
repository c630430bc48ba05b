// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Problem, RateLimit, Status } from "../contract/sink.js";
import { Masker } from "../secrets.js";
import { shorten } from "../values.js";
import type { Outbox } from "./outbox.js";
import { toProblem } from "./problems.js";

const MAX_UNHANDLED = 20;

/** What a thread tells the user besides its rows: warnings, unknown lines and the quota's state. */
export class Notices {
  private readonly outbox: Outbox;
  private readonly onSignIn?: (isSignedIn: boolean) => void;
  private readonly masker = new Masker();
  private quota?: { limit: RateLimit; isOfThisTurn: boolean };
  private unhandledCount = 0;

  constructor(outbox: Outbox, onSignIn?: (isSignedIn: boolean) => void) {
    this.onSignIn = onSignIn;
    this.outbox = outbox;
  }

  warn(message: string): void {
    this.outbox.add({ kind: "notice", problem: toProblem({ category: "unknown" }, message) });
  }

  unhandled(line: object): void {
    if (++this.unhandledCount > MAX_UNHANDLED) return;
    const event = this.masker.data(line) as { type?: unknown };
    const json = JSON.stringify(event);
    const type = typeof event.type === "string" && event.type ? shorten(event.type, 100) : "line";
    const shown = json.length > 4096 ? { preview: shorten(json, 4096) } : event;
    this.outbox.add({ kind: "unhandled", type, event: shown });
  }

  rateLimit(limit: RateLimit): void {
    this.quota = { limit, isOfThisTurn: true };
    this.outbox.add({ kind: "rateLimit", limit });
  }

  turnOpened(): void {
    this.unhandledCount = 0;
    if (this.quota) this.quota.isOfThisTurn = false;
  }

  /** A refused turn comes with the quota's state, and a finished one lifts it. */
  turnEnding(status: Status, problem: Problem | undefined): void {
    if (status === "completed" || problem?.category === "unauthorized")
      this.onSignIn?.(status === "completed");
    const { limit, isOfThisTurn } = this.quota ?? {};
    const isBlocked = limit?.status === "blocked";
    if (problem?.category === "rate-limit" && !(isBlocked && isOfThisTurn))
      this.rateLimit({ status: "blocked", reason: shorten(problem.message, 1000) });
    else if (status === "completed" && isBlocked && !isOfThisTurn)
      this.rateLimit({ status: "allowed" });
  }
}
