import { Ajv } from "ajv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { validator } from "../../templates/runtime/json-schema.js";

const key = fc.constantFrom("a", "b");
const small = fc.integer({ min: -1, max: 3 });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, 0.5, "", "a", "😀😀"),
    small,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(key, tie("value"), { noNullPrototype: true }),
  ),
}));
const keywords = (inner) => ({
  type: fc.constantFrom("object", "array", "string", "number", "integer", "boolean", "null", [
    "string",
    "null",
  ]),
  const: value,
  enum: fc.uniqueArray(value, { minLength: 1, maxLength: 3, selector: (each) => typeof each }),
  minimum: small,
  exclusiveMaximum: small,
  maxLength: fc.nat(2),
  minItems: fc.nat(2),
  pattern: fc.constantFrom("^a", "^.{2}$"),
  required: fc.uniqueArray(key),
  ...(inner && {
    properties: fc.dictionary(key, inner),
    additionalProperties: fc.oneof(fc.boolean(), inner),
    items: inner,
    anyOf: fc.array(inner, { minLength: 1, maxLength: 2 }),
    oneOf: fc.array(inner, { minLength: 1, maxLength: 2 }),
    allOf: fc.array(inner, { minLength: 1, maxLength: 2 }),
    $ref: fc.constant("#/definitions/named"),
  }),
});
const some = (fields) =>
  fc
    .subarray(Object.keys(fields), { maxLength: 2 })
    .chain((names) => fc.record(Object.fromEntries(names.map((name) => [name, fields[name]]))));
const leaf = some(keywords());

test("the plugin's validator agrees with Ajv", () => {
  const ajv = new Ajv({ strict: false });
  fc.assert(
    fc.property(
      some(keywords(leaf)),
      leaf,
      fc.array(value, { minLength: 10 }),
      (top, named, values) => {
        const schema = { ...top, definitions: { named } };
        const [ours, theirs] = [validator(schema), ajv.compile(schema)];
        for (const each of values) expect(ours.is(each), JSON.stringify(each)).toBe(theirs(each));
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("an issue says where it is", () => {
  const list = validator({ type: "array", items: { properties: { n: { type: "integer" } } } });
  expect(() => list.parse([{ n: 1 }, { n: "2" }])).toThrow("1.n must be integer");
});
