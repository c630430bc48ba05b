// The engine's reports in the shapes that the `defineBridge` guide shows, and in no others.
import type { BridgeContext, Delta, ItemKey } from "@get-bb/plugin-sdk/bridge";
import type {
  Approval,
  Outcome,
  Place,
  Problem,
  Report,
  Row,
  Sink,
  ToolAnswer,
} from "../contract/sink.js";
import { toTokenUsage } from "../timeline/usage.js";
import { MAX_FIELD_LENGTH } from "../values.js";

/** bb retries a refused turn only if it knows when. This is the wait when the agent does not say. */
const USUAL_WAIT_MS = 60_000;

const keyOf = ({ id }: Place, channel: "message" | null = null): ItemKey => ({
  providerItemId: id,
  channel,
  parentRef: null,
});

export class ContextSink implements Sink {
  private readonly ctx: BridgeContext;
  private readonly threadId: string;
  private providerThreadId = "";
  private turnKey: string | null = null;
  private turns = 0;
  private deltas: Delta[] = [];
  /** The text of each open message: a close must carry the whole payload again. */
  private readonly messages = new Map<Place, string>();

  constructor(ctx: BridgeContext, threadId: string) {
    this.ctx = ctx;
    this.threadId = threadId;
  }

  report(reports: Report[]): void {
    for (const report of reports) {
      if (this.express(report)) continue;
      this.flush();
      const row = "row" in report ? { ...report.row, argsJson: undefined } : undefined;
      this.ctx.raw(this.threadId, "unknown", JSON.stringify({ ...report, row }));
    }
    this.flush();
  }

  async approve({ place, row: { item }, reason }: Approval): Promise<boolean> {
    // The guide shows no other subject, and what cannot be shown cannot be allowed.
    if (item.type !== "command") return false;
    const { threadId, providerThreadId, turnKey } = this;
    const { command, cwd } = item;
    const actions = [{ type: "unknown" as const, command }];
    const answer = await this.ctx.requestInteraction({
      threadId,
      providerThreadId,
      turnKey,
      requestKey: place.id,
      request: {
        kind: "approval",
        reason: reason ?? null,
        decisions: ["allow_once", "deny"],
        subject: {
          kind: "command",
          itemKey: keyOf(place),
          command,
          cwd,
          actions,
          sessionGrant: null,
        },
      },
    });
    return answer.kind === "approval" && answer.decision === "allow_once";
  }

  async ask(): Promise<undefined> {
    return undefined;
  }

  async callTool(): Promise<ToolAnswer> {
    return { failed: true, text: "bb's tools are not available on this target.", imageUrls: [] };
  }

  // The SDK ends its own requests, and owns the pipe.
  abandonRequests(): void {}

  congested(): undefined {
    return undefined;
  }

  /** False for a report that the guide has no shape for. */
  private express(report: Report): boolean {
    switch (report.kind) {
      case "session": {
        const params = { providerThreadId: report.handle, sessionRestorable: report.restorable };
        this.providerThreadId = report.handle;
        this.ctx.emitForSession(this.threadId, { method: "thread/identity", params });
        return this.add({ kind: "session.reset" });
      }
      case "accepted":
        return this.add({
          kind: "input.accepted",
          clientRequestId: report.requestId,
          turnKey: this.openKey(),
        });
      case "turnOpen":
        return this.add({ kind: "turn.open", turnKey: this.openKey(), parentRef: null });
      case "turnEnd":
        this.add(this.ending(report));
        this.turnKey = null;
        return true;
      case "textOpen":
      case "text":
      case "textClose":
        return (
          report.channel === "message" && !report.place.parent && this.add(this.message(report))
        );
      case "open":
        return this.command(report.place, report.row);
      case "close":
        return this.command(report.place, report.row, report.outcome);
      case "output":
        return this.add({
          kind: "output.delta",
          key: keyOf(report.place),
          text: report.text,
          turnKey: this.turnKey,
        });
      case "usage":
        return this.add({
          kind: "usage",
          last: toTokenUsage(report.last),
          total: null,
          contextWindow: null,
          ...this.scope(),
        });
      case "rateLimit": {
        const { status, resetsAt = Date.now() + USUAL_WAIT_MS, reason = null } = report.limit;
        if (status !== "blocked") return false;
        const unknown = {
          kind: "unknown" as const,
          windows: [],
          overageStatus: null,
          overageReason: null,
        };
        return this.add({
          kind: "provider.rateLimits",
          rateLimits: { ...unknown, status, resetsAt, reachedReason: reason },
        });
      }
      case "notice":
      case "retry":
        return this.add(this.error(report.problem, { willRetry: report.kind === "retry" }));
      case "replaced":
        return (
          report.contextLost &&
          this.add(this.error({ message: report.reason, category: "unknown" }, {}))
        );
      default:
        return false;
    }
  }

  /** One ending for each turn: a boundary, a settling error, or the end of the session. */
  private ending({ status, problem }: Extract<Report, { kind: "turnEnd" }>): Delta {
    if (problem) return this.error(problem, { settlesTurn: true });
    if (status !== "completed") return { kind: "session.ended" };
    const { turnKey } = this;
    return {
      kind: "turn.boundary",
      status,
      error: null,
      checkpointId: null,
      claimIfIdle: false,
      turnKey,
    };
  }

  private message(report: Extract<Report, { kind: "textOpen" | "text" | "textClose" }>): Delta {
    const { place } = report;
    const key = keyOf(place, "message");
    const streamed = this.messages.get(place) ?? "";
    if (report.kind === "text") {
      if (streamed.length < MAX_FIELD_LENGTH) this.messages.set(place, streamed + report.text);
      return {
        kind: "text.delta",
        key,
        channel: "message",
        text: report.text,
        part: null,
        turnKey: this.turnKey,
      };
    }
    const row = { key, presentation: { label: "Replying", icon: "message" }, ...this.scope() };
    if (report.kind === "textOpen") {
      const payload = { role: "assistant", text: null, status: "pending" } as const;
      return { kind: "item.open", ...row, item: { kind: "message", payload } };
    }
    this.messages.delete(place);
    const payload = {
      role: "assistant",
      text: report.text ?? streamed,
      status: "completed",
    } as const;
    return {
      kind: "item.close",
      ...row,
      item: { kind: "message", payload },
      status: "completed",
      approval: null,
    };
  }

  private command(place: Place, { item, presentation }: Row, outcome?: Outcome): boolean {
    if (item.type !== "command") return false;
    const { command, cwd } = item;
    const fixed = { command, cwd, intent: "terminal", durationMs: null, approval: null } as const;
    const row = { key: keyOf(place), ...this.scope() };
    const look = { icon: "terminal", title: presentation.title };
    if (!outcome) {
      const payload = { ...fixed, output: null, exitCode: null, status: "pending" } as const;
      const opened = { ...look, label: presentation.label.pending };
      return this.add({
        kind: "item.open",
        ...row,
        item: { kind: "command", payload },
        presentation: opened,
      });
    }
    const status = outcome.status === "completed" ? "completed" : "failed";
    const payload = {
      ...fixed,
      output: outcome.text ?? null,
      exitCode: outcome.exitCode ?? null,
      status,
    } as const;
    return this.add({
      kind: "item.close",
      ...row,
      item: { kind: "command", payload },
      status,
      approval: outcome.denied ? "denied" : null,
      presentation: outcome.denied
        ? { ...look, label: "Command denied", tint: "warning" }
        : { ...look, label: presentation.label.completed },
    });
  }

  private error(problem: Problem, { willRetry = false, settlesTurn = false }): Delta {
    return {
      kind: "provider.error",
      message: problem.message,
      detail: problem.detail ?? null,
      category: problem.category === "rate-limit" ? "rate_limit" : "unknown",
      providerCode: problem.code ?? null,
      httpStatus: problem.status ?? null,
      willRetry,
      settlesTurn,
      ...this.scope(),
    };
  }

  private openKey(): string {
    this.turnKey ??= `${this.providerThreadId}-${Date.now().toString(36)}-${++this.turns}`;
    return this.turnKey;
  }

  private scope(): { scope: "turn"; turnKey: string } | { scope: "thread" } {
    return this.turnKey === null ? { scope: "thread" } : { scope: "turn", turnKey: this.turnKey };
  }

  private add(delta: Delta): true {
    this.deltas.push(delta);
    return true;
  }

  private flush(): void {
    const { deltas } = this;
    if (deltas.length === 0) return;
    this.deltas = [];
    this.ctx.sendThreadDeltas(this.threadId, deltas);
  }
}
