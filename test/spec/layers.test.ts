// `extends`, and `events` from a file.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { create } from "../../generators/create.js";
import { generate } from "../../generators/generate.js";
import { presetNames } from "../../generators/project/preset-names.js";
import { readPreset } from "../../generators/project/presets.js";
import { readSpec } from "../../generators/project/project.js";
import { isUpToDate } from "../../generators/reconcile/fresh.js";
import { validate } from "../../generators/validate.js";
import { loadSpec } from "../../schema/load.js";
import { scratch, specWith } from "../support/plugins.js";
import { edit, writeInto } from "../support/tree.js";

/** Gives the path of the first. */
function written(files) {
  const folder = scratch();
  for (const [path, content] of Object.entries(files))
    writeInto(folder, path, typeof content === "string" ? content : stringify(content));
  return join(folder, Object.keys(files)[0]);
}

describe("extends", () => {
  test("merges maps, replaces lists, removes with null, and puts the spec's own rows first", () => {
    const base = specWith({
      agent: { args: ["-a"], env: { A: "1", B: { $match: "=options.model", x: "y" }, C: "3" } },
    });
    const hiding = { when: { type: "text" }, reasoning: { delta: "=event.text" } };
    const own = {
      extends: "./base.yaml",
      agent: { args: ["-b"], env: { A: null, B: { $value: "2" } } },
      dialect: [hiding],
    };
    const { agent, dialect } = readSpec(written({ "own.yaml": own, "base.yaml": base })).facts.spec;
    expect([agent.command, agent.args, agent.env]).toEqual([
      "demo-agent",
      ["-b"],
      { B: { $value: "2" }, C: "3" },
    ]);
    expect(dialect).toEqual([hiding, { when: { type: "done" }, end: "completed" }]);
  });

  test("places each problem in the file that has it", async () => {
    const base = specWith()
      .replace("=prompt.text", "=prompt.txet")
      .replace("=event.text", "=evnet.text");
    const own = "extends: ./in/base.yaml\ndialect:\n  - { when: { type: x }, titel: x }\n";
    const problems = await validate(written({ "own.yaml": own, "in/base.yaml": base }));
    expect(
      problems.map(({ file, source }) => `${file.split("/").at(-1)} ${source.trim()}`),
    ).toEqual([
      "own.yaml - { when: { type: x }, titel: x }",
      "base.yaml text: =prompt.txet",
      "base.yaml delta: =evnet.text",
    ]);
  });

  test.each([
    [
      { "a.yaml": "extends: ./b.yaml", "b.yaml": "extends: ./a.yaml" },
      /in a circle: .*a.yaml → .*b.yaml → .*a.yaml/,
    ],
    [{ "a.yaml": "extends: ./a.yaml" }, /in a circle/],
    [{ "a.yaml": "extends: ./none.yaml" }, /no file .*none.yaml/],
    [{ "a.yaml": "extends: gemnii" }, /no preset "gemnii"/],
  ])("%j is refused", async (files, message) => {
    expect(await validate(written(files))).toMatchObject([
      { line: 1, message: expect.stringMatching(message) },
    ]);
  });

  test("--spec takes the bases along, wherever they are, and an edit to one makes the plugin stale", async () => {
    const spec = written({
      "in/own.yaml": "extends: ../provider.yaml # Kept.\n",
      "provider.yaml": "extends: ./last.yaml\n",
      "last.yaml": specWith(),
    });
    const { folder } = await create({ name: "demo", parent: scratch(), spec });
    expect(readFileSync(join(folder, "provider.yaml"), "utf8")).toMatch(
      /bases\/provider.yaml"? # Kept./,
    );
    expect([isUpToDate(folder), (await generate(folder)).changes]).toEqual([true, []]);
    edit(folder, "bases/last.yaml", (text) => text.replace("demo-agent", "other"));
    expect(isUpToDate(folder)).toBe(false);
    expect((await generate(folder)).changes.map(({ path }) => path)).toContain("src/provider.ts");
  });
});

describe("events from a file", () => {
  const tagged = (method, params) => ({
    type: "object",
    properties: { method: { enum: [method] }, params },
  });
  const item = (type, more) => ({ type: "object", properties: { type: { const: type }, ...more } });
  const schema = {
    oneOf: [
      tagged("item/done", { $ref: "#/definitions/Done" }),
      tagged("unused", { $ref: "#/definitions/Unused" }),
    ],
    definitions: {
      Done: {
        allOf: [
          { properties: { item: { $ref: "#/definitions/Item" } } },
          { properties: { status: { enum: ["ok", "failed"] } } },
        ],
      },
      Item: {
        oneOf: [
          item("text", { text: { type: "string" } }),
          item("list", { items: { type: "array", items: { $ref: "#/definitions/Item" } } }),
        ],
      },
      Unused: { type: "object", properties: { neverRead: { type: "string" } } },
    },
  };
  const rows = [
    {
      when: { method: "item/done", "params.item.type": "text" },
      message: { whole: "=event.params.item.text" },
    },
    {
      when: { method: "item/done", "params.item.type": "list" },
      each: "=event.params.item.items",
      message: { whole: "=it.text" },
    },
    { when: { method: "item/done" }, if: '=event.params.status === "ok"', end: "completed" },
  ];
  const spec = specWith({ events: "./schema.json", dialect: rows });
  const fileOf = (text, json = JSON.stringify(schema)) =>
    written({ "spec.yaml": text, "schema.json": json });

  test("give types for what is read, and no more", async () => {
    const { folder } = await create({ name: "demo", parent: scratch(), spec: fileOf(spec) });
    const types = readFileSync(join(folder, "src/events.ts"), "utf8");
    expect([types.includes('status?: "ok" | "failed"'), /unused|neverRead/i.test(types)]).toEqual([
      true,
      false,
    ]);
    edit(folder, "schema.json", (text) => text.replace('"ok"', '"fine"'));
    await expect(generate(folder)).rejects.toThrow('is never "ok"');
  });

  test.each([
    ["item/done", "item/dnoe"],
    ["params.item.type: text", "params.item.tpye: text"],
    ["params.item.type: text", "params.item.type: txet"],
    ["=event.params.item.text", "=event.params.item.items"],
    ["=it.text", "=it.txet"],
    ['"ok"', '"okay"'],
  ])("make %s as %s an error at its line", async (right, wrong) => {
    expect(await validate(fileOf(spec.replace(right, wrong)))).toMatchObject([
      { severity: "error", source: expect.stringContaining(wrong) },
    ]);
  });

  test.each([
    ['{"$ref":"https://example.com/a.json"}', "only references within the file"],
    ['{"$ref":"#/none"}', "does not have"],
    ["{", "JSON"],
  ])("are refused as %s", async (json, message) => {
    expect(await validate(fileOf(spec, json))).toMatchObject([
      { source: "events: ./schema.json", message: expect.stringContaining(message) },
    ]);
  });

  test("hold the ACP base to the protocol's own schema", async () => {
    const own = (row) => {
      const file = written({
        "spec.yaml": { extends: "acp-agent", events: "./acp.json", dialect: [row] },
      });
      cpSync(
        "node_modules/@agentclientprotocol/sdk/schema/v1/schema.json",
        join(file, "../acp.json"),
      );
      return validate(file);
    };
    const when = { method: "session/update", "params.update.sessionUpdate": "notice" };
    expect(await own({ when, warn: { message: "=event.params.update.title" } })).toEqual([]);
    expect(await own({ when: { method: "session/updaet" } })).toMatchObject([
      { hint: 'Did you mean "session/update"?' },
    ]);
    expect(await own({ when, warn: { message: "=event.params.update.entries" } })).toHaveLength(1);
  });
});

test("a fork with another command is not installed as its base is", () => {
  const [preset] = presetNames().filter((name) =>
    /installation:/.test(readPreset(name, name).spec),
  );
  const installerOf = (own) =>
    loadSpec(`extends: ${preset}\n${own}`, "fork.yaml").facts.spec.recipes.installation;
  expect(installerOf("")).toBeDefined();
  expect(installerOf("agent: { command: fork }")).toBeUndefined();
  expect(
    installerOf("agent: { command: fork }\nrecipes: { installation: { npm: fork } }").npm,
  ).toBe("fork");
});
