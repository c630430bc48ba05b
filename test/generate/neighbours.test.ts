// generate among other tools and other runs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  cpSync,
  linkSync,
  lstatSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { eject } from "../../generators/eject.js";
import { generate } from "../../generators/generate.js";
import { CLI, cli, createPlugin, readJson, run, scratch } from "../support/plugins.js";
import { edit, treeOf } from "../support/tree.js";

let pristine, parent, root;
const change = (from, to, folder = root) =>
  edit(folder, "provider.yaml", (text) => text.replace(from, to));
const rename = () => change("name: Acme Agent", "name: Apex");
const addHook = (name, folder) =>
  change("dialect:\n", `dialect:\n  - { when: { type: ${name} }, hook: ${name} }\n`, folder);
beforeAll(async () => {
  pristine = await createPlugin({ preset: "acme", hasModules: false });
  addHook("first", pristine);
  await generate(pristine);
});
beforeEach(() => {
  parent = scratch();
  cpSync(pristine, (root = join(parent, "acme")), { recursive: true });
});

test("runs at once all succeed, and leave what one would", async () => {
  const alone = scratch();
  cpSync(pristine, alone, { recursive: true });
  await generate(alone, { target: "define-bridge" });
  const slow = join(parent, "slow.cjs");
  writeFileSync(
    slow,
    `const fs = require("fs"), { renameSync } = fs;
    fs.renameSync = (...args) => { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15); renameSync(...args); };
    require("module").syncBuiltinESMExports();`,
  );
  const start = () =>
    once(
      spawn(process.execPath, ["-r", slow, CLI, "generate", root, "--target", "define-bridge"]),
      "close",
    );
  expect((await Promise.all([start(), start(), start()])).map(([code]) => code)).toEqual([0, 0, 0]);
  expect(treeOf(root)).toEqual(treeOf(alone));
});

test("a run that was killed holds up no other", async () => {
  writeFileSync(join(root, ".provider-staging-owner"), run("sh", ["-c", "echo $$"]).stdout);
  rename();
  await generate(root);
  expect(Object.keys(treeOf(root)).filter((path) => path.includes("staging"))).toEqual([]);
});

test("an author's file keeps its mode and its links", async () => {
  const [hooks, real, twin] = ["src/hooks.ts", "src/real.ts", "twin.json"].map((path) =>
    join(root, path),
  );
  renameSync(hooks, real);
  symlinkSync("real.ts", hooks);
  chmodSync(real, 0o755);
  linkSync(join(root, "package.json"), twin);
  addHook("second");
  rename();
  await generate(root);
  expect([lstatSync(hooks).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o755]);
  expect([readFileSync(real, "utf8"), readJson(twin).bb.name]).toEqual([
    expect.stringContaining("second"),
    "Apex",
  ]);
});

test.each([
  [
    "is not UTF-8",
    (hooks) => writeFileSync(hooks, "// café\nexport const first = 1;", "latin1"),
    "not UTF-8",
  ],
  [
    "is a link out of the plugin",
    (hooks) => {
      renameSync(hooks, join(parent, "hooks.ts"));
      symlinkSync("../../hooks.ts", hooks);
    },
    "leads out",
  ],
])("an author's file that %s is refused, and nothing is written", async (_, spoil, message) => {
  const hooks = join(root, "src/hooks.ts");
  spoil(hooks);
  addHook("second");
  const before = [treeOf(root), readFileSync(hooks)];
  await expect(generate(root)).rejects.toThrow(message);
  expect([treeOf(root), readFileSync(hooks)]).toEqual(before);
});

test("an ejected file that the spec has left behind is named, until it is ejected again", async () => {
  await eject(join(root, "src/dialect.ts"));
  rename();
  expect((await generate(root)).warnings).toEqual([]);
  change("dialect:\n", "dialect:\n  - when: { type: noise }\n");
  for (const args of [["--check"], [], []]) {
    const { stdout, stderr } = cli(root, ["generate", ...args]);
    expect(stderr).toContain("src/dialect.ts: warning: This ejected file no longer follows");
    expect(stdout).not.toContain("Everything");
  }
  await eject(join(root, "src/dialect.ts"));
  expect((await generate(root)).warnings).toEqual([]);
});

test("a formatter run from the folder above is no edit, but an edit after it is", async () => {
  const prettier = resolve("node_modules/prettier/bin/prettier.cjs");
  const files = ["src/*.ts", "src/runtime/bb/*.ts", "*.json", "test/kit/host/*.mjs"].map(
    (glob) => `acme/${glob}`,
  );
  expect(
    run(
      process.execPath,
      [prettier, "--write", "--no-semi", "--single-quote", "--use-tabs", ...files],
      { cwd: parent },
    ).status,
  ).toBe(0);
  expect((await generate(root, { check: true })).changes).toEqual([]);
  rename();
  expect((await generate(root)).changes.map(({ path }) => path)).toEqual([
    "PLUGIN_OVERVIEW.md",
    "src/declaration.ts",
    "src/provider.ts",
    "package.json",
  ]);
  edit(root, "src/host.ts", (text) => text.replace("/** Every", "/** Each"));
  await expect(generate(root)).rejects.toThrow("has been edited");
});

test("after a git merge, the lock is settled with all that either side recorded", async () => {
  const git = (...args) =>
    run(
      "git",
      [
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@example.com",
        "-c",
        "merge.conflictStyle=diff3",
        ...args,
      ],
      { cwd: root },
    );
  const commit = async () => {
    await generate(root);
    git("add", "--all");
    git("commit", "-m", "A change");
  };
  git("init", "-b", "main");
  await commit();
  git("checkout", "-b", "side");
  rename();
  await eject(join(root, "src/app.tsx"));
  await commit();
  git("checkout", "main");
  change("label: Acme 1,", "label: Acme One,");
  change(
    "name: Acme Agent\n  description: The acme-agent CLI\n  icon: ./icons/acme.svg\n",
    "$&  family: apex\n",
  );
  await eject(join(root, "src/host.ts"));
  await commit();
  expect(git("merge", "side").stdout).toMatch(/CONFLICT.*provider\.lock\.json/);
  await generate(root);
  expect(readJson(root, "provider.lock.json")).toMatchObject({
    preset: "acme",
    ejected: ["src/app.tsx", "src/host.ts"],
  });
  expect(treeOf(root)["src/declaration.ts"]).toMatch(/Apex[^]*Acme One/);
  expect(readJson(root, "package.json").bbProvider).toMatchObject({
    displayName: "Apex",
    family: "apex",
  });
  expect((await generate(root)).changes).toEqual([]);
});

test("the manifest names no package that a registry may lack", () => {
  const { engines: _, ...manifest } = readJson(root, "package.json");
  expect(JSON.stringify(manifest)).not.toContain("@get-bb/");
});
