// A snapshot is not proof: each preset's plugin is type-checked, tested and bundled.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { presetNames, readPreset } from "../../generators/presets.js";
import { validate } from "../../generators/validate.js";
import { cli, createPlugin, readJson, runTests, specWith, typecheck } from "../support/plugins.js";
import { treeOf } from "../support/tree.js";

describe.each(presetNames())("the preset %s", (preset) => {
  test("gives a plugin that type-checks and passes its own tests, under any name", async () => {
    const root = await createPlugin({ preset, name: "my-own" });
    expect(readJson(root, "package.json").bbProvider.id).toBe("my-own");
    expect(typecheck(root)).toBe("");
    const { status, output } = runTests(root);
    expect(status, output).toBe(0);
  });

  test("bundles with no node_modules, where only bb's own imports are external", async () => {
    const root = await createPlugin({ preset, hasModules: false });
    const { server, host, app } = readJson(root, "package.json").bb;
    const options = {
      absWorkingDir: root,
      bundle: true,
      write: false,
      format: "esm",
      outdir: "dist",
      external: ["@get-bb/plugin-sdk", "react"],
    };
    expect(
      (await build({ ...options, entryPoints: [server, host], platform: "node" })).warnings,
    ).toEqual([]);
    if (app)
      expect(
        (await build({ ...options, entryPoints: [app], platform: "browser" })).warnings,
      ).toEqual([]);
  });

  test("has a timeline for each of its transcripts, and a short spec", () => {
    const { files, spec } = readPreset(preset, preset);
    const transcripts = [...files.keys()].filter((path) =>
      /^test\/transcripts\/.*\.jsonl$/.test(path),
    );
    expect(
      transcripts.filter((path) => !files.has(path.replace(/jsonl$/, "timeline.txt"))),
    ).toEqual([]);
    expect(spec.split("\n").length).toBeLessThan(200);
  });
});

test.each([
  ["a plain one", {}],
  [
    "one that ends only on exit",
    { agent: { transport: "per-turn" }, dialect: [{ on: "exit", end: "completed" }] },
  ],
  ["one whose command is a path", { agent: { command: "/opt/some where/agent" } }],
  ["a module", { agent: { transport: "module", command: undefined, send: undefined } }],
])("a spec with no fake of its own still passes its tests: %s", async (_, changes) => {
  const root = await createPlugin({ spec: specWith(changes) });
  expect(typecheck(root)).toBe("");
  const { status, output } = runTests(root, "conformance");
  expect(status, output).toBe(0);
});

test("a plugin gets only the engine modules that its spec uses", async () => {
  const paths = Object.keys(treeOf(await createPlugin({ spec: specWith() }))).join("\n");
  expect(paths).toContain("src/runtime/transport/cli.ts");
  expect(paths).not.toMatch(
    /mcp|transport\/module|recipes\/(health|probe)|json-schema|define-bridge|app/,
  );
});

test("templates put every value through a helper", () => {
  const templates = ["templates/plugin", "templates/starter"]
    .flatMap((folder) => Object.entries(treeOf(folder)))
    .filter(([path]) => path.endsWith(".hbs"));
  const bare = templates.flatMap(([path, text]) =>
    (text.match(/\{\{(?!(ts|yaml|md|code) |[#/](if|each)\b|else\}\}).*?\}\}/g) ?? []).map(
      (tag) => `${path}: ${tag}`,
    ),
  );
  expect([templates.length > 10, bare]).toEqual([true, []]);
});

test("text in a spec stays text", async () => {
  const odd = "a\"b'c`d${process.exit(3)}*/{{x}}</script>\\\u2028$&";
  const schema = {
    type: "object",
    description: odd,
    properties: { type: { const: odd }, [odd]: { enum: [odd], description: odd } },
  };
  const spec = specWith({
    provider: {
      name: odd,
      description: odd,
      models: [{ id: odd, label: odd }],
      bridgeOptions: { [odd]: odd },
    },
    settings: {
      "odd-key": { type: "select", label: odd, options: [odd], default: odd, env: "ODD" },
    },
    agent: { args: [odd], env: { ODD: odd }, send: { prompt: { [odd]: "=prompt.text" } } },
    events: { odd: schema, "0-dd": schema, "0_dd": schema },
    tools: { [odd]: { command: odd, presentation: { title: odd } } },
    extensions: { "1st": { item: schema } },
    renderers: ["1st", "command"],
    bbTools: { odd: { description: odd, parameters: schema, result: odd } },
    dialect: [
      { when: { type: odd, [odd.replaceAll(".", "")]: odd }, message: { whole: odd } },
      { when: { type: "done" }, end: "completed" },
    ],
  });
  const root = await createPlugin({ spec });
  expect(readJson(root, "package.json").bb.name).toBe(odd);
  expect(readFileSync(join(root, "README.md"), "utf8")).not.toContain("</script>");
  expect(typecheck(root)).toBe("");
  const { status, output } = runTests(root);
  expect(status, output).toBe(0);
  expect(typecheck(await createPlugin({ spec, target: "define-bridge" }))).toBe("");
});

test("a copy of an unsafe preset is pointed to the changelog at every run, and no preset is one", async () => {
  const { spec } = readPreset("pi-rpc", "pi-rpc");
  const root = await createPlugin({ spec: spec.replace(/^ +protect: .*\n/m, "") });
  for (const _ of [1, 2])
    expect(cli(root, ["generate"]).stderr).toMatch(/is unsafe[^]*CHANGELOG\.md/);
  for (const preset of presetNames())
    expect(await validate(await createPlugin({ preset }))).toEqual([]);
});
