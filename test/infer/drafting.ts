import { join } from "node:path";
import { parse } from "yaml";
import { inferSpec } from "../../generators/infer/infer.js";
import { loadProvider } from "../../generators/run/load.js";
import { loadSpec } from "../../schema/load.js";
import { replay } from "../../templates/testing/transcripts/replay.js";
import { timelineText } from "../../templates/testing/transcripts/timeline-text.js";
import { scratch } from "../support/plugins.js";

export const fromRecords = (records) => ({
  file: "made.jsonl",
  lines: records.map((record, index) => ({ record, line: index + 1 })),
});

export const replies = (timeline) => timeline.match(/^ *reply: .*/gm) ?? [];
export const turns = (timeline) => timeline.match(/^turn .*/gm) ?? [];
export const rows = (timeline) =>
  timeline.match(/^ *(command|edit|read|search \w+|plan|tool|subagent):.*/gm) ?? [];

export const providerOf = async (draft) =>
  (await loadProvider(loadSpec(draft, join(scratch(), "draft.yaml")))).provider;

/** The unedited draft from `learnt`, and the timelines that it gives for `played`. */
export async function draftAndReplay(learnt, played = learnt) {
  const draft = await inferSpec(learnt);
  const provider = await providerOf(draft);
  const timelines = [];
  for (const { lines } of played) timelines.push(timelineText(await replay(provider, lines)));
  const unmatched = timelines.flatMap((timeline) => timeline.match(/^unhandled.*/gm) ?? []);
  return { draft, spec: parse(draft), timelines, unmatched };
}
