// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { isRecord, shorten } from "../../../src/runtime/values.js";
import type { Dictionary, Loose } from "../../../src/runtime/values.js";
import type { Observer } from "../host/client.js";
import { ThreadOrder } from "./thread-order.js";
import { limitMisfit, misfit, resultMisfit } from "./wire-schema.js";

export interface Violation {
  rule: string;
  detail: string;
}

/** Checks every line of a conversation: against the wire schema, and against what came before. */
export class WireCheck implements Observer {
  readonly violations: Violation[] = [];
  private readonly threads = new Map<string, ThreadOrder>();
  private readonly unanswered = new Map<unknown, Dictionary>();
  private readonly bridgeRequestIds = new Set<unknown>();
  /** The id of each thread's pending interaction. */
  private readonly interactions = new Map<string, unknown>();

  sent(message: Dictionary): void {
    const { id, method, params } = message;
    if (method === undefined) {
      for (const [threadId, pending] of this.interactions)
        if (pending === id) this.interactions.delete(threadId);
      return;
    }
    this.unanswered.set(id, message);
    if (params?.clientRequestId) this.thread(params.threadId).inputSent(params.clientRequestId);
  }

  received(line: string, message: Loose): void {
    const problem = isRecord(message)
      ? misfit("bridgeMessage", message)
      : "it is not a JSON object";
    if (problem) this.complain("wire/schema", `${problem}, in ${shorten(line, 400)}`);
    if (!isRecord(message)) return;
    if (message.method === undefined) this.response(message);
    // bb drops a whole message that does not fit, so it has no effect on the order.
    else if (problem) return;
    else if (message.id === undefined) this.notification(message.method, message.params);
    else this.request(message);
  }

  /** For when the conversation is over. Gives every violation. */
  finish(): Violation[] {
    for (const { method } of this.unanswered.values())
      this.complain("rpc/answered-once", `${method} was never answered`);
    this.unanswered.clear();
    for (const thread of this.threads.values()) {
      thread.expectSettled("the end");
      thread.expectInputsEnded("the end");
    }
    return this.violations;
  }

  private readonly complain = (rule: string, detail: string): void =>
    void this.violations.push({ rule, detail });

  private thread(threadId: string): ThreadOrder {
    const thread = this.threads.get(threadId) ?? new ThreadOrder(this.complain);
    this.threads.set(threadId, thread);
    return thread;
  }

  private response({ id, result, error }: Dictionary): void {
    const request = this.unanswered.get(id);
    if (!request)
      return this.complain("rpc/answered-once", `nothing waits for an answer with the id ${id}`);
    this.unanswered.delete(id);
    const { method, params } = request;
    const problem = error ? undefined : resultMisfit(method, result);
    if (problem) this.complain("wire/schema", `the result of ${method}: ${problem}`);
    if (params?.clientRequestId)
      this.thread(params.threadId).inputAnswered(params.clientRequestId, !!error);
    if (method !== "thread/stop" || error) return;
    const thread = this.thread(params.threadId);
    thread.expectSettled("the answer to thread/stop");
    thread.expectInputsEnded("the answer to thread/stop");
    thread.isStopped = true;
  }

  private notification(method: string, params: Dictionary): void {
    if (method === "thread/identity") this.thread(params.threadId).identify();
    if (method === "session/replaced") this.thread(params.threadId).expectSettled(method);
    if (method !== "thread/delta") return;
    const thread = this.thread(params.threadId);
    for (const delta of params.deltas) {
      const problem = limitMisfit(delta);
      if (problem) this.complain("wire/schema", `${problem}, in ${delta.kind}`);
      thread.delta(delta);
      if (!thread.isInTurn) this.interactions.delete(params.threadId);
    }
  }

  private request({ id, method, params }: Dictionary): void {
    if (this.bridgeRequestIds.has(id)) this.complain("request/id-unique", String(id));
    this.bridgeRequestIds.add(id);
    const thread = this.thread(params.threadId);
    const itemId = params.callId ?? params.payload?.subject?.itemId;
    if (!thread.isInTurn || (itemId && !thread.hasItem(itemId))) {
      this.complain("request/needs-open-item", `${method} came before its turn or its row`);
    }
    if (method !== "interaction/request") return;
    if (this.interactions.has(params.threadId))
      this.complain("request/one-interaction", String(id));
    this.interactions.set(params.threadId, id);
  }
}
