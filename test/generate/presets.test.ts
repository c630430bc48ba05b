import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { presetNames } from "../../generators/project/preset-names.js";
import { advisoriesFor, readPreset } from "../../generators/project/presets.js";
import { loadSpec } from "../../schema/load.js";
import { ODD, ODD_SPEC } from "../support/odd.js";
import { cli, createPlugin, readJson, specWith, typecheck } from "../support/plugins.js";
import { treeOf } from "../support/tree.js";

describe.each(presetNames())("the preset %s", (preset) => {
  test("has starter files that import only the public surface", async () => {
    const root = await createPlugin({ preset });
    const { generated } = readJson(root, "provider.lock.json");
    const imports = Object.entries(treeOf(root)).flatMap(([path, content]) =>
      path in generated ? [] : (content.match(/\/(runtime|kit)\/[^"]*(?=";)/g) ?? []),
    );
    expect(
      imports.filter((path) => !/^\/(runtime|runtime\/app|kit)\/index\.js$/.test(path)),
    ).toEqual([]);
  });

  test("bundles with no node_modules, where only bb's own imports and its dependencies are external", async () => {
    const root = await createPlugin({ preset, hasModules: false });
    const {
      bb: { server, host, app },
      dependencies,
    } = readJson(root, "package.json");
    const options = {
      absWorkingDir: root,
      bundle: true,
      write: false,
      format: "esm",
      outdir: "dist",
      external: ["@get-bb/plugin-sdk", "react", ...Object.keys(dependencies ?? {})],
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
    expect(spec.replace(/^testing:[^]*/m, "").split("\n").length).toBeLessThan(220);
  });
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
  const root = await createPlugin({ spec: ODD_SPEC });
  expect(readJson(root, "package.json").bb.name).toBe(ODD);
  expect(readFileSync(join(root, "README.md"), "utf8")).not.toContain("</script>");
  expect(typecheck(await createPlugin({ spec: ODD_SPEC, target: "define-bridge" }))).toBe("");
});

test("a copy of an unsafe preset is pointed to the changelog at every run, and no preset is one", async () => {
  const { spec } = readPreset("pi-rpc", "pi-rpc");
  const root = await createPlugin({ spec: spec.replace(/^ +protect: .*\n/m, "") });
  for (const _ of [1, 2])
    expect(cli(root, ["generate"]).stderr).toMatch(/is unsafe[^]*CHANGELOG\.md/);
  for (const preset of presetNames())
    expect(advisoriesFor(loadSpec(readPreset(preset, preset).spec, "f").facts.spec)).toEqual([]);
});
