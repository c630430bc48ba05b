// test/upgrade has what 0.1.0 left in its authors' hands: for each preset a plugin with a hook, an
// ejected file and a recording, less the files that it generated.
import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { generate } from "../../generators/generate.js";
import { Chat, Sandbox } from "../../templates/testing/index.js";
import { readJson, runTests, scratch, typecheck } from "../support/plugins.js";
import { told } from "../support/puppet.js";
import { edit, treeOf } from "../support/tree.js";

const STORED = "test/upgrade/0.1.0";
const presets = readdirSync(`${STORED}/plugins`);
let roots, results;
beforeAll(async () => {
  const parent = scratch();
  symlinkSync(resolve("node_modules"), join(parent, "node_modules"));
  cpSync(`${STORED}/plugins`, parent, { recursive: true });
  roots = presets.map((preset) => join(parent, preset));
  for (const root of roots) await generate(root);
  results = runTests(roots, "replay", "conformance", "conversation", "declaration");
});

test.each(presets.map((preset, index) => [preset, index]))(
  "%s regenerates, type-checks and passes its tests",
  (preset, index) => {
    const root = roots[index];
    expect([typecheck(root), results[index].failed]).toEqual(["", []]);
    expect(results[index].passed.length).toBeGreaterThan(3);
    const [before, after] = [treeOf(`${STORED}/plugins/${preset}`), treeOf(root)];
    const [ejected] = readJson(root, "provider.lock.json").ejected;
    for (const path of ["provider.yaml", "src/hooks.ts", ejected])
      expect(after[path]).toBe(before[path]);
  },
);

test("an untouched client of a preset is upgraded, and an edited one is left alone", async () => {
  const isUpgraded = (root) => treeOf(root)["src/agent.ts"].includes("./chat/agent.js");
  const edited = scratch();
  cpSync(`${STORED}/plugins/openai-chat`, edited, { recursive: true });
  edit(edited, "src/api.ts", (text) => `${text}// Mine.`);
  await generate(edited);
  expect([roots[presets.indexOf("openai-chat")], edited].map(isUpgraded)).toEqual([true, false]);
});

test("a saved session resumes", async () => {
  const fixture = {
    command: "starter-agent",
    fakeAgent: resolve("test/support/puppet.mjs"),
    prompts: {},
  };
  const sandbox = await Sandbox.open({ root: roots[presets.indexOf("starter")], fixture });
  mkdirSync(join(sandbox.fakes.folder, "data"));
  cpSync(`${STORED}/sessions`, join(sandbox.fakes.folder, "data/sessions"), { recursive: true });
  const [file] = readdirSync(`${STORED}/sessions`);
  const resume = { threadId: "thr_chat", providerThreadId: file.replace(".json", "") };
  const chat = await Chat.start(sandbox, { resume, options: { instructions: "Given before." } });
  const { args, heard } = await told(chat, '[{"tellAs":"text"},{"type":"done"}]');
  await sandbox.close();
  expect(args).toEqual(["--json", "--resume", readJson(STORED, "sessions", file).resumeId]);
  expect(heard.join()).not.toContain("Given before.");
});
