import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { derivedFiles } from "../../generators/build/index.js";
import { presetNames } from "../../generators/project/preset-names.js";
import { readPreset } from "../../generators/project/presets.js";
import { readJson } from "../support/plugins.js";

const schema = readJson("schema/provider.schema.json");

test("the editor schema and the reference page are what the zod schema gives (else: npm run update)", async () => {
  for (const [path, content] of Object.entries(await derivedFiles()))
    expect(readFileSync(path, "utf8") === content, path).toBe(true);
});

test("every key has a description", () => {
  const keysOf = (node) =>
    typeof node === "object" && node
      ? [
          ...([node.type].flat().includes("object") ? Object.entries(node.properties ?? {}) : []),
          ...Object.values(node).flatMap(keysOf),
        ]
      : [];
  expect(keysOf(schema).length).toBeGreaterThan(250);
  expect(
    keysOf(schema)
      .filter(([, { description }]) => !description)
      .map(([key]) => key),
  ).toEqual([]);
});

const validate = new Ajv({ strict: false }).compile(schema);

test.each(presetNames())(
  "an editor accepts the preset %s, and refuses a misspelt key in it",
  (name) => {
    const spec = parse(readPreset(name, "demo").spec, { merge: true });
    expect(validate(spec), JSON.stringify(validate.errors)).toBe(true);
    expect(validate({ ...spec, dialect: [{ mesage: {} }] })).toBe(false);
  },
);

test("an editor accepts a spec that extends another, and wants the usual keys of any other", () => {
  const layer = { agent: { args: null }, recipes: { models: null }, events: "./events.json" };
  expect([validate({ extends: "gemini", ...layer }), validate(layer)]).toEqual([true, false]);
});
