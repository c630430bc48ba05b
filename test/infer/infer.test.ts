import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { draftSpec } from "../../generators/infer/draft.js";
import { presetNames } from "../../generators/project/presets.js";
import { replayAll } from "../../generators/run/replay.js";
import { loadSpec } from "../../schema/load.js";
import { timelineText } from "../../templates/testing/transcripts/timeline-text.js";
import { parseTranscript } from "../../templates/testing/transcripts/transcript.js";
import { createPlugin, scratch, typecheck } from "../support/plugins.js";
import { dialects } from "./dialects.js";

const fromRecords = (records) => ({
  file: "made.jsonl",
  lines: records.map((record, index) => ({ record, line: index + 1 })),
});

/** The timelines that the unedited draft from `learnt` gives for `played`. */
async function draftAndReplay(learnt, played = learnt) {
  const file = join(scratch(), "draft.yaml");
  writeFileSync(file, draftSpec(learnt));
  const { transcripts, unmatched } = await replayAll(file, played);
  return {
    timelines: transcripts.map(({ timeline }) => timelineText({ entries: timeline })),
    unmatched,
  };
}

const replies = (timeline) => timeline.match(/^ *reply: .*/gm) ?? [];
const rows = (timeline) =>
  timeline.match(/^ *(command|edit|read|search \w+|plan|tool|subagent):.*/gm) ?? [];

const recorded = presetNames().flatMap((preset) =>
  [`test/infer/real/${preset}`, `templates/presets/${preset}/files/test/transcripts`].filter(
    (folder) => existsSync(`${folder}/tools.jsonl`),
  ),
);

describe.each(recorded)("the real agent of %s", (folder) => {
  const preset = presetNames().find((name) => folder.split("/").includes(name));
  const read = (name) => ({
    file: name,
    lines: parseTranscript(readFileSync(`${folder}/${name}.jsonl`, "utf8")),
  });
  const expected = (name) => readFileSync(`${folder}/${name}.timeline.txt`, "utf8");
  const all = readdirSync(folder)
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => name.replace(".jsonl", ""));
  const played = ["hello", "tools", "parallel-tools", "resume"];

  test.each([
    ["two transcripts", ["hello", "tools"]],
    ["all its transcripts", all],
  ])("a draft from %s shows what the preset shows", async (_, learnt) => {
    const { timelines, unmatched } = await draftAndReplay(learnt.map(read), played.map(read));
    expect(unmatched).toEqual([]);
    played.forEach((name, index) => {
      const commands = (timeline) =>
        rows(timeline)
          .filter((row) => row.startsWith("command"))
          .map((row) => row.split(" [")[0]);
      expect(replies(timelines[index])).toEqual(replies(expected(name)));
      expect(commands(timelines[index])).toEqual(commands(expected(name)));
      expect(rows(timelines[index]).filter((row) => /open|interrupted/.test(row))).toEqual([]);
      expect(timelines[index].match(/^turn .*/gm)).toEqual(expected(name).match(/^turn .*/gm));
    });
  });

  test("the draft starts and resumes the agent as the preset does, and its plugin type-checks", async () => {
    const draft = draftSpec(all.map(read));
    const [{ agent, provider }, real] = [
      parse(draft),
      parse(readFileSync(`templates/presets/${preset}/provider.yaml`, "utf8")).agent,
    ];
    expect([agent.transport, agent.command]).toEqual([real.transport, real.command]);
    expect(agent.args.flat()).toContain("=session.resumeId");
    expect(provider.permissionModes).toEqual(["full"]);
    expect(typecheck(await createPlugin({ spec: draft }))).toBe("");
  });

  test("the draft fails a turn that the model refused", async () => {
    const { timelines } = await draftAndReplay(all.map(read), [read("auth-failure")]);
    expect(timelines[0].match(/^turn \w+/gm)).toEqual(["turn failed"]);
  });
});

describe.each(Object.entries(dialects))("an agent with %s", (_, records) => {
  const check = ({ timelines: [timeline], unmatched }) => {
    expect(unmatched).toEqual([]);
    expect(replies(timeline), timeline).toEqual(["reply: There are two files."]);
    expect(rows(timeline), timeline).toEqual([
      expect.stringMatching(/^(command: ls|tool: list_files .*) \[completed/),
    ]);
    expect(timeline).toContain("  │ a\n  │ b\n");
    expect(timeline.match(/^turn .*/gm), timeline).toEqual(["turn completed"]);
  };

  test("gives the reply once, its tool row and a finished turn", async () =>
    check(await draftAndReplay([fromRecords(records)])));

  test("does so from its bare output too", async () => {
    check(await draftAndReplay([fromRecords(records.filter((record) => "out" in record))]));
  });
});

test("a call that is named by its wrapper is read for tools that the draft never saw", async () => {
  const records = dialects["calls wrapped in their name"];
  const other = records.map((record) =>
    "out" in record ? { out: record.out.replace("shellToolCall", "lintToolCall") } : record,
  );
  const { timelines } = await draftAndReplay([fromRecords(records)], [fromRecords(other)]);
  expect(rows(timelines[0])).toEqual([
    expect.stringContaining('tool: lintToolCall {"command":"ls"}'),
  ]);
});

test("a line with a list of blocks beside a list of calls gives both", async () => {
  const records = dialects["chat messages, ended by exit"].map((record) =>
    "out" in record
      ? {
          out: record.out.replace(
            '"content":""',
            '"content":[{"type":"think","think":"I need a list."}]',
          ),
        }
      : record,
  );
  const [timeline] = (await draftAndReplay([fromRecords(records)])).timelines;
  expect(timeline).toContain("thinking: I need a list.\ncommand: ls [completed");
  expect(replies(timeline)).toEqual(["reply: There are two files."]);
});

test("the prompt is found on the command line, and a handshake makes prompts wait", () => {
  expect(parse(draftSpec([fromRecords(dialects["tagged by key"])])).agent).toMatchObject({
    transport: "per-turn",
    args: ["-p", "=prompt.text"],
  });
  const { agent, dialect } = parse(draftSpec([fromRecords(dialects["JSON-RPC with a handshake"])]));
  expect(agent.send.prompt.params).toEqual({
    sessionId: "=kept.session",
    prompt: [{ type: "text", text: "=prompt.text" }],
  });
  expect(dialect.filter((row) => row.ready)).toHaveLength(1);
});

test("whatever the lines, the draft is a valid spec", () => {
  const word = fc.constantFrom(
    "type",
    "text",
    "id",
    "name",
    "tool",
    "done",
    "error",
    "input",
    "output",
    "command",
    "content",
    "status",
    "session_id",
    "a.b",
    "$if",
    "",
    "=x",
    "constructor",
    "two words",
    "it's: #1",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      word,
      fc.nat(9),
      fc.boolean(),
      fc.constant(null),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(word, tie("value"), { maxKeys: 4 }),
    ),
  }));
  const line = fc.dictionary(word, value, { maxKeys: 5 }).map(JSON.stringify);
  const record = fc.oneof(
    { weight: 6, arbitrary: line.map((out) => ({ out })) },
    { weight: 1, arbitrary: line.map((text) => ({ in: text })) },
  );
  const run = fc.tuple(fc.array(word, { maxLength: 4 }), line, fc.array(record, { maxLength: 8 }));
  fc.assert(
    fc.property(run, ([spawn, out, records]) => {
      const draft = draftSpec([fromRecords([{ spawn }, ...records, { out }])]);
      expect(() => loadSpec(draft, "draft.yaml"), draft).not.toThrow();
    }),
    { seed: 7, numRuns: 400 },
  );
});
