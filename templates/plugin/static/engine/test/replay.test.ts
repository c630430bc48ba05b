// Every transcript in test/transcripts is a regression test. `npx vitest -u` accepts a change.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { provider } from "../src/provider.js";
import { fixture } from "./fixture.js";
import { replay } from "./kit/transcripts/replay.js";
import { timelineText } from "./kit/transcripts/timeline-text.js";
import { parseTranscript } from "./kit/transcripts/transcript.js";

const FOLDER = "test/transcripts";
const names = existsSync(FOLDER)
  ? readdirSync(FOLDER).filter((name) => name.endsWith(".jsonl"))
  : [];

test.each(names)("%s replays to its timeline", async (name) => {
  const timeline = await replay(
    provider,
    parseTranscript(readFileSync(`${FOLDER}/${name}`, "utf8")),
  );
  expect(timeline.entries.filter(({ kind }) => kind === "unhandled")).toEqual([]);
  expect(timeline.entries.some(({ kind }) => kind === "turnEnd")).toBe(true);

  // CI writes no snapshots, so there a transcript without a timeline has only the checks above.
  const expected = name.replace(/\.jsonl$/, ".timeline.txt");
  if (process.env.CI && !existsSync(`${FOLDER}/${expected}`)) return;
  await expect(timelineText(timeline)).toMatchFileSnapshot(`transcripts/${expected}`);
});

test("output that the dialect does not know still ends its turn, once", async () => {
  const lines = parseTranscript(`${fixture.prompts.hello}\nnull\n{"an unknown key":[]}`);
  const { entries } = await replay(provider, lines);
  expect(entries.filter(({ kind }) => kind === "turnEnd")).toHaveLength(1);
});
