// A spec that `validate` accepts type-checks.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createPlugin, problemsOf, specWith, typecheck } from "../support/plugins.js";
import { expressions, SCALE, SEED } from "../support/random-expressions.js";

const string = { type: "string" };
const FIELDS = {
  word: string,
  n: { type: "integer" },
  yes: { type: "boolean" },
  pick: { enum: ["a", "b"] },
  words: { type: "array", items: string },
  either: {
    anyOf: [string, { type: "null" }, { properties: { word: string }, additionalProperties: true }],
  },
  maybe: { type: ["number", "null"] },
  map: {
    type: "object",
    properties: { word: string },
    required: ["word"],
    additionalProperties: true,
  },
  table: { type: "object", additionalProperties: { type: "number" } },
  any: {},
};
const typed = (type, required) => ({
  type: "object",
  properties: { type: { const: type }, ...FIELDS },
  required,
  additionalProperties: true,
});
// Only an open root can stand bare, as `validate` refuses a field that a closed one lacks.
const under = (root, keys) => [
  /^(input|event)$/.test(root) && keys.includes("word") ? root : `(${root} || null)`,
  ...keys.split(" ").map((key) => `${root}.${key}`),
];
const EVERYWHERE = [
  ...under("options", "permissionMode promptMode model writeRoots provider"),
  ...under("session", "cwd skills"),
  "settings.flag",
  "vars",
  "kept",
  "uid",
];
const FIELD_NAMES = `type ${Object.keys(FIELDS).join(" ")}`;
const PROMPT = under("prompt", "text images compact");

function values(names) {
  const expression = expressions(3, names).map(({ source }) => `=${source}`);
  const looped = expressions(1, [...names, "it"]).map(({ source }) => `=${source}`);
  const value = fc.oneof(
    { weight: 6, arbitrary: expression },
    { weight: 1, arbitrary: fc.tuple(expression, fc.constant("text")) },
    { weight: 1, arbitrary: fc.record({ $if: expression, prompt: expression }) },
    { weight: 1, arbitrary: fc.record({ $each: expression, $if: looped, $value: looped }) },
    { weight: 1, arbitrary: fc.record({ $match: expression, a: expression, $else: expression }) },
  );
  return { expression, value };
}

function row(head, event, keys) {
  const { expression, value } = values([...event, ...event, ...EVERYWHERE]);
  const scalar = fc.constantFrom("a", "z", 1, true, null);
  const when = fc.dictionary(
    fc.constantFrom(...keys),
    fc.oneof(scalar, fc.array(scalar, { minLength: 1, maxLength: 4 })),
    { maxKeys: 2, noNullPrototype: true },
  );
  const reply = values([...event, "allowed", "answers", "choices"]).value;
  const flat = fc.record(
    {
      when,
      if: expression,
      send: value,
      message: fc.record({ delta: value }),
      set: fc.record({ x: value }),
      ask: fc.record({ questions: value, reply }),
      parent: expression,
    },
    { requiredKeys: ["if"], noNullPrototype: true },
  );
  return fc
    .tuple(
      flat,
      fc.array(flat, { maxLength: 2 }),
      fc.option(expression, { nil: undefined, freq: 2 }),
    )
    .map(([outer, rows, each]) => ({
      ...outer,
      ...head,
      when: { ...outer.when, ...head.when },
      each,
      rows: rows.length > 0 ? rows : undefined,
    }));
}

const keys = ["word", "n", "pick", "map.word", "word.deeper", "words.0", "length"];
const launch = values([
  ...EVERYWHERE,
  ...PROMPT,
  ...under("mcp", "url"),
  'files["a"]',
  "attachments",
]).value;
const spec = fc.record({
  provider: fc.record({
    providerOptions: fc.record({
      a: values(["(settings || null)", "settings.flag", "model", "promptMode", "actions"]).value,
    }),
  }),
  agent: fc.record({
    transport: fc.constant("per-turn"),
    args: fc.array(values([...EVERYWHERE, ...PROMPT]).value, { maxLength: 3 }),
    env: fc.record({ A: launch }),
    files: fc.record({ a: launch }),
    send: fc.record({
      prompt: fc.tuple(fc.constant("=prompt.text"), values([...EVERYWHERE, ...PROMPT]).value),
    }),
  }),
  recipes: fc.record({
    models: fc.record({
      args: fc.tuple(values(["cwd"]).value),
      list: values(under("output", "code text lines json")).value,
    }),
  }),
  tools: fc.record({
    a: fc.record({
      command: values([...under("input", "word"), ...under("result", "text")]).value,
    }),
  }),
  bbTools: fc.record({
    a: fc.record({
      description: fc.constant("A"),
      parameters: fc.constant(typed("a", ["word"])),
      result: values([...under("input", FIELD_NAMES), "settings.flag"]).value,
    }),
  }),
  dialect: fc.tuple(
    ...["one", "two", "untyped"].map((type) =>
      row({ when: { type } }, under("event", FIELD_NAMES), keys),
    ),
    row({ on: "exit" }, under("event", "code signal stderr"), ["code", "signal"]),
    row({ on: "stderr" }, under("event", "text"), ["text"]),
    fc.constant({ when: { type: "done" }, hook: "mayWriteAnything", end: "completed" }),
  ),
  settings: fc.constant({ flag: { type: "boolean", label: "Flag" } }),
  events: fc.constant({ one: typed("one", []), two: typed("two", Object.keys(FIELDS)) }),
});

test("random specs that are accepted all type-check, in one run of tsc", async () => {
  const count = 12 * SCALE;
  const isAccepted = (text) => problemsOf(text).every(({ severity }) => severity !== "error");
  const accepted = fc.sample(spec, { seed: SEED, numRuns: count }).map(specWith).filter(isAccepted);
  expect(accepted.length).toBeGreaterThan(count / 2);
  const roots = await Promise.all(accepted.map((text) => createPlugin({ spec: text })));
  const [batch] = roots;
  const include = [...roots.map((root) => join(root, "src/*.ts")), "types"];
  writeFileSync(
    join(batch, "tsconfig.batch.json"),
    JSON.stringify({ extends: "./tsconfig.json", include }),
  );
  expect(typecheck(batch, ["--project", "tsconfig.batch.json"])).toBe("");
});
