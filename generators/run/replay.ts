import { existsSync } from "node:fs";
import { basename } from "node:path";
import { inputError, pathText } from "../../schema/problem.js";
import type { Path } from "../../schema/problem.js";
import { shorten } from "../../templates/runtime/values.js";
import { RequestGuesser } from "../../templates/testing/transcripts/guess-requests.js";
import { replay } from "../../templates/testing/transcripts/replay.js";
import type { Difference } from "../../templates/testing/transcripts/sent.js";
import type { Entry } from "../../templates/testing/transcripts/timeline.js";
import type { TranscriptLine } from "../../templates/testing/transcripts/transcript.js";
import { suggestRows } from "../infer/draft.js";
import type { Suggestion } from "../infer/draft.js";
import { readSpec } from "../project/project.js";
import { Coverage } from "./coverage.js";
import { loadProvider } from "./load.js";
import type { Loaded } from "./load.js";
import type { Transcript } from "./transcripts.js";

/** Neighbouring lines that the same rows took. */
export interface Stretch {
  from: number;
  to: number;
  /** Lines of the spec, or "file:line" in a base. Empty if no row matched. */
  rows: (number | string)[];
  text: string;
}

export interface SpecPlace {
  file?: string;
  line?: number;
  path: string;
  source?: string;
}

interface Played {
  timeline: Entry[];
  lines: Stretch[];
  differences: Difference[];
}

export interface ReplayReport {
  spec: string;
  transcripts: (Played & { file: string })[];
  unmatched: Suggestion[];
  unusedRows: SpecPlace[];
  emptyExpressions: SpecPlace[];
}

/** Replays transcripts against the spec as it is now. It writes nothing in the plugin. */
export async function replayAll(
  specFile: string,
  transcripts: Transcript[],
): Promise<ReplayReport> {
  if (!existsSync(specFile))
    throw inputError("There is no such file.", {
      file: specFile,
      hint: "Run this in a plugin's folder, or use --spec.",
    });
  const loaded = readSpec(specFile);
  const coverage = new Coverage();
  Object.assign(globalThis, { [Coverage.GLOBAL]: coverage });
  const plugin = await loadProvider(loaded, coverage);

  const placeOf = ({ path }: { path: Path }): SpecPlace => {
    const { file, line, source } = loaded.source.locate({ path, message: "" });
    return { file, line, path: pathText(path), source: source?.trim() };
  };
  const isOwn = ({ path }: { path: Path }): boolean =>
    loaded.source.originOf(path).source.file === specFile;
  const rowLines = coverage.rows
    .map(placeOf)
    .map(({ file = "", line = 0 }) => (file === specFile ? line : `${basename(file)}:${line}`));
  const unmatched = new Set<TranscriptLine>();
  const played: ReplayReport["transcripts"] = [];
  for (const { file, lines } of transcripts)
    played.push({ file, ...(await play(plugin, lines, coverage, rowLines, unmatched)) });
  const empty = coverage.expressions.filter(
    ({ runs, hasHadValue, path }) =>
      runs > 0 && !hasHadValue && !/^(if|\$if|parent)$/.test(String(path.at(-1))),
  );
  return {
    spec: specFile,
    transcripts: played,
    unmatched: unmatched.size > 0 ? suggestRows(transcripts, unmatched) : [],
    unusedRows: coverage.rows.filter((row) => !row.hasRun && isOwn(row)).map(placeOf),
    emptyExpressions: empty.filter(isOwn).map(placeOf),
  };
}

async function play(
  { provider, recipes }: Loaded,
  lines: TranscriptLine[],
  coverage: Coverage,
  rowLines: Stretch["rows"],
  unmatched: Set<TranscriptLine>,
): Promise<Played> {
  const stretches: Stretch[] = [];
  let current: TranscriptLine | undefined;
  let lastKey: string | undefined;
  const note = (rows: number[]): void => {
    if (!current) return;
    const { record, line } = current;
    const key = rows.join();
    const last = stretches.at(-1);
    if (last && key === lastKey) return void (last.to = line);
    const text =
      "out" in record ? record.out : "err" in record ? record.err : JSON.stringify(record);
    stretches.push({
      from: line,
      to: line,
      rows: rows.map((index) => rowLines[index] ?? 0),
      text: shorten(text, 100),
    });
    lastKey = key;
  };
  const watched = Object.entries(provider.dialect).map(([name, rows]) => {
    if (typeof rows !== "function") return [name, rows];
    const watch = (...args: unknown[]): boolean => {
      coverage.taken = [];
      const isMatched = rows(...args);
      if (!isMatched && name === "onLine" && current) unmatched.add(current);
      if (isMatched || name === "onLine") note(isMatched ? coverage.taken : []);
      return isMatched;
    };
    return [name, watch];
  });
  const { entries, differences } = await replay(
    { ...provider, dialect: Object.fromEntries(watched) },
    lines,
    { recipes, RequestGuesser, onLine: (line) => (current = line) },
  );
  return { timeline: entries, lines: stretches, differences };
}
