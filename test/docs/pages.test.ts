// The README and the pages under docs/ say what the product does.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { USAGES } from "../../bin/usage.js";
import { presetNames } from "../../generators/project/preset-names.js";
import { validate } from "../../generators/validate.js";
import { FUNCTIONS, METHODS } from "../../schema/expressions/library.js";
import { CLI, createPlugin, run, scratch, specWith, typecheck } from "../support/plugins.js";
import { edit } from "../support/tree.js";

const PAGES = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(page, "utf8");

function blocksOf(page, ...languages) {
  return [...read(page).matchAll(/^```(\w+)\n([^]*?)^```/gm)]
    .map(([, language, text]) => ({ page, language, text }))
    .filter(({ language }) => languages.includes(language));
}

/** A part of a spec is laid over a small whole one. */
function completed(text) {
  const part = parse(text);
  if (part.specVersion) return text;
  const ending = { when: { type: "the end" }, end: "completed" };
  return specWith({ ...part, dialect: [...(part.dialect ?? []), ending] });
}

test.each(PAGES.flatMap((page) => blocksOf(page, "yaml")))(
  "YAML block %# is valid, in $page",
  async ({ text }) => {
    const file = join(scratch(), "spec.yaml");
    writeFileSync(file, completed(text));
    expect(await validate(file)).toEqual([]);
  },
);

test("the hooks and the module of the regeneration page type-check", async () => {
  const page = "docs/regeneration.md";
  const [[spec], [hooks, agent]] = [blocksOf(page, "yaml"), blocksOf(page, "ts")];
  const hooked = await createPlugin({
    spec: completed(spec.text),
    files: { "src/hooks.ts": `import type { Hooks } from "./hook-types.js";\n${hooks.text}` },
  });
  const module = await createPlugin({
    spec: specWith({ agent: { transport: "module", command: undefined, send: undefined } }),
    files: { "src/agent.ts": `import type { Agent } from "./runtime/index.js";\n${agent.text}` },
  });
  expect([typecheck(hooked), typecheck(module)]).toEqual(["", ""]);
});

function applyDiff(folder, diff) {
  const without = (sign) =>
    diff.replace(new RegExp(`^[${sign}].*\n`, "gm"), "").replace(/^./gm, "");
  edit(folder, "provider.yaml", (text) => text.replace(without("+"), () => without("-")));
}

test.each(PAGES.filter((page) => blocksOf(page, "console").length > 0))(
  "the commands of %s print what it shows",
  (page) => {
    let cwd = scratch();
    const bin = join(cwd, "bin");
    mkdirSync(bin);
    symlinkSync(CLI, join(bin, "create-bb-provider"));
    symlinkSync(resolve("node_modules"), join(cwd, "node_modules"));
    const env = { PATH: [bin, resolve("docs/examples"), process.env.PATH].join(delimiter) };

    for (const { language, text } of blocksOf(page, "console", "diff")) {
      if (language === "diff") applyDiff(cwd, text);
      for (const step of language === "console" ? text.split(/^\$ /m).slice(1) : []) {
        const [command, ...shown] = step.trimEnd().split("\n");
        if (command.startsWith("cd ")) {
          cwd = join(cwd, command.slice(3));
          continue;
        }
        const { status, output } = run("sh", ["-c", command], { cwd, env });
        for (const line of shown) expect(output, command).toContain(line);
        if (shown.length === 0) expect(status, `${command}\n${output}`).toBe(0);
      }
    }
  },
);

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const isBroken = (link) => {
    const [path, anchor] = link.split("#");
    const file = path ? join(dirname(page), path) : page;
    if (!existsSync(file) || !anchor) return !existsSync(file);
    return ![...read(file).matchAll(/^#+ (.*)/gm)].some(([, heading]) => slug(heading) === anchor);
  };
  const links = [...read(page).matchAll(/\]\((?!https:)([^)\s]+)\)/g)].map(([, link]) => link);
  expect(links.filter(isBroken)).toEqual([]);
});

describe("nothing is left out of", () => {
  const options = Object.values(USAGES).flatMap((usage) =>
    Object.keys(usage.options).map((name) => `--${name}`),
  );
  test.each([
    ["docs/commands.md", options],
    ["docs/presets.md", presetNames()],
    ["docs/expressions.md", [...FUNCTIONS.keys(), ...METHODS.keys()]],
  ])("%s", (page, names) => {
    expect(names.filter((name) => !read(page).includes(`\`${name}`))).toEqual([]);
  });
});
