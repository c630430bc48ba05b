// Splits transcripts into runs of the agent and turns within them.
import { readLine } from "../../templates/runtime/transport/lines.js";
import { isRecord, parseJson } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import type { TranscriptLine } from "../../templates/testing/transcripts/transcript.js";
import type { Transcript } from "../run/transcripts.js";
import { nodesOf, Shapes } from "./shapes.js";
import type { Line } from "./shapes.js";
import { MEANS, plain, wordsOf } from "./words.js";

/** More lines of one shape, in a turn or in all, teach nothing new. */
const PER_TURN = 100;
const IN_ALL = 1500;

export interface Sent {
  text: string;
  value?: Dictionary;
  /** The path of the user's text, if this is a prompt. Empty for a raw line. */
  promptPath?: string[];
  /** The lines that the run had printed by then. */
  after: number;
}

export interface Run {
  argv: string[];
  sent: Sent[];
  lines: Line[];
  /** Its stdin was closed before it printed anything. */
  isOneShot: boolean;
  hasPlainText: boolean;
}

export interface Observed {
  runs: Run[];
  lines: Line[];
  shapes: Shapes;
}

export function eventOf({ record }: TranscriptLine): Dictionary | undefined {
  let found: unknown;
  if ("out" in record)
    readLine(record.out, { event: (event) => (found = event), text() {}, readsJson: true });
  // No spec can name these keys, so a draft must not see them.
  const hidden = /"(constructor|prototype|__proto__)"\s*:/;
  if ("out" in record && hidden.test(record.out)) {
    found = JSON.parse(JSON.stringify(found ?? null), (key, value) =>
      hidden.test(`"${key}":`) ? undefined : value,
    );
  }
  return isRecord(found) ? found : undefined;
}

export function leavesOf(
  value: unknown,
  path: string[] = [],
): { path: string[]; value: unknown }[] {
  if (typeof value !== "object" || value === null || path.length > 8) return [{ path, value }];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

/** The words of the short values near the top of a message: its type, its method. */
export function meaningOf(value: Dictionary): string {
  const tokens = leavesOf(value).filter(
    ({ path, value: leaf }) => path.length <= 2 && /^[\w./:-]{1,40}$/.test(String(leaf)),
  );
  return tokens.flatMap((leaf) => wordsOf(String(leaf.value))).join(" ");
}

function promptPathOf(text: string, value: Dictionary | undefined): string[] | undefined {
  if (!value) return text.trim() && !/^(y|n|yes|no)$/i.test(text) ? [] : undefined;
  if (
    /\b(response|decision|result|reply|answer)\b/.test(meaningOf(value)) ||
    "result" in value ||
    MEANS.interrupt.test(String(value.type ?? value.method))
  )
    return undefined;
  const isPrompt =
    /^(text|message|msg|prompt|content|input|query|body|task|say|ask|question|user|request|data|value|q)$/;
  const candidates = leavesOf(value).filter(
    (leaf) =>
      typeof leaf.value === "string" &&
      isPrompt.test(plain(leaf.path.at(-1) ?? "").replace(/^user_/, "")),
  );
  const sentence = leavesOf(value).find(
    (leaf) =>
      typeof leaf.value === "string" &&
      /\w \w/.test(leaf.value) &&
      !/name|title|system|instruction/i.test(leaf.path.join()),
  );
  const path = (candidates.at(-1) ?? sentence)?.path;
  return path?.some((key) => /^(\$|__proto__$)/.test(key)) ? undefined : path;
}

export function observe(transcripts: Transcript[]): Observed {
  const sample = transcripts
    .flatMap(({ lines }) => [...lines.slice(0, 2000), ...lines.slice(2000).slice(-200)])
    .flatMap((line) => eventOf(line) ?? []);
  const shapes = new Shapes(sample);
  const runs: Run[] = [];
  const total = new Map<string, number>();
  let inTurn = new Map<string, number>();
  let turn = 0;
  const nextTurn = (): void => {
    inTurn = new Map();
    turn++;
  };
  for (const { lines } of transcripts) {
    let run: Run | undefined;
    for (const line of lines) {
      const { record } = line;
      if (!run || "spawn" in record) {
        run = {
          argv: "spawn" in record ? record.spawn : [],
          sent: [],
          lines: [],
          isOneShot: false,
          hasPlainText: false,
        };
        runs.push(run);
        nextTurn();
      }
      if ("eof" in record) run.isOneShot = run.lines.length === 0 && !run.hasPlainText;
      if ("in" in record) {
        const parsed = parseJson(record.in);
        const value = isRecord(parsed) ? parsed : undefined;
        const promptPath = promptPathOf(record.in, value);
        run.sent.push({ text: record.in, value, promptPath, after: run.lines.length });
        if (promptPath) nextTurn();
      }
      const value = eventOf(line);
      run.hasPlainText ||= "out" in record && !value && record.out.trim() !== "";
      if (!value) continue;
      const shape = shapes.of(value);
      const [here, overall] = [inTurn.get(shape.key) ?? 0, total.get(shape.key) ?? 0];
      if (here >= PER_TURN || overall >= IN_ALL) continue;
      inTurn.set(shape.key, here + 1);
      total.set(shape.key, overall + 1);
      const seen: Line = { value, shape, turn, nodes: [] };
      seen.nodes = nodesOf(seen, shapes);
      run.lines.push(seen);
      // Once one shape is used up, later turns would be seen with holes in them.
      if (overall + 1 >= IN_ALL) for (const key of total.keys()) total.set(key, IN_ALL);
    }
  }
  return { runs, lines: runs.flatMap((run) => run.lines), shapes };
}
