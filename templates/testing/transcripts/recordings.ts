// A plugin's transcripts, and how they stand in for an agent that has no fake.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../../runtime/contract/sink.js";
import type { Provider } from "../../runtime/provider.js";
import { HANG } from "../fixture.js";
import type { Exchange, Fixture, Playback } from "../fixture.js";
import { replay } from "./replay.js";
import { parseTranscript } from "./transcript.js";
import type { TranscriptLine } from "./transcript.js";

export const FOLDER = "test/transcripts";

export const HOW_TO_RECORD =
  "It needs a fake agent or a recording. Record one with: create-bb-provider verify --record";

export function transcriptNames(): string[] {
  return existsSync(FOLDER) ? readdirSync(FOLDER).filter((name) => name.endsWith(".jsonl")) : [];
}

export function readTranscript(name: string): TranscriptLine[] {
  return parseTranscript(readFileSync(join(FOLDER, name), "utf8"));
}

/** The fixture with its fake, or else with a recording in the agent's place. Undefined with neither. */
export async function withAgent(
  fixture: Fixture,
  provider: Provider,
): Promise<Fixture | undefined> {
  if (fixture.hasFake) return fixture;
  const turns = await Promise.all(
    transcriptNames().map((name) => firstTurn(provider, readTranscript(name))),
  );
  const rank = ({ lines, isExact }: Turn): number => lines.length + (isExact ? 0 : 1e9);
  const [hello] = turns.flatMap((turn) => turn ?? []).sort((a, b) => rank(a) - rank(b));
  if (!hello) return undefined;
  const { opening, exchanges } = split(hello.lines);
  const playback: Playback = provider.transport.isPerTurn
    ? { opening: [...opening, ...exchanges.flatMap(({ heard }) => heard)], exchanges: [] }
    : { opening, exchanges };
  return { ...fixture, playback, prompts: { hello: hello.prompt, hang: HANG } };
}

interface Turn {
  prompt: string;
  lines: TranscriptLine[];
  isExact: boolean;
}

/** All up to the end of the first turn, if that had a reply and asked nothing. */
async function firstTurn(provider: Provider, lines: TranscriptLine[]): Promise<Turn | undefined> {
  const isExact = lines.some(({ record }) => "bb" in record);
  // Another client's requests are no answer to this bridge's.
  if (!isExact && "Launch" in provider) return undefined;
  let [count, endsAt] = [0, 0];
  const onReports = (reports: Report[]): void => {
    if (reports.some(({ kind }) => kind === "turnEnd")) endsAt ||= count;
  };
  const { entries } = await replay(provider, lines, { onLine: () => count++, onReports });
  const end = entries.find((entry) => entry.kind === "turnEnd");
  const shown = end ? entries.slice(0, entries.indexOf(end)) : [];
  const having = (...kinds: string[]): number =>
    shown.filter(({ kind }) => kinds.includes(kind)).length;
  const prompt = shown.find((entry) => entry.kind === "prompt")?.text;
  const isPlain =
    end?.status === "completed" &&
    having("message") > 0 &&
    having("prompt") === 1 &&
    having("approval", "questions", "retry", "opened") === 0;
  if (!isPlain || prompt === undefined) return undefined;
  // A turn's end is reported a moment late, and the agent's lines that follow it do no harm.
  const isNext = ({ record }: TranscriptLine, at: number): boolean =>
    at >= endsAt - 1 && !("out" in record || "err" in record || (at < endsAt && "exit" in record));
  const next = lines.findIndex(isNext);
  return { prompt, lines: next < 0 ? lines : lines.slice(0, next), isExact };
}

function split(lines: TranscriptLine[]): Playback {
  const all: Exchange[] = [{ sent: "", heard: [] }];
  for (const { record } of lines) {
    if ("in" in record || "spawn" in record)
      all.push({ sent: "in" in record ? record.in : "", heard: [] });
    else if ("out" in record || "err" in record || "exit" in record) all.at(-1)?.heard.push(record);
  }
  return {
    opening: all.filter(({ sent }) => !sent).flatMap(({ heard }) => heard),
    exchanges: all.filter(({ sent }) => sent),
  };
}
