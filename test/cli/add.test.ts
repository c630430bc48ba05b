import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { add } from "../../generators/add/add.js";
import { insert } from "../../generators/add/insert.js";
import { generate } from "../../generators/generate.js";
import { cli, createPlugin, run, runTests, scratch, typecheck } from "../support/plugins.js";
import { edit, treeOf } from "../support/tree.js";

const specOf = (root) => readFileSync(join(root, "provider.yaml"), "utf8");

/** The lines of `before` that are not in `after`, in their order. */
function lost(before, after) {
  const rest = after.split(/(?<=\n)/);
  return before.split(/(?<=\n)/).filter((line) => {
    const at = rest.indexOf(line);
    rest.splice(0, at + 1);
    return at < 0;
  });
}

test("each kind changes no other line, and the plugin type-checks and passes its tests", async () => {
  const root = await createPlugin({ preset: "starter" });
  const before = specOf(root);
  for (const args of [
    ["setting", "region", "--option", "eu", "--option", "no", "--env", "REGION"],
    ["setting", "isLoud", "--type", "boolean", "--description", 'a: "b" #c'],
    ["bb-tool", "look_up"],
    ["renderer", "tool"],
    ["extension", "sticky-note", "--label", "=1 + 1"],
  ])
    expect(cli(root, ["add", ...args]), args.join(" ")).toMatchObject({ status: 0, stderr: "" });
  expect(lost(before, specOf(root))).toEqual([]);
  expect(parse(specOf(root))).toMatchObject({
    settings: {
      region: { type: "select", label: "Region", options: ["eu", "no"], env: "REGION" },
      isLoud: { type: "boolean", label: "Is Loud", description: 'a: "b" #c', default: false },
    },
    bbTools: { look_up: { result: "=input.text" } },
    renderers: ["tool", "sticky-note"],
  });
  const tree = treeOf(root);
  expect(tree["src/dialect.ts"]).toContain('pending: "=1 + 1"');
  expect(Object.keys(tree)).toContain("src/rows/sticky-note.tsx");
  expect((await generate(root, { check: true })).changes).toEqual([]);
  expect(typecheck(root)).toBe("");
  expect(runTests([root])).toMatchObject([
    { failed: [], passed: expect.arrayContaining(["the generated files are up to date"]) },
  ]);
});

test("what cannot be added exits with 1 or 2, and nothing is written", async () => {
  const root = await createPlugin({ preset: "echo" });
  edit(root, "src/server.ts", (text) => `${text}export const mine = 1;\n`);
  const before = treeOf(root);
  for (const [args, status, said] of [
    [["setting", "shout"], 1, /provider\.yaml:\d+:3: error: The name "shout" is in use/],
    [["bb-tool", "echo_stamp"], 1, /is in use/],
    [["extension", "mood"], 1, /is in use/],
    [["renderer", "receipt"], 1, /is in use/],
    [["renderer", "mood"], 1, /No kind of row is called "mood"/],
    [["setting", "a: b"], 1, /cannot be added/],
    [["setting", "__proto__"], 1, /__proto__/],
    [["setting", "fine"], 1, /src\/server\.ts: error: This generated file has been edited/],
    [["seting", "x"], 2, /Did you mean "setting"/],
    [["setting"], 2, /Give a NAME/],
    [["renderer", "tool", "--env", "X"], 2, /--env is not for/],
  ])
    expect(cli(root, ["add", ...args]), args.join(" ")).toMatchObject({
      status,
      stderr: expect.stringMatching(said),
    });
  expect(treeOf(root)).toEqual(before);
});

test("a spec keeps its line ends and its byte order mark, and what it inherits", async () => {
  const root = await createPlugin({ spec: "extends: acme\nprovider: { id: fork, name: Fork }\n" });
  const before = `\uFEFF${specOf(root).replaceAll("\n", "\r\n")}`;
  writeFileSync(join(root, "provider.yaml"), before);
  await expect(add(root, "setting", { name: "apiBase" })).rejects.toThrow("is in use");
  await add(root, "extension", { name: "note" });
  const after = specOf(root);
  expect([after.startsWith(before), /[^\r]\n/.test(after)]).toEqual([true, false]);
  expect(parse(after).renderers).toEqual(["tool", "command", "note"]);
});

describe("an entry goes into", () => {
  const entry = { b: { x: 1 } };
  test.each([
    [
      "a map that a comment follows",
      "s:\n    a: 1 # one\n\n# Next\nt: 1\n",
      "s:\n    a: 1 # one\n    b: { x: 1 }\n\n# Next\nt: 1\n",
    ],
    [
      "a map that ends in a block of text",
      "s:\n  a: |\n    text\nt: 1\n",
      "s:\n  a: |\n    text\n  b: { x: 1 }\nt: 1\n",
    ],
    ["a map on one line", "s: { a: 1, }\n", "s: { a: 1, b: { x: 1 }, }\n"],
    ["an empty map", "s: {}\n", "s: {b: { x: 1 }}\n"],
    ["a file with no last line end", "t: 1", "t: 1\n\ns:\n  b: { x: 1 }"],
    ["a file with an end marker", "---\nt: 1\n...\n", "---\nt: 1\n\ns:\n  b: { x: 1 }\n...\n"],
    ["JSON", '{\n  "t": 1\n}\n', '{\n  "t": 1, s: { b: { x: 1 } }\n}\n'],
  ])("%s", (_, before, after) => expect(insert("f", before, "s", entry)).toBe(after));

  test("a list in either style", () => {
    const lists = ["s:\n- a\nt: 1\n", "s: [a]\n"];
    expect(lists.map((text) => insert("f", text, "s", ["b"]))).toEqual([
      "s:\n- a\n- b\nt: 1\n",
      "s: [a, b]\n",
    ]);
  });

  test.each(["s: null\n", "t: &t { a: 1 }\ns: *t\n", "s: &s { a: 1 }\nt: *s\n"])(
    "no section where it would mean something else: %j",
    (text) => expect(() => insert("f", text, "s", entry)).toThrow("Nothing can be added to s"),
  );
});

test("another project's plopfile has the same generators", async () => {
  const [project, root] = [scratch(), await createPlugin({ preset: "starter" })];
  mkdirSync(join(project, "node_modules"));
  symlinkSync(resolve("."), join(project, "node_modules/create-bb-provider"));
  writeFileSync(
    join(project, "plopfile.mjs"),
    `export default (plop) => plop.load("create-bb-provider");`,
  );
  const plop = (...args) =>
    run(process.execPath, [resolve("node_modules/plop/bin/plop.js"), ...args], { cwd: project });
  expect(plop("setting", "size", root, "Size", "How big", "number", "SIZE").status).toBe(0);
  expect(parse(specOf(root)).settings.size).toEqual({
    type: "number",
    label: "Size",
    description: "How big",
    env: "SIZE",
  });
  expect(plop("renderer", "tool", root).status).toBe(0);
  expect(plop("renderer", "tool", root)).toMatchObject({
    status: 1,
    output: expect.stringContaining("is in use"),
  });
});
