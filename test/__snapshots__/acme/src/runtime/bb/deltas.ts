// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// The engine's reports as deltas of bb's grammar 3.
import type {
  Outcome,
  Place,
  Presentation,
  Problem,
  RateLimit,
  Report,
  Row,
} from "../contract/sink.js";
import { toTokenUsage } from "../timeline/usage.js";

export type Delta = { kind: string } & Record<string, unknown>;
export type TimelineReport = Exclude<Report, { kind: "session" | "replaced" }>;

const TEXT = {
  message: {
    channel: "agentMessage",
    item: { type: "agentMessage", text: "" },
    presentation: {
      label: { pending: "Replying", completed: "Replied" },
      icon: { glyph: "MessageSquare" },
    },
  },
  reasoning: {
    channel: "reasoningText",
    item: { type: "reasoning", summary: [], content: [] },
    presentation: {
      label: { pending: "Thinking", completed: "Thought" },
      icon: { glyph: "Brain" },
    },
  },
} satisfies Record<string, { channel: string; item: object; presentation: Presentation }>;

function at(kind: string, { id, parent, childTurn }: Place, fields: object): Delta {
  const key = { providerItemId: id, parentRef: parent };
  return Object.assign({ kind, key, providerTurnId: childTurn }, fields);
}

export function toDelta(report: TimelineReport, providerId: string, isInTurn: boolean): Delta {
  switch (report.kind) {
    case "text":
      return at("item.textDelta", report.place, {
        channel: TEXT[report.channel].channel,
        text: report.text,
      });
    case "textOpen": {
      const { item, presentation } = TEXT[report.channel];
      return at("item.open", report.place, { item, presentation });
    }
    case "textClose":
      return at("item.textClose", report.place, {
        channel: TEXT[report.channel].channel,
        text: report.text,
      });
    case "open":
      return at("item.open", report.place, report.row);
    case "output":
      return at("item.outputDelta", report.place, { channel: "command", text: report.text });
    case "snapshot":
      return at("command.outputSnapshot", report.place, {
        text: report.text,
        providerTurnId: undefined,
      });
    case "close":
      return at("item.close", report.place, closing(report.row, report.outcome));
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
        last: toTokenUsage(last),
        total: toTokenUsage(total),
        modelContextWindow: contextSize,
      };
    }
    case "context":
      return {
        kind: "contextWindow",
        used: report.used,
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

/** bb does not merge a close with its open, so the whole item goes out again. */
function closing({ item, presentation }: Row, outcome: Outcome): object {
  const { status, denied, text, exitCode } = outcome;
  const close: Record<string, unknown> = { item, status, presentation };
  if (denied) close.approvalStatus = "denied";
  if (item.type === "command") Object.assign(close, { exitCode, aggregatedOutput: text });
  else if (item.type === "tool")
    close.item = { ...item, [status === "failed" ? "error" : "result"]: text };
  else if (item.type === "delegation") close.item = { ...item, summary: text };
  else close.resultText = text;
  return close;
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
