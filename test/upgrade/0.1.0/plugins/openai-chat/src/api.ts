// Yours to edit. The HTTP side of a Chat Completions endpoint.
import { LineSplitter } from "./runtime/transport/lines.js";
import type { Environment } from "./runtime/transport/transport.js";
import { parseJson, shorten } from "./runtime/values.js";
import type { Dictionary } from "./runtime/values.js";

export function request(env: Environment, path: string, init: RequestInit): Promise<Response> {
  const base = (env.OPENAI_BASE_URL ?? "https://api.openai.com/v1").replace(/\/$/, "");
  const key = env.OPENAI_API_KEY;
  const headers = {
    "content-type": "application/json",
    ...(key && { authorization: `Bearer ${key}` }),
  };
  return fetch(base + path, { ...init, headers });
}

export async function errorOf(response: Response): Promise<Dictionary> {
  const text = await response.text();
  const message = shorten(text, 500) || response.statusText;
  return { message, ...parseJson(text)?.error, status: response.status };
}

/** The `data:` of each server-sent event. */
export async function* dataOf(response: Response): AsyncGenerator<string> {
  const lines: string[] = [];
  const splitter = new LineSplitter(
    (line) => lines.push(line),
    () => {},
  );
  const data = (): string[] =>
    lines.splice(0).flatMap((line) => (line.startsWith("data:") ? line.slice(5).trim() : []));
  for await (const bytes of response.body ?? []) {
    splitter.push(Buffer.from(bytes));
    yield* data();
  }
  splitter.end();
  yield* data();
}
