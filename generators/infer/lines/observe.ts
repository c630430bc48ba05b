// Splits transcripts into runs of the agent and turns within them.
import { readLine, withoutEscapes } from "../../../templates/runtime/transport/lines.js";
import { isRecord } from "../../../templates/runtime/values.js";
import type { Dictionary } from "../../../templates/runtime/values.js";
import type { TranscriptLine } from "../../../templates/testing/transcripts/transcript.js";
import type { Transcript } from "../../run/transcripts.js";
import { askedBy, readSent } from "./sent.js";
import type { Asked, Sent } from "./sent.js";
import { nodesOf, Shapes } from "./shapes.js";
import type { Line, Turn } from "./shapes.js";

/** More lines of one shape, in a turn or in a transcript, teach nothing new. */
export const PER_TURN = 100;
const PER_TRANSCRIPT = 1500;
const MAX_SHAPES = 300;

/** An argument's value and what stands before it, as in "--flag=value" or as two words. */
export type Pair = Record<"arg" | "flag" | "value", string>;

export interface Run {
  /** The agent's side of the transcript. */
  records: TranscriptLine[];
  argv: string[];
  pairs: Pair[];
  /** What bb had asked for, where the transcript has its side. */
  asked: Asked;
  sent: Sent[];
  lines: Line[];
  /** The first is from before any prompt on stdin. */
  turns: Turn[];
  /** Its stdin was closed before it printed anything. */
  isOneShot: boolean;
  hasPlainText: boolean;
}

export interface Observed {
  runs: Run[];
  turns: Turn[];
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

export function observe(transcripts: Transcript[]): Observed {
  const sample = transcripts
    .flatMap(({ lines }) => [...lines.slice(0, 2000), ...lines.slice(2000).slice(-200)])
    .flatMap((line) => eventOf(line) ?? []);
  const shapes = new Shapes(sample);
  const runs: Run[] = [];
  const turns: Turn[] = [];
  const kinds = new Set<string>();
  let inTurn = new Map<string, number>();
  const nextTurn = (run: Run): void => {
    inTurn = new Map();
    run.turns.push({ number: turns.length, lines: [], stderr: [] });
    turns.push(run.turns.at(-1) as Turn);
  };
  for (const { lines } of transcripts) {
    const total = new Map<string, number>();
    let run: Run | undefined;
    let asked: Asked = {};
    let isLeftAlone = false;
    for (const line of lines) {
      const { record } = line;
      if ("bb" in record) asked = askedBy(record, asked);
      if (["bb", "probe", "found", "silence"].some((key) => key in record)) continue;
      if (!run || "spawn" in record) {
        const argv = "spawn" in record ? record.spawn : [];
        const pairs = argv.slice(1).map((arg, at) => {
          const [, flag = argv[at] ?? "", value = arg] = /^(--[\w-]+)=(.*)$/s.exec(arg) ?? [];
          return { arg, flag, value };
        });
        const empty = { records: [], sent: [], lines: [], turns: [] };
        runs.push((run = { argv, pairs, asked, ...empty, isOneShot: false, hasPlainText: false }));
        nextTurn(run);
        isLeftAlone = false;
      }
      run.records.push(line);
      const turn = run.turns.at(-1) as Turn;
      const isSilent = run.lines.length === 0 && !run.hasPlainText;
      if ("eof" in record) [run.isOneShot, isLeftAlone] = [isSilent, !isSilent];
      if ("signal" in record || ("exit" in record && record.exit === null)) turn.isStopped = true;
      // An agent that is sent away after its last turn may exit as it likes.
      if ("exit" in record) turn.isFailed = !!record.exit && !turn.isStopped && !isLeftAlone;
      if ("err" in record && turn.stderr.length < PER_TURN)
        turn.stderr.push(withoutEscapes(record.err));
      if ("in" in record) {
        const sent = readSent(record.in, asked, run.lines.length);
        const isMoreText =
          isSilent && run.sent.length > 0 && !sent.value && !run.sent.at(-1)?.value;
        if (isMoreText) continue;
        run.sent.push(sent);
        if (sent.promptPath || (asked.for === "prompt" && !isSilent)) nextTurn(run);
        if (sent.isInterrupt) turn.isStopped = true;
        if (!isSilent || sent.promptPath) asked = { ...asked, for: undefined };
      }
      const value = eventOf(line);
      run.hasPlainText ||= "out" in record && !value && record.out.trim() !== "";
      if (!value) continue;
      const shape = shapes.of(value);
      if (kinds.size >= MAX_SHAPES && !kinds.has(shape.key)) continue;
      const [here, overall] = [inTurn.get(shape.key) ?? 0, total.get(shape.key) ?? 0];
      if (here >= PER_TURN || overall >= PER_TRANSCRIPT) continue;
      kinds.add(shape.key);
      inTurn.set(shape.key, here + 1);
      total.set(shape.key, overall + 1);
      const seen: Line = { value, shape, turn, nodes: [] };
      seen.nodes = nodesOf(seen, shapes);
      run.lines.push(seen);
      turn.lines.push(seen);
      // Once one shape is used up, later turns would be seen with holes in them.
      if (overall + 1 >= PER_TRANSCRIPT) for (const key of total.keys()) total.set(key, Infinity);
    }
  }
  return { runs, turns, lines: runs.flatMap((run) => run.lines), shapes };
}
