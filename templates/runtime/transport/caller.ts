// The asking side of JSON-RPC. The HTTP transport takes and gives the same messages.
import { isPresent, isRecord, toLabel, toText } from "../values.js";
import type { Dictionary, Loose } from "../values.js";

/** What rows with `on: answer` read. */
export interface Answer {
  request: string;
  params: Loose;
  result: Loose;
}

/** What rows with `on: error` read. */
export interface ErrorAnswer extends Omit<Answer, "result"> {
  code?: number | string;
  /** With the reason from `data`, as the message alone is often "Internal error". */
  message: string;
  data?: Loose;
  /** The HTTP status that the code or the message shows. */
  status?: number;
}

export type OnAnswer = (answer: Answer | ErrorAnswer) => void;

/** A step of the spec as it is sent. `path` fills the {names} in its request. */
function toMessage(step: Loose, id?: unknown): unknown {
  const { request, notify, params, path } = isRecord(step) ? step : ({} as Dictionary);
  if (!isPresent(request ?? notify)) return step;
  const method = String(request ?? notify).replace(/\{(\w+)\}/g, (_, name) => {
    const value = toLabel(path?.[name]);
    if (value === undefined || /^\.+$/.test(value))
      throw new Error(`The request ${request} has no value for {${name}}.`);
    return encodeURIComponent(value);
  });
  return { jsonrpc: "2.0", id, method, params };
}

export function methodNotFound(id: unknown, method: unknown): object {
  return { jsonrpc: "2.0", id, error: { code: -32601, message: `Method not found: ${method}` } };
}

export class Caller {
  private readonly write: (message: unknown) => void;
  private readonly waiting = new Map<string, (message: Dictionary) => void>();
  private count = 0;

  constructor(write: (message: unknown) => void) {
    this.write = write;
  }

  /** Gives the id, if the step is a request. */
  send(step: Loose, onAnswer: OnAnswer): number | undefined {
    const { request, params } = isRecord(step) ? step : ({} as Dictionary);
    const id = isPresent(request) ? ++this.count : undefined;
    const message = toMessage(step, id);
    if (id !== undefined)
      this.waiting.set(String(id), ({ result, error }) =>
        onAnswer(
          isPresent(error) ? { request, params, ...readError(error) } : { request, params, result },
        ),
      );
    this.write(message);
    return id;
  }

  /** True if it answers a request. Each side numbers its own, so one with a method never does. */
  settle(message: Dictionary): boolean {
    const settle = message.method === undefined && this.waiting.get(String(message.id));
    if (!settle) return false;
    this.waiting.delete(String(message.id));
    settle(message);
    return true;
  }
}

function readError(error: Loose): Omit<ErrorAnswer, "request" | "params"> {
  const { code, data } = error;
  const said = toText(error.message ?? (isRecord(error) ? undefined : error)) ?? "";
  // Bare data is shown only where the message, a few words, gives no reason itself.
  const bare =
    isRecord(data) && (said.length > 24 || Object.keys(data).length === 0) ? undefined : data;
  const reason = toLabel(
    data?.details ?? data?.message ?? (data?.error ?? data?.data)?.message ?? bare,
    2000,
  );
  const message =
    !reason || said.includes(reason) ? said : [said, reason].filter(Boolean).join(": ");
  const status = [code, reason, said]
    .map((text) => /^[45]\d\d\b/.exec(String(text))?.[0])
    .find(Boolean);
  return { code, data, message, status: status ? Number(status) : undefined };
}
