// Takes what is private out of a recording before it is saved.
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { Masker, secretsIn } from "../../templates/runtime/secrets.js";
import type { Piece, Secrets } from "../../templates/runtime/secrets.js";
import type { TraceRecord } from "../../templates/runtime/trace.js";
import { isRecord, parseJson } from "../../templates/runtime/values.js";
import { withoutScratch } from "../../templates/testing/transcripts/sent.js";

/** What a recording calls the agent's folder. */
export const WORKSPACE = "/workspace";

/** Shorter values, such as "1" or "true", are everywhere in an agent's output by chance. */
const SHORTEST = 8;

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The prefixes that issuers give their keys, and JSON web tokens. */
export const LOOKS_SECRET: RegExp =
  /\b(?:(?:[sprg]k|gh[pousr]|github_pat|glpat|xox[abp]|hf|npm|xai|gsk)[-_]|AIza|AKIA|eyJ)(?=[\w.-]*\d)[\w.-]{14,}/g;

/** Fields whose words are bb's or the transcript's own, which a replay needs as they are. */
const OWN_WORDS =
  /^(bb|type|kind|origin|permissionMode|promptMode|reasoningLevel|serviceTier|signal|killedBy)$/;

export interface Private {
  /** By name. */
  settings?: object;
  /** What each other folder is to be called. */
  folders?: Record<string, string>;
}

/** Masks the variables of this process and of each launch, settings, keys and the user's folders. */
export function scrub(
  records: TraceRecord[],
  workspace: string,
  { settings = {}, folders: others }: Private = {},
): TraceRecord[] {
  const launches = records.map((record) => ("spawn" in record && record.env) || {});
  const variables = [process.env, ...launches, settings]
    .flatMap((env) => Object.entries(env))
    .filter((entry): entry is [string, string] => typeof entry[1] === "string" && entry[1] !== "");
  const masks = new Map<string, string>();
  for (const [name, value] of variables) {
    masks.set(`${name}=${value}`, `${name}=[${name}]`);
    masks.set(`"${name}":${JSON.stringify(value)}`, `"${name}":"[${name}]"`);
    if (value.length >= SHORTEST)
      masks.set(value, `[${name}]`).set(JSON.stringify(value).slice(1, -1), `[${name}]`);
  }
  const folders: [string, string][] = [
    [homedir(), "/home/user"],
    ...Object.entries(others ?? {}),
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

  // A field's name may be a variable's value by chance.
  const mask = (text: string, isName: boolean): string =>
    isName && masks.get(text)?.startsWith("[")
      ? text
      : withoutScratch(text).replace(pattern, (found) => masks.get(found) ?? "");
  const keys = records.flatMap((record) => JSON.stringify(record).match(LOOKS_SECRET) ?? []);
  const secrets = new Map([...keys.map((key) => [key, "KEY"] as const), ...secretsIn(variables)]);
  return withoutSecrets(records, secrets, mask);
}

type Part = string | { piece: Piece; written?: string };

/** Reads every record before it writes one, as a later piece shows what an earlier one began. */
export function withoutSecrets(
  records: TraceRecord[],
  secrets: Secrets,
  mask: (text: string, isName: boolean) => string = (text) => text,
): TraceRecord[] {
  const masker = new Masker(secrets);
  /** Only the strings of a JSON line change, so that it stays JSON. */
  const read = (line: string): Part[] => {
    if (parseJson(line) === undefined) return [{ piece: masker.read(mask(line, false)) }];
    let field = "";
    return line.split(/("[^"\\]*(?:\\.[^"\\]*)*")/).map((written, at, parts) => {
      if (at % 2 === 0) return written;
      const text: string = JSON.parse(written);
      const isName = /^\s*:/.test(parts[at + 1] ?? "");
      if (isName) field = text;
      return { piece: masker.read(mask(text, isName), isName ? "" : field), written };
    });
  };
  const write = (part: Part): string => {
    if (typeof part === "string") return part;
    const text = part.piece.toJSON();
    if (part.written === undefined) return text;
    return text === JSON.parse(part.written) ? part.written : JSON.stringify(text);
  };
  /** JSON.stringify finishes each text. */
  const later = (value: unknown, field: string): unknown => {
    if (Array.isArray(value)) return value.map((element) => later(element, field));
    if (isRecord(value))
      return Object.fromEntries(
        Object.entries(value).map(([key, inner]) => [key, later(inner, key)]),
      );
    if (typeof value !== "string" || OWN_WORDS.test(field)) return value;
    const parts = read(value);
    return { toJSON: () => parts.map(write).join("") };
  };
  return records
    .map((record) => later("spawn" in record ? { ...record, env: undefined } : record, ""))
    .map((record) => JSON.parse(JSON.stringify(record)));
}
