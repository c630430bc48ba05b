import type { Approval, Questionnaire, Report, Sink, ToolAnswer } from "../contract/sink.js";
import type { Dictionary } from "../values.js";
import { errorDelta, toDelta } from "./deltas.js";
import type { Delta } from "./deltas.js";
import { SAFE_LENGTH, toLine } from "./line.js";
import {
  approvalPayload,
  MAX_QUESTIONS,
  questionPayload,
  readAnswers,
  readToolAnswer,
} from "./requests.js";
import { toRowDelta } from "./row-deltas.js";
import type { Rpc } from "./rpc.js";

/** One thread's side of bb's wire. */
export class WireSink implements Sink {
  private readonly rpc: Rpc;
  private readonly providerId: string;
  private readonly threadId: string;
  private providerThreadId = "";
  private isInTurn = false;
  /** The JSON of those that wait to be sent. */
  private deltas = "";
  /** The method of each request that bb has not answered, by id. */
  private readonly requests = new Map<string, string>();

  constructor(rpc: Rpc, providerId: string, threadId: string) {
    this.rpc = rpc;
    this.providerId = providerId;
    this.threadId = threadId;
  }

  report(reports: Report[]): void {
    for (const report of reports) {
      if ("place" in report) {
        const json = toRowDelta(report);
        if (json.length < SAFE_LENGTH) this.append(json);
        else this.add(JSON.parse(json));
      } else if (report.kind === "session") {
        this.providerThreadId = report.handle;
        this.notify("thread/identity", {
          providerThreadId: report.handle,
          sessionRestorable: report.restorable,
        });
        this.add({ kind: "session.reset" });
      } else if (report.kind === "replaced") {
        const { reason, contextLost } = report;
        this.notify("session/replaced", {
          providerThreadId: this.providerThreadId,
          reason,
          contextLost,
        });
      } else if (report.kind === "turnEnd") {
        this.endTurn(report);
      } else {
        this.isInTurn ||= report.kind === "turnOpen";
        this.add(toDelta(report, this.providerId, this.isInTurn));
      }
    }
    this.flush();
  }

  async approve(approval: Approval): Promise<boolean | "session"> {
    const { decision } = await this.request("interaction/request", {
      payload: approvalPayload(approval),
    });
    return decision === "allow_for_session" ? "session" : decision === "allow_once";
  }

  async ask({ questions }: Questionnaire): Promise<Record<string, string[]> | undefined> {
    const answers: [string, string[]][] = [];
    for (let start = 0; start < questions.length; start += MAX_QUESTIONS) {
      const page = questions.slice(start, start + MAX_QUESTIONS);
      const result = await this.request("interaction/request", { payload: questionPayload(page) });
      if (result.kind !== "user_answer" || !this.isInTurn) return undefined;
      answers.push(...readAnswers(page, result));
    }
    return Object.fromEntries(answers);
  }

  async callTool({ id, name, args }: Parameters<Sink["callTool"]>[0]): Promise<ToolAnswer> {
    const params = { callId: id, tool: name, arguments: args ?? {} };
    return readToolAnswer(await this.request("item/tool/call", params));
  }

  abandonRequests(): void {
    for (const [requestId, method] of this.requests) {
      if (method === "item/tool/call") this.rpc.notify("notifications/cancelled", { requestId });
      this.rpc.settle(requestId);
    }
    this.requests.clear();
  }

  congested(): Promise<void> | undefined {
    return this.rpc.congested();
  }

  /** bb drops a whole batch for one bad delta, so the boundary travels alone. */
  private endTurn(report: Extract<Report, { kind: "turnEnd" }>): void {
    const { problem } = report;
    if (problem) this.add(errorDelta(problem, false));
    if (problem?.category === "unauthorized") {
      this.notify("provider/recovery", {
        kind: "authRequired",
        message: problem.message,
        retryable: false,
      });
    }
    this.flush();
    this.add(toDelta(report, this.providerId, true));
    this.flush();
    this.isInTurn = false;
  }

  private async request(method: string, params: object): Promise<Dictionary> {
    const { threadId, providerThreadId } = this;
    const route = { threadId, providerThreadId, turnId: null, providerNativeIds: true };
    const { id, result } = this.rpc.request(method, { ...route, ...params });
    this.requests.set(id, method);
    try {
      return await result;
    } finally {
      this.requests.delete(id);
    }
  }

  private notify(method: string, params: object): void {
    this.flush();
    this.rpc.notify(method, { threadId: this.threadId, ...params });
  }

  private add(delta: Delta): void {
    const json = toLine(delta);
    if (json) this.append(json);
  }

  /** In as few lines as bb's limit allows. */
  private append(json: string): void {
    if (this.deltas.length + json.length > SAFE_LENGTH) this.flush();
    this.deltas += this.deltas === "" ? json : `,${json}`;
  }

  private flush(): void {
    const { threadId, deltas } = this;
    if (deltas === "") return;
    this.deltas = "";
    this.rpc.sendDeltas(threadId, deltas);
  }
}
