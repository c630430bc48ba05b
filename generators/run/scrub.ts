// Takes what is private out of a recording before it is saved.
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import type { TraceRecord } from "../../templates/runtime/transport/trace.js";
import { parseJson } from "../../templates/runtime/values.js";

/** What a recording calls the agent's folder. */
export const WORKSPACE = "/workspace";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIAL|COOKIE|PRIVATE/i;
/** Shorter values, such as "1" or "true", are everywhere in an agent's output by chance. */
const SHORTEST = 8;
const SHORTEST_SECRET = 4;

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export function scrub(records: TraceRecord[], workspace: string): TraceRecord[] {
  const envs = [process.env, ...records.map((record) => ("spawn" in record && record.env) || {})];
  const variables = envs
    .flatMap((env) => Object.entries(env))
    .filter((entry): entry is [string, string] => !!entry[1]);
  const masks = new Map<string, string>();
  const secrets = new Map<string, string>();
  for (const [name, value] of variables) {
    const isSecret =
      SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET && !/^(true|false)$/i.test(value);
    masks.set(`${name}=${value}`, `${name}=[${name}]`);
    masks.set(`"${name}":${JSON.stringify(value)}`, `"${name}":"[${name}]"`);
    if (isSecret || value.length >= SHORTEST)
      masks.set(value, `[${name}]`).set(JSON.stringify(value).slice(1, -1), `[${name}]`);
    if (isSecret && value.length >= 2 * SHORTEST) secrets.set(value, `[${name}]`);
  }
  const folders: [string, string][] = [
    [homedir(), "/home/user"],
    [workspace, WORKSPACE],
    [realpathSync(workspace), WORKSPACE],
  ];
  for (const [path, stand] of folders) if (path.length > 1) masks.set(path, stand);
  const isFolder = (text: string): boolean => folders.some(([path]) => path === text);
  const longestFirst = [...masks.keys()].sort((left, right) => right.length - left.length);
  const pattern = new RegExp(
    longestFirst
      .map((text) => escape(text) + (isFolder(text) ? String.raw`(?![\w-])` : ""))
      .join("|"),
    "g",
  );

  const mask = (text: string): string =>
    [...secrets].reduce(
      (rest, [secret, name]) => withoutPieces(rest, secret, name),
      text.replace(pattern, (found) => masks.get(found) ?? ""),
    );
  /** Only the strings of a JSON line change, so that it stays JSON. */
  const maskLine = (line: string): string =>
    parseJson(line) === undefined
      ? mask(line)
      : line.replace(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g, (whole, quoted: string, colon = "") => {
          const text: string = JSON.parse(quoted);
          const masked = colon && masks.get(text)?.startsWith("[") ? text : mask(text);
          return masked === text ? whole : JSON.stringify(masked) + colon;
        });

  return records.map((record) => {
    if ("spawn" in record) return { spawn: record.spawn.map(mask) };
    if ("in" in record) return { in: maskLine(record.in) };
    if ("out" in record) return { out: maskLine(record.out) };
    return "err" in record ? { err: maskLine(record.err) } : record;
  });
}

/** Streamed text cuts a secret into pieces: one ends a delta, others fill one, the last starts one. */
function withoutPieces(text: string, secret: string, name: string): string {
  if (text.length >= SHORTEST_SECRET + 2 && secret.includes(text)) return name;
  let rest = text;
  for (let length = Math.min(text.length, secret.length); length >= SHORTEST_SECRET + 2; length--) {
    if (rest.endsWith(secret.slice(0, length))) rest = rest.slice(0, -length) + name;
    if (rest.startsWith(secret.slice(-length))) rest = name + rest.slice(length);
  }
  return rest;
}
