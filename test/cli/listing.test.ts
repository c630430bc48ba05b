import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { originOf } from "../../generators/listing/origin.js";
import { checkOverview } from "../../generators/listing/overview.js";
import { cli, createPlugin, readJson, scratch } from "../support/plugins.js";
import { edit, treeOf } from "../support/tree.js";

const setKeys = (root, keys) =>
  edit(root, "package.json", (text) => JSON.stringify({ ...JSON.parse(text), ...keys }));

test("a new plugin lacks only an author and a repository, and then has its three files", async () => {
  const [root, out] = [await createPlugin({ preset: "starter" }), scratch()];
  const list = (...args) => cli(root, ["listing", "--out", out, "--json", ...args]);
  const errors = JSON.parse(list().stdout).problems.filter(({ severity }) => severity === "error");
  expect(errors.map(({ hint }) => hint.split("=")[0])).toEqual([
    "npm pkg set author",
    "npm pkg set repository",
  ]);
  expect(treeOf(out)).toEqual({});

  setKeys(root, { author: "Owl Works <owl@example.com>", repository: "owl-works/plugin" });
  const { entry } = JSON.parse(list().stdout);
  const { bb, name } = readJson(root, "package.json");
  const id = name.replace("bb-plugin-", "");
  const svg = readFileSync(join(root, bb.branding.icon), "utf8");
  const icon = `icons/${id}-${createHash("sha256").update(svg).digest("hex").slice(0, 8)}.svg`;
  expect(entry).toEqual({
    id,
    displayName: bb.name,
    description: expect.stringMatching(/^Run .*Needs the \S+-agent command/),
    icon: { url: `./${icon}` },
    category: "agents-and-providers",
    tags: ["provider", id.replace("provider-", "")],
    author: { name: "Owl Works", github: "owl-works" },
    source: { git: { url: "https://github.com/owl-works/plugin.git", range: ">=0.1.0 <1.0.0" } },
    overview: `./overview/${id}.md`,
  });
  expect(treeOf(out)).toEqual({
    [`entries/${id}.json`]: `${JSON.stringify(entry, null, 2)}\n`,
    [`overview/${id}.md`]: readFileSync(join(root, "PLUGIN_OVERVIEW.md"), "utf8"),
    [icon]: svg,
  });

  const file = join(out, `entries/${id}.json`);
  writeFileSync(file, JSON.stringify({ ...entry, screenshots: ["./one.png"] }));
  setKeys(root, { version: "1.2.0" });
  expect(list().status).toBe(0);
  const mine = readJson(file);
  expect([mine.screenshots, mine.source.git.range]).toEqual([["./one.png"], "^1.2.0"]);
  expect([list("--npm").status, readJson(file)]).toEqual([1, mine]);
  expect(list("--npm", "--force").status).toBe(0);
  expect(readJson(file).source).toEqual({ npm: { package: name, range: "^1.2.0" } });

  edit(root, "provider.yaml", (text) => text.replace(/name: .*/, "name: Other"));
  expect(list().stdout).toContain("behind its spec");
});

test.each([
  "github:a/b",
  "git@github.com:a/b.git",
  "git+ssh://git@github.com/a/b.git",
  "git+https://user:token@github.com/a/b.git#main",
  { url: "https://github.com/a/b/" },
])("the repository %j is listed as an https address with no secret", (repository) => {
  const { source } = originOf({ repository, version: "1.0.0", author: "A" }, "git", expect.fail);
  expect(source.git.url).toBe("https://github.com/a/b.git");
});

test.each([
  ["Runs threads!\n", 1, "must not open with the description"],
  ["Hi\n\n# Title\n", 3, "no title"],
  ["A <b>word</b>\n", 1, "no HTML"],
  ["![a](https://example.com/a.png)\n", 1, "no image"],
  ["| a | b |\n| - | - |\n", 2, "no table"],
  ["Text[^1]\n", 1, "no footnote"],
  ["- [ ] later\n", 1, "no task list"],
  ["See [it](./README.md)\n", 1, "https://"],
  ["\x1b[0m\n", 1, "no control character"],
  ["word\n".repeat(801), 801, "at most 4000"],
])("the overview %# is refused at its line", (text, line, message) => {
  expect(checkOverview("f", text, "Runs threads")).toMatchObject([
    { line, message: expect.stringContaining(message) },
  ]);
});

test("an overview can hold code, escaped marks, rules and https links", () => {
  const text = "## A\n\n`<b>` \\<i\\> [a](https://example.com)\n\n---\n\n```\n# x\n| - |\n```\n";
  expect(checkOverview("f", text, "Runs threads")).toEqual([]);
});
