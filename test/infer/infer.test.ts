import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { inferSpec } from "../../generators/infer/infer.js";
import { presetNames } from "../../generators/project/preset-names.js";
import { parseTranscript } from "../../templates/testing/transcripts/transcript.js";
import { createPlugin, typecheck } from "../support/plugins.js";
import { dialects } from "./dialects.js";
import { draftAndReplay, fromRecords, replies, rows } from "./drafting.js";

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
    const draft = await inferSpec(all.map(read));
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

test("the prompt is found on the command line, and a handshake makes prompts wait", async () => {
  expect(parse(await inferSpec([fromRecords(dialects["tagged by key"])])).agent).toMatchObject({
    transport: "per-turn",
    args: ["-p", "=prompt.text"],
  });
  const { agent, dialect } = parse(
    await inferSpec([fromRecords(dialects["JSON-RPC with a handshake"])]),
  );
  expect(agent.send.prompt.params).toEqual({
    sessionId: "=kept.session",
    prompt: [{ type: "text", text: "=prompt.text" }],
  });
  expect(dialect.filter((row) => row.ready)).toHaveLength(1);
});
