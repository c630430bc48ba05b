// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// The engine's reports as deltas of bb's grammar 3.
import type { Problem, RateLimit, Report, Tokens } from "../contract/sink.js";
import { toTokenUsage } from "../timeline/usage.js";
import type { RowReport } from "./row-deltas.js";

export type Delta = { kind: string } & Record<string, unknown>;
export type TimelineReport = Exclude<Report, { kind: "session" | "replaced" } | RowReport>;

export function toDelta(report: TimelineReport, providerId: string, isInTurn: boolean): Delta {
  switch (report.kind) {
    case "accepted":
      return { kind: "input.accepted", clientRequestId: report.requestId };
    case "turnOpen":
      return { kind: "turn.open" };
    case "turnEnd": {
      const { status, problem, checkpoint } = report;
      const error = problem && {
        message: [problem.message, problem.detail].filter(Boolean).join("\n"),
      };
      return { kind: "turn.boundary", status, error, providerCheckpointId: checkpoint };
    }
    case "childOpen":
      return { kind: "turn.open", providerTurnId: report.childTurn, parentRef: report.parent };
    case "childEnd":
      return { kind: "turn.boundary", providerTurnId: report.childTurn, status: report.status };
    case "usage": {
      const { last, total, contextSize = null } = report;
      return {
        kind: "usage",
        last: withCache(last),
        total: withCache(total),
        modelContextWindow: contextSize,
      };
    }
    case "context":
      return {
        kind: "contextWindow",
        used: report.used ?? null,
        cost: report.cost,
        size: report.size,
        estimated: true,
        attach: "currentOrLast",
      };
    case "rateLimit":
      return { kind: "provider.rateLimits", rateLimits: toRateLimits(report.limit, providerId) };
    case "retry":
      return errorDelta(report.problem, true);
    case "notice": {
      const { message, detail, category: given } = report.problem;
      const category = given === "compaction-skipped" ? given : undefined;
      return {
        kind: "provider.warning",
        category,
        summary: message,
        details: detail,
        vouchedTurn: isInTurn,
      };
    }
    case "state":
      return { kind: "extension.state", extensionKind: report.extension, payload: report.payload };
    case "title":
      return { kind: "thread.name", name: report.title, source: "agent" };
    case "compacted":
      return { kind: "context.compacted" };
    case "unhandled": {
      const raw = { jsonrpc: "2.0", method: report.type, params: report.event };
      return { kind: "unhandled", raw, rawType: report.type, vouchedTurn: isInTurn };
    }
  }
}

export function errorDelta(
  { message, detail, category, code, status }: Problem,
  willRetry: boolean,
): Delta {
  // That one is a kind of warning, and bb would drop an error that had it.
  const known = category === "compaction-skipped" ? "unknown" : category;
  const errorInfo = { category: known, providerCode: code ?? null, httpStatusCode: status ?? null };
  return { kind: "provider.error", message, detail, willRetry, errorInfo };
}

/** Older bb ignores these two, and the cost. */
function withCache(tokens: Tokens): object {
  const { cached: cacheReadInputTokens, cacheWrite: cacheWriteInputTokens } = tokens;
  return { ...toTokenUsage(tokens), cacheReadInputTokens, cacheWriteInputTokens };
}

function toRateLimits({ status, resetsAt, reason }: RateLimit, providerId: string): object {
  const window = { providerKey: null, label: null, status, resetsAtMs: resetsAt };
  return {
    providerId,
    status,
    // bb retries a turn only for this kind, and only once it knows when.
    kind: resetsAt === undefined ? "unknown" : "subscription-window",
    windows: resetsAt === undefined ? [] : [window],
    reachedReason: reason ?? null,
    overageStatus: null,
    overageReason: null,
  };
}
