// The HTTP side of a Chat Completions endpoint.
import { createParser } from "eventsource-parser";
import { isRecord, parseJson, shorten, toList, toNumber } from "../runtime/index.js";
import type { Dictionary, Environment, Loose } from "../runtime/index.js";

const MAX_EVENT_LENGTH = 64 * 1024 * 1024;

/** A request that the service refused or broke off. */
export class ServiceError extends Error {
  readonly status?: number;
  readonly code?: unknown;
  /** How long the service asks to be left alone. */
  readonly waitMs?: number;

  /** `body` is an error in any of the shapes that services give one. */
  constructor(body: Loose, status?: number, waitMs?: number) {
    const [first] = toList(body);
    const error = first?.error ?? first;
    const message = isRecord(error) ? (error.message ?? error.detail ?? error) : error;
    super(shorten(typeof message === "string" ? message : JSON.stringify(message ?? ""), 2000));
    this.code = error?.code ?? error?.type;
    this.status = status ?? toNumber(/^[45]\d\d$/.exec(String(this.code))?.[0]);
    this.waitMs = waitMs;
  }
}

/** A failure of the connection itself, with the cause that `fetch` hides. */
function broken(what: string, error: Loose): ServiceError {
  return new ServiceError(
    `${what}: ${error?.cause?.message || error?.cause?.code || error?.message}`,
  );
}

function waitOf(headers: Headers): number | undefined {
  const given = headers.get("retry-after") ?? "";
  const seconds = toNumber(given);
  const ms = seconds === undefined ? Date.parse(given) - Date.now() : seconds * 1000;
  return toNumber(headers.get("retry-after-ms")) ?? toNumber(Math.max(ms, 0));
}

async function request(env: Environment, path: string, init: RequestInit): Promise<Response> {
  const base = (env.OPENAI_BASE_URL || "https://api.openai.com/v1").replace(/\/$/, "");
  const key = env.OPENAI_API_KEY?.trim();
  const headers = {
    "content-type": "application/json",
    ...(key && { authorization: `Bearer ${key}` }),
  };
  const response = await fetch(base + path, { ...init, headers }).catch((error) => {
    throw broken("The connection failed", error);
  });
  if (response.ok) return response;
  const text = await response.text().catch(() => "");
  throw new ServiceError(
    parseJson(text) ?? (text || response.statusText),
    response.status,
    waitOf(response.headers),
  );
}

export async function modelIds(env: Environment): Promise<string[]> {
  const response = await request(env, "/models", { signal: AbortSignal.timeout(10_000) });
  const body: Loose = await response.json();
  return toList(body.data ?? body)
    .map(({ id }) => String(id))
    .sort();
}

/** The chunks of one answer. A service that does not stream gives one. */
export async function* chunksOf(
  env: Environment,
  body: object,
  signal: AbortSignal,
): AsyncGenerator<Dictionary> {
  const response = await request(env, "/chat/completions", {
    method: "POST",
    body: JSON.stringify(body),
    signal,
  });
  let isFinished = false;
  for await (const data of dataOf(response)) {
    if (data.trim() === "[DONE]") return;
    const chunk = parseJson(data);
    if (chunk?.error) throw new ServiceError(chunk);
    isFinished ||= Boolean(chunk?.choices?.[0]?.finish_reason);
    if (isRecord(chunk)) yield chunk;
  }
  if (!isFinished) throw new ServiceError("The stream ended before the model had finished.");
}

async function* dataOf(response: Response): AsyncGenerator<string> {
  const events: string[] = [];
  const parser = createParser({
    onEvent: ({ data }) => events.push(data),
    maxBufferSize: MAX_EVENT_LENGTH,
  });
  try {
    if (response.headers.get("content-type")?.includes("application/json"))
      return yield await response.text();
    for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      parser.feed(text);
      yield* events.splice(0);
    }
    // Some services leave out the blank line after their last event.
    parser.feed("\n\n");
    yield* events;
  } catch (error) {
    throw broken("The stream disconnected", error);
  }
}
