import { Refusal } from "../contract/refusal.js";
import type { RefusalKind } from "../contract/refusal.js";
import { masked } from "../secrets.js";
import { isRecord, messageOf, parseJson } from "../values.js";
import type { Dictionary } from "../values.js";
import { toLine } from "./line.js";

export type Method = (params: Dictionary) => unknown;

const ERROR_CODES: Record<RefusalKind, number> = {
  "unknown-method": -32601,
  "invalid-params": -32602,
  failed: -32000,
  "signed-out": -32000,
  "stale-turn": -32001,
  unrestorable: -32002,
  "no-checkpoints": -32003,
  "missing-executable": -32004,
};

const HINTS: Partial<Record<RefusalKind, string>> = {
  "stale-turn": "staleTurn",
  "signed-out": "authRequired",
};

function toError(error: unknown): object {
  const message = masked(messageOf(error)) || "The request failed.";
  const kind = error instanceof Refusal ? error.kind : "failed";
  const hint = HINTS[kind];
  const data = hint && { recovery: { kind: hint, message, retryable: false } };
  return { code: ERROR_CODES[kind], message, data };
}

/** JSON-RPC with bb, one message to a line on stdout. */
export class Rpc {
  private readonly pending = new Map<unknown, (response: Dictionary) => void>();
  private requests = 0;
  private relief?: Promise<void>;

  receive(line: string, methods: Record<string, Method>): void {
    const message = parseJson(line);
    if (!isRecord(message)) return;
    const { id, method, params } = message;
    if (typeof id !== "string" && typeof id !== "number") return;
    if (typeof method !== "string") return this.settle(id, message);
    const answer = async (): Promise<unknown> => {
      const handler = Object.hasOwn(methods, method) ? methods[method] : undefined;
      if (!handler) throw new Refusal("unknown-method", `Unknown method: ${method}`);
      return handler(isRecord(params) ? params : {});
    };
    answer().then(
      (result) => this.write({ jsonrpc: "2.0", id, result: result ?? {} }),
      (error) => this.write({ jsonrpc: "2.0", id, error: toError(error) }),
    );
  }

  notify(method: string, params: object): void {
    this.write({ jsonrpc: "2.0", method, params });
  }

  /** `deltas` is their JSON, with commas between. */
  sendDeltas(threadId: string, deltas: string): void {
    const params = `{"threadId":${JSON.stringify(threadId)},"deltas":[${deltas}]}`;
    process.stdout.write(`{"jsonrpc":"2.0","method":"thread/delta","params":${params}}\n`);
  }

  request(method: string, params: object): { id: string; result: Promise<Dictionary> } {
    const id = `bridge-${++this.requests}`;
    const result = new Promise<Dictionary>((resolve, reject) => {
      this.pending.set(id, (response) => {
        if (isRecord(response.result)) resolve(response.result);
        else reject(new Error(response.error?.message ?? "bb gave no answer."));
      });
    });
    this.write({ jsonrpc: "2.0", id, method, params });
    return { id, result };
  }

  /** A response with no result rejects the request. */
  settle(id: unknown, response: Dictionary = {}): void {
    this.pending.get(id)?.(response);
    this.pending.delete(id);
  }

  congested(): Promise<void> | undefined {
    if (!process.stdout.writableNeedDrain) return undefined;
    this.relief ??= new Promise((resolve) => {
      process.stdout.once("drain", () => {
        this.relief = undefined;
        resolve();
      });
    });
    return this.relief;
  }

  private write(message: object): void {
    const line = toLine(message);
    if (line) process.stdout.write(`${line}\n`);
  }
}
