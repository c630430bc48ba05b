// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Compares what the bridge sends in a replay with what it sent in the recording.
import { createHash } from "node:crypto";
import type { SpawnRecord, TraceRecord } from "../../../src/runtime/trace.js";
import { planLaunch } from "../../../src/runtime/transport/cli.js";
import type { CliTransport } from "../../../src/runtime/transport/cli.js";
import type { LaunchContext, Link, Transport } from "../../../src/runtime/transport/transport.js";
import { isRecord, parseJson } from "../../../src/runtime/values.js";
import type { Loose } from "../../../src/runtime/values.js";

/** `masked` marks one that lost too much to the masking of secrets to be compared. */
export type Sent = (SpawnRecord | { in: string }) & { masked?: true };

export interface Difference {
  /** Of the transcript. */
  line: number;
  recorded: string;
  now: string;
}

/** What each attachment holds in a replay. */
export const ATTACHMENT = "A stand-in for an attachment.";
export const UUID: RegExp = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;
const MASK = /\[[A-Za-z_][\w-]*\]/;

/** A thread's temporary folder has another name in each run. */
export function withoutScratch(text: string): string {
  return text.replace(
    /(?<![^\s"'=,])[^\s"'=,]{0,400}?bb-provider-\w{6}(?=[/\\]+(files|attachments)\b)/g,
    "/scratch",
  );
}

export function mcpOf(transport: Transport, { bbTools }: LaunchContext): Link["mcp"] {
  const serves = (transport as Partial<CliTransport>).cli?.serveBbTools && bbTools.list.length > 0;
  return serves ? { url: "http://127.0.0.1:1/mcp", token: "[BB_TOOLS_TOKEN]" } : undefined;
}

/** What a real launch would put in a transcript before anything is sent. */
export function launchRecords(transport: Transport, context: LaunchContext): Sent[] {
  const { cli } = transport as Partial<CliTransport>;
  if (!cli) return [{ spawn: [] }, { in: context.prompt.text }];
  const server: Loose = { secret: "[SERVER_SECRET]", port: "[PORT]" };
  const { args, env, files } = planLaunch(cli, context, { mcp: mcpOf(transport, context), server });
  const hashed = Object.entries(env).map(([name, value]) => {
    const hash = createHash("sha256").update(plain(value).replace(UUID, ""));
    return [name, hash.digest("hex").slice(0, 8)];
  });
  return [{ spawn: [cli.command, ...args], files, variables: Object.fromEntries(hashed) }];
}

export class Comparison {
  readonly differences: Difference[] = [];
  /** What the bridge has sent in place of each line. */
  readonly actual: Map<number, Sent> = new Map();
  private readonly queue: Sent[] = [];
  /** The ids that the bridge made up, each with what it has made up this time. */
  private readonly minted = new Map<string, string | undefined>();
  private isRenamed = false;

  constructor(records: TraceRecord[]) {
    const given = new Set<string>();
    for (const record of records) {
      const isSent = "spawn" in record || "in" in record;
      for (const id of ("out" in record ? record.out : JSON.stringify(record)).match(UUID) ?? []) {
        if (!isSent) given.add(id);
        else if (!given.has(id)) this.minted.set(id, undefined);
      }
    }
  }

  sent(record: Sent): void {
    this.queue.push(record);
  }

  expect(recorded: Sent, line: number): void {
    const now = this.queue.shift();
    if (now) this.actual.set(line, now);
    if (recorded.masked) return;
    const [before, after] = [partsOf(recorded), now ? partsOf(now) : []];
    const differs = (_: string, at: number): boolean => !this.isSame(before[at], after[at]);
    const at = (before.length > after.length ? before : after).findIndex(differs);
    if (at < 0) return;
    const shown = (parts: string[], record?: Sent): string =>
      record && "spawn" in record && at < record.spawn.length
        ? record.spawn.join(" ")
        : (parts[at] ?? "nothing");
    this.differences.push({ line, recorded: shown(before, recorded), now: shown(after, now) });
  }

  expectNoMore(line: number): void {
    for (const record of this.queue.splice(0))
      this.differences.push({ line, recorded: "nothing", now: partsOf(record).join(" ") });
  }

  /** A recorded line of the agent's, with this run's ids. */
  asNow(text: string): string {
    return this.isRenamed ? text.replace(UUID, (id) => this.minted.get(id) ?? id) : text;
  }

  /** The other way round, so that a timeline is the same in each run. */
  asRecorded(text: string): string {
    const recorded = new Map([...this.minted].map(([before, now]) => [now, before]));
    return text.replace(UUID, (id) => recorded.get(id) ?? id);
  }

  private isSame(recorded: string | undefined, now: string | undefined): boolean {
    if (recorded === undefined || now === undefined) return false;
    const ids = now.match(UUID) ?? [];
    for (const [at, id] of (recorded.match(UUID) ?? []).entries()) {
      if (!this.minted.has(id) || this.minted.get(id)) continue;
      this.minted.set(id, ids[at]);
      this.isRenamed = true;
    }
    const before = this.asNow(recorded);
    const after = now
      .replace(/\/scratch[/\\]+attachments[/\\]+[\w.-]+/g, "[attachment]")
      .replaceAll(btoa(ATTACHMENT), "[attachment]");
    return fits(before, now) || fits(after, before);
  }
}

function partsOf(record: Sent): string[] {
  if ("in" in record) return [plain(record.in)];
  const named = (what: string, values: Record<string, string> = {}): string[] =>
    Object.entries(values)
      .map(([name, value]) => `the ${what} ${name}: ${plain(value)}`)
      .sort();
  return [
    ...record.spawn.map(plain),
    ...named("file", record.files),
    ...named("variable", record.variables),
  ];
}

/** Without what differs from run to run, or means nothing. */
function plain(text: string): string {
  const sorted = (_key: string, value: unknown): unknown =>
    isRecord(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const json = /^[[{]/.test(text) ? parseJson(text) : undefined;
  return withoutScratch(json ? JSON.stringify(json, sorted) : text)
    .replace(/(127\.0\.0\.1:)\d+/g, "$1PORT")
    .replace(/\r?\n/g, " ");
}

/** A mask, such as [API_KEY], in `pattern` stands for any text. */
function fits(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split(MASK);
  const last = rest.pop();
  if (last === undefined) return pattern === text;
  let at = text.startsWith(first) ? first.length : Number.NaN;
  for (const piece of rest)
    at = text.includes(piece, at)
      ? Math.max(at, text.indexOf(piece, at)) + piece.length
      : Number.NaN;
  return text.endsWith(last) && at <= text.length - last.length;
}
