// From what a bridge has traced to a transcript that is safe to keep, and replays as it ran.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { LoadedSpec } from "../../schema/load.js";
import type { TraceRecord } from "../../templates/runtime/trace.js";
import { parseJson } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { FOLDER } from "../../templates/testing/transcripts/recordings.js";
import { replay } from "../../templates/testing/transcripts/replay.js";
import type { Replayed } from "../../templates/testing/transcripts/replay.js";
import { timelineText } from "../../templates/testing/transcripts/timeline-text.js";
import { loadProvider } from "./load.js";
import type { Loaded } from "./load.js";
import { scrub } from "./scrub.js";
import type { Private } from "./scrub.js";

export interface Recording extends Private {
  records: TraceRecord[];
  workspace: string;
}

const OPTIONS =
  /^(permissionMode|model|reasoningLevel|serviceTier|promptMode|instructions|providerOptions|bbTools)$/;

export class Recorder {
  private readonly loaded: LoadedSpec;
  private plugin?: Promise<Loaded>;

  constructor(loaded: LoadedSpec) {
    this.loaded = loaded;
  }

  /** Among the plugin's transcripts, it gets the timeline that its test compares with. True if so. */
  async save(file: string, { records, workspace, ...rest }: Recording): Promise<boolean> {
    const { facts, source } = this.loaded;
    const texts = Object.entries(rest.settings ?? {}).filter(
      ([name]) => facts.spec.settings[name]?.type === "string",
    );
    const settings = Object.fromEntries(texts);
    const lines = scrub(trimmed(records, settings), workspace, { ...rest, settings }).map(
      (record, index) => ({ record, line: index + 1 }),
    );
    const { provider, recipes } = await (this.plugin ??= loadProvider(this.loaded));
    const play = (): Promise<Replayed> => replay(provider, lines, { recipes });
    // Variables are hashed as a replay has them, from masked settings, so no hash holds a secret.
    for (const [line, sent] of (await play()).sent) {
      const { record } = lines[line - 1] ?? {};
      if (record && "spawn" in record && "spawn" in sent) record.variables = sent.variables;
    }
    const replayed = await play();
    for (const { line } of replayed.differences) {
      const { record } = lines[line - 1] ?? {};
      if (record && !("exit" in record)) Object.assign(record, { masked: true });
    }
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(
      file,
      lines.map(({ record }) => `${JSON.stringify(record, withoutEmpty)}\n`).join(""),
    );
    const isTest =
      resolve(dirname(file)) === resolve(dirname(source.file), FOLDER) && file.endsWith(".jsonl");
    if (isTest) writeFileSync(file.replace(/jsonl$/, "timeline.txt"), timelineText(replayed));
    return isTest;
  }
}

function withoutEmpty(key: string, value: unknown): unknown {
  const isEmpty = /^(files|variables)$/.test(key) && JSON.stringify(value) === "{}";
  return isEmpty ? undefined : value;
}

/** A list of models can come with each one's whole system prompt. */
function outline(stdout: string): string {
  const json = stdout.length > 64 * 1024 ? parseJson(stdout) : undefined;
  const brief = (_key: string, value: unknown): unknown =>
    typeof value === "string" && value.length > 120 ? "…" : value;
  return json === undefined ? stdout : JSON.stringify(json, brief);
}

/** Only what a replay reads, and each finding once. */
function trimmed(records: TraceRecord[], settings: Dictionary): TraceRecord[] {
  const found = new Set<string>();
  const kept: TraceRecord[] = [];
  for (const record of records) {
    if ("isLaunch" in record)
      kept.length = Math.max(
        0,
        kept.findLastIndex((each) => "spawn" in each),
      );
    kept.push(record);
  }
  return kept.flatMap((record): TraceRecord[] => {
    if ("found" in record) return found.size < found.add(record.found).size ? [record] : [];
    if ("probe" in record) return [{ ...record, stdout: outline(record.stdout) }];
    if (!("options" in record)) return [record];
    const options = Object.fromEntries(
      Object.entries<Dictionary>(record.options).filter(([name]) => OPTIONS.test(name)),
    );
    const given = Object.entries(options.providerOptions ?? {}).map(([name, value]) => [
      name,
      Object.hasOwn(settings, name) ? `[${name}]` : value,
    ]);
    return [{ ...record, options: { ...options, providerOptions: Object.fromEntries(given) } }];
  });
}
