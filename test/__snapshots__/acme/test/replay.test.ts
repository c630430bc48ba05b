// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Every transcript in test/transcripts is a regression test. `npx vitest -u` accepts a new timeline.
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { provider } from "../src/provider.js";
import { FOLDER, readTranscript, transcriptNames } from "./kit/transcripts/recordings.js";
import { replay } from "./kit/transcripts/replay.js";
import { timelineText } from "./kit/transcripts/timeline-text.js";
import { parseTranscript } from "./kit/transcripts/transcript.js";

/** A module that only some plugins have. */
const optional = async (path: string) =>
  existsSync(`test/${path}.ts`) ? import(/* @vite-ignore */ `${path}.js`) : {};
const recipes = await optional("../src/recipes");
const { RequestGuesser } = await optional("./kit/transcripts/guess-requests");

test.each(transcriptNames())("%s replays to its timeline", async (name) => {
  const { entries, differences } = await replay(provider, readTranscript(name), {
    recipes,
    RequestGuesser,
  });
  const advice =
    "The agent is sent something else than in the recording. If you mean that, record it again";
  expect(differences.slice(0, 1), advice).toEqual([]);
  expect(entries.filter(({ kind }) => kind === "unhandled")).toEqual([]);
  expect(entries.some(({ kind }) => /turnEnd|recipe|refused/.test(kind))).toBe(true);

  // CI writes no snapshots, so there a transcript without a timeline has only the checks above.
  const expected = name.replace(/\.jsonl$/, ".timeline.txt");
  if (process.env.CI && !existsSync(`${FOLDER}/${expected}`)) return;
  await expect(timelineText({ entries })).toMatchFileSnapshot(`transcripts/${expected}`);
});

test("output that the dialect does not know still comes to an end, once", async () => {
  const { entries } = await replay(provider, parseTranscript('hello\nnull\n{"an unknown key":[]}'));
  expect(entries.filter(({ kind }) => kind === "turnEnd" || kind === "refused")).toHaveLength(1);
});
