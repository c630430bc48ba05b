// A snapshot is not proof: each plugin is type-checked, and runs its own tests.
import { beforeAll, expect, test } from "vitest";
import { presetNames } from "../../generators/project/preset-names.js";
import { ODD_SPEC } from "../support/odd.js";
import { createPlugin, readJson, runTests, specWith, typecheck } from "../support/plugins.js";

const PLUGINS = [
  ...presetNames().map((preset) => [`the preset ${preset}`, { preset, name: "my-own" }]),
  ["acme on define-bridge", { preset: "acme", target: "define-bridge" }],
  [
    "a fork of a preset",
    { spec: "extends: gemini\nprovider: { id: fork, name: Fork }\nagent: { command: fork }\n" },
  ],
  [
    "a spec that extends a preset with code",
    { spec: "extends: openai-chat\nprovider: { id: mine }\n" },
  ],
  ["a spec full of odd text", { spec: ODD_SPEC }],
  [
    "a spec whose command is a path",
    { spec: specWith({ agent: { command: "/opt/some where/agent" } }) },
  ],
  [
    "a spec that ends on exit",
    {
      spec: specWith({
        agent: { transport: "per-turn" },
        dialect: [{ on: "exit", end: "completed" }],
      }),
    },
  ],
  [
    "a new module",
    { spec: specWith({ agent: { transport: "module", command: undefined, send: undefined } }) },
  ],
].map(([name, given], index) => ({ name, given, index }));

let roots, results;
beforeAll(async () => {
  roots = await Promise.all(PLUGINS.map(({ given }) => createPlugin(given)));
  results = runTests(roots);
});

test.each(PLUGINS)("$name type-checks and passes its own tests", ({ index, given }) => {
  expect([typecheck(roots[index]), results[index].failed]).toEqual(["", []]);
  expect(results[index].passed.length).toBeGreaterThan(5);
  if (given.name) expect(readJson(roots[index], "package.json").bbProvider.id).toBe(given.name);
});
