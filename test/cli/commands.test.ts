// The built CLI, as a process.
import { spawn } from "node:child_process";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { USAGES } from "../../bin/usage.js";
import { CLI, cli, createPlugin, readJson, run, scratch, specWith } from "../support/plugins.js";
import { edit, treeOf } from "../support/tree.js";

describe("create", () => {
  test("any name gives a starter, with the next steps and no prompt", () => {
    const parent = scratch();
    expect(cli(parent, ["2nd-agent"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/cd 2nd-agent\n.*try "run ls"/),
    });
    expect(readJson(parent, "2nd-agent/package.json")).toMatchObject({
      name: "bb-plugin-provider-2nd-agent",
      bb: { name: "2nd Agent" },
    });
  });

  test("--spec keeps the author's spec, points it at the local schema, and brings its icon", () => {
    const parent = scratch();
    const icon = '<svg xmlns="http://www.w3.org/2000/svg"/>';
    const spec = `# mine\n${specWith({ provider: { icon: "./mark.svg" } })}`;
    writeFileSync(join(parent, "spec.yaml"), spec);
    writeFileSync(join(parent, "mark.svg"), icon);
    mkdirSync(join(parent, "empty"));
    expect(cli(parent, ["empty", "--spec", "spec.yaml"]).status).toBe(0);
    expect(treeOf(join(parent, "empty"))).toMatchObject({
      "provider.yaml": `# yaml-language-server: $schema=./provider.schema.json\n${spec}`,
      "mark.svg": icon,
    });
    expect(cli(parent, ["generate", "empty", "--check"]).status).toBe(0);
  });

  test.each([
    [["taken"], 1, "already exists"],
    [["Bad_Name"], 1, "lower-case"],
    [["../up"], 1, "lower-case"],
    [["codex"], 1, "reserves"],
    [["fine", "--preset", "qwne"], 1, 'Did you mean "qwen"?'],
    [["fine", "--spec", "taken/notes"], 1, "A spec is a map"],
    [["fine", "--spec", "missing.yaml"], 1, "no such file"],
    [["fine", "--target", "bbb"], 2, 'Did you mean "bb"?'],
    [["fine", "--prest", "x"], 2, 'Did you mean "--preset"?'],
    [["fine", "--spec"], 2, "needs a FILE"],
    [["genrate"], 2, 'the command "generate"'],
    [[], 2, "Give a NAME"],
    [["generate", "taken"], 1, "plugin's folder"],
    [["generate", "--check", "--force"], 2, "only one"],
    [["eject", "taken/notes"], 1, "provider.yaml"],
  ])("%j is refused, with nothing touched and no stack trace", (args, status, message) => {
    const parent = scratch();
    mkdirSync(join(parent, "taken"));
    writeFileSync(join(parent, "taken/notes"), "mine");
    const result = cli(parent, args);
    expect(result).toMatchObject({ status, stderr: expect.stringContaining(message) });
    expect(result.stderr).not.toContain("    at ");
    expect([readdirSync(parent), treeOf(parent)]).toEqual([["taken"], { "taken/notes": "mine" }]);
  });
});

test.each(Object.keys(USAGES))("%s has --help with an example", (name) => {
  expect(cli(".", [name, "--help"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Usage: [^]*Example:\n {2}create-bb-provider /),
  });
});

test("--version is the package's", () =>
  expect(cli(".", ["--version"]).stdout).toBe(`${readJson("package.json").version}\n`));

test("validate shows a code frame, colours only when asked, and keeps escapes as text", () => {
  const folder = scratch();
  writeFileSync(
    join(folder, "provider.yaml"),
    specWith().replace("  name:", '  "nmae\\e[2J": x\n  nmae:'),
  );
  const plain = cli(folder, ["validate"]);
  expect(plain.status).toBe(1);
  expect(plain.stderr).toContain(
    'provider.yaml:5:3: error: provider has no key "nmae".\n  5 │   nmae: Demo\n    │   ^\n  Did you mean "name"?\n',
  );
  expect(plain.stderr).not.toContain("\x1b");
  expect(cli(folder, ["validate"], { env: { NO_COLOR: "", FORCE_COLOR: "1" } }).stderr).toContain(
    "\x1b[31merror",
  );
  expect(JSON.parse(cli(folder, ["validate", "--json"]).stdout)).toMatchObject({
    ok: false,
    problems: [{ line: 4 }, { line: 5, column: 3 }],
  });
});

test("generate --check exits with 1 on drift, and eject ends a conflict", async () => {
  const root = await createPlugin({ preset: "acme" });
  edit(root, "src/host.ts", (text) => `${text}// mine\n`);
  expect(cli(root, ["generate", "--check"])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("-// mine"),
  });
  expect(JSON.parse(cli(root, ["generate", "--json"]).stdout)).toMatchObject({
    ok: false,
    problems: [{ file: "src/host.ts" }],
  });
  expect(cli(join(root, "src"), ["eject", "host.ts"]).status).toBe(0);
  expect(JSON.parse(cli(root, ["generate", "--check", "--json"]).stdout)).toEqual({
    ok: true,
    changes: [],
    problems: [],
  });
});

test("generate --watch survives a broken save, and saves by rename", async ({ onTestFinished }) => {
  const root = await createPlugin({ preset: "acme" });
  const spec = readFileSync(join(root, "provider.yaml"), "utf8");
  const watcher = spawn(process.execPath, [CLI, "generate", "--watch"], { cwd: root });
  onTestFinished(() => void watcher.kill());
  let output = "";
  for (const stream of [watcher.stdout, watcher.stderr])
    stream.on("data", (text) => (output += text));
  const shows = (text) =>
    vi.waitUntil(() => output.includes(text), { timeout: 20_000 }).then(() => (output = ""));
  const save = (text) => {
    writeFileSync(join(root, "swap"), text);
    renameSync(join(root, "swap"), join(root, "provider.yaml"));
  };
  await shows("Watching");
  for (const name of ["One", "Two"]) {
    save("dialect: [");
    await shows("not valid YAML");
    save(spec.replace("Acme Agent", name));
    await shows("updated package.json");
    expect(readJson(root, "package.json").bb.name).toBe(name);
  }
});

test("another project's plopfile loads the generator", () => {
  const project = scratch();
  mkdirSync(join(project, "node_modules"));
  symlinkSync(resolve("."), join(project, "node_modules/create-bb-provider"));
  writeFileSync(
    join(project, "plopfile.mjs"),
    `export default async (plop) => { await plop.load("create-bb-provider"); };`,
  );
  const plop = (...args) =>
    run(process.execPath, [resolve("node_modules/plop/bin/plop.js"), "provider", ...args], {
      cwd: project,
    });
  expect(plop("my-echo", "echo", "bb").status).toBe(0);
  expect(readJson(project, "my-echo/package.json").bbProvider.id).toBe("my-echo");
  expect(plop("my-echo", "echo", "bb")).toMatchObject({
    status: 1,
    output: expect.stringContaining("already exists"),
  });
});

test("--spec takes the hooks beside it along, with what they import, or says that they are to write", () => {
  const cwd = scratch();
  const dialect = [{ hook: "seen", end: "completed" }];
  writeFileSync(join(cwd, "spec.yaml"), specWith({ dialect }));
  expect(cli(cwd, ["bare", "--spec", "spec.yaml"]).stderr).toContain(
    "src/hooks.ts is still to write",
  );
  mkdirSync(join(cwd, "src"));
  const sources = {
    "hooks.ts": 'export { seen } from "./mine.js";\n',
    "mine.ts": "export const seen = () => {};\n",
  };
  for (const [name, content] of Object.entries(sources))
    writeFileSync(join(cwd, "src", name), content);
  expect(cli(cwd, ["hooked", "--spec", "spec.yaml"]).stderr).toBe("");
  for (const [name, content] of Object.entries(sources))
    expect(readFileSync(join(cwd, "hooked/src", name), "utf8")).toBe(content);
});
