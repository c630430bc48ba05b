// Reads a generated bridge's deltas back into reports, so that one timeline serves both.
import type { Problem, Report, Tokens } from "../../runtime/contract/sink.js";
import type { Dictionary } from "../../runtime/values.js";
import { Timeline } from "./timeline.js";

const toTokens = (usage: Dictionary): Tokens => ({
  input: usage.inputTokens,
  cached: usage.cachedInputTokens,
  cacheWrite: usage.cacheWriteInputTokens,
  output: usage.outputTokens,
  reasoning: usage.reasoningOutputTokens,
});

export class WireReader {
  /** A turn's error comes just before its boundary. */
  private failure?: Problem;

  read(method: string, params: Dictionary): Report[] {
    if (method === "session/replaced")
      return [{ kind: "replaced", reason: params.reason, contextLost: params.contextLost }];
    return method === "thread/delta"
      ? params.deltas.flatMap((delta: Dictionary) => this.toReport(delta) ?? [])
      : [];
  }

  private toReport(delta: Dictionary): Report | undefined {
    const { key, item, presentation, text } = delta;
    const place = { id: key?.providerItemId, parent: key?.parentRef };
    const channel = (delta.channel ?? item?.type) === "agentMessage" ? "message" : "reasoning";
    switch (delta.kind) {
      case "item.open":
        if (item.type === "agentMessage" || item.type === "reasoning")
          return { kind: "textOpen", place, channel };
        return { kind: "open", place, row: { item, presentation } };
      case "item.textDelta":
        return { kind: "text", place, channel, text };
      case "item.textClose":
        return { kind: "textClose", place, channel, text };
      case "item.outputDelta":
        return { kind: "output", place, text };
      case "command.outputSnapshot":
        return { kind: "snapshot", place, text };
      case "item.close": {
        const result =
          delta.aggregatedOutput ?? delta.resultText ?? item.result ?? item.error ?? item.summary;
        const outcome = {
          status: delta.status,
          denied: delta.approvalStatus === "denied",
          exitCode: delta.exitCode,
          text: result,
        };
        return { kind: "close", place, row: { item, presentation }, outcome };
      }
      case "usage":
        return { kind: "usage", last: toTokens(delta.last), total: toTokens(delta.total) };
      case "contextWindow":
        return {
          kind: "context",
          used: delta.used ?? undefined,
          size: delta.size,
          cost: delta.cost,
        };
      case "provider.rateLimits":
        return { kind: "rateLimit", limit: { status: delta.rateLimits.status } };
      case "provider.warning":
        return { kind: "notice", problem: { message: delta.summary, category: "unknown" } };
      case "provider.error": {
        const { category, httpStatusCode } = delta.errorInfo;
        const problem = {
          message: delta.message,
          detail: delta.detail,
          category,
          status: httpStatusCode ?? undefined,
        };
        if (delta.willRetry) return { kind: "retry", problem };
        return void (this.failure = problem);
      }
      case "turn.boundary": {
        const problem = delta.status === "failed" ? this.failure : undefined;
        return delta.providerTurnId
          ? undefined
          : {
              kind: "turnEnd",
              status: delta.status,
              problem,
              checkpoint: delta.providerCheckpointId,
            };
      }
      case "extension.state":
        return { kind: "state", extension: delta.extensionKind, payload: delta.payload };
      case "thread.name":
        return { kind: "title", title: delta.name };
      case "context.compacted":
        return { kind: "compacted" };
      case "unhandled":
        return { kind: "unhandled", type: delta.rawType, event: delta.raw.params };
      default:
        return undefined;
    }
  }
}

/** The timeline of one thread, from all that a bridge has sent. */
export function timelineOf(messages: Dictionary[], threadId: string): Timeline {
  const [timeline, reader] = [new Timeline(), new WireReader()];
  for (const { method, params } of messages) {
    if (params?.threadId === threadId)
      for (const report of reader.read(method, params)) timeline.add(report);
  }
  return timeline;
}
