// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Runs a transcript through the real engine and dialect, with no agent and no waiting.
import type { Sink } from "../../../src/runtime/contract/sink.js";
import type { Provider } from "../../../src/runtime/provider.js";
import { Guesser } from "./guess.js";
import { RecipePlayer } from "./recipes.js";
import type { Recipes } from "./recipes.js";
import { Repeater } from "./repeat.js";
import type { Difference, Sent } from "./sent.js";
import type { Entry } from "./timeline.js";
import type { TranscriptLine } from "./transcript.js";

export interface ReplayOptions {
  /** Without them, a recipe's recorded answer is shown. */
  recipes?: Recipes;
  /** For a transcript with no side of bb's, where the agent answers requests. */
  RequestGuesser?: typeof Guesser;
  /** Called before each line is played. */
  onLine?: (line: TranscriptLine) => void;
  onReports?: Sink["report"];
}

export interface Replayed {
  entries: Entry[];
  /** Where the bridge has sent something else than in the recording. */
  differences: Difference[];
  /** What it has sent, by the line of the transcript. */
  sent: Map<number, Sent>;
}

export function replay(
  provider: Provider,
  lines: TranscriptLine[],
  options: ReplayOptions = {},
): Promise<Replayed> {
  return (lines.some(({ record }) => "bb" in record) ? repeat : guess)(provider, lines, options);
}

async function repeat(
  provider: Provider,
  lines: TranscriptLine[],
  { recipes, onLine, onReports }: ReplayOptions,
): Promise<Replayed> {
  const repeater = new Repeater(provider, lines, onReports);
  const { comparison, player } = repeater;
  const recipePlayer = new RecipePlayer(recipes, player.timeline);
  for (const each of lines) {
    onLine?.(each);
    const waiting = recipePlayer.play(each.record) ?? repeater.play(each.record, each.line);
    if (waiting) await waiting;
  }
  await repeater.stop();
  const entries = JSON.parse(comparison.asRecorded(JSON.stringify(player.timeline.entries)));
  return { entries, differences: comparison.differences, sent: comparison.actual };
}

async function guess(
  provider: Provider,
  lines: TranscriptLine[],
  { onLine, onReports, RequestGuesser = Guesser }: ReplayOptions,
): Promise<Replayed> {
  const guesser = new ("Launch" in provider ? RequestGuesser : Guesser)(provider, lines, onReports);
  const [first, last] = [lines[0], lines.at(-1)];
  const isCut = last && !("exit" in last.record);
  if (first && !("spawn" in first.record)) await guesser.play({ spawn: [] });
  for (const each of isCut ? [...lines, { record: { exit: 0 }, line: last.line + 1 }] : lines) {
    onLine?.(each);
    const waiting = guesser.play(each.record);
    if (waiting) await waiting;
  }
  await guesser.stop();
  return { entries: guesser.player.timeline.entries, differences: [], sent: new Map() };
}
