import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FUNCTIONS, METHODS } from "../../schema/expressions/library.js";
import { bundle } from "../../templates/testing/host/bundle.js";
import { createPlugin, specWith } from "../support/plugins.js";
import { EVENT, expressions, FORMS, SCALE, SEED } from "../support/random-expressions.js";

test("the random expressions use every method and function", () => {
  const all = FORMS.map(([form]) => form).join(" ");
  expect(
    [...METHODS.keys(), ...FUNCTIONS.keys()].filter((name) => !all.includes(`${name}(`)),
  ).toEqual(["exists"]);
});

test("an expression means what JavaScript and the rules for absent values say", async () => {
  const cases = fc.sample(expressions(2), { seed: SEED, numRuns: 700 * SCALE });
  const rows = cases.map(({ source }, index) => ({
    when: { index },
    set: { value: `=${source}` },
  }));
  const messages = {
    when: { type: "case" },
    send: { a: "=event.nothing", b: "={ c: event.nothing }", d: ["=event.nothing", 1], e: null },
  };
  const root = await createPlugin({
    spec: specWith({ dialect: [...rows, messages, { end: "completed" }] }),
  });
  const { provider } = await import(
    await bundle({ root }, "./src/provider.ts", join(root, "provider.mjs"))
  );
  const json = (value) => JSON.stringify(value ?? undefined);
  const wrong = cases.flatMap(({ source, value }, index) => {
    const vars = {};
    provider.dialect.onLine({ ...EVENT, index }, {}, { vars });
    return json(vars.value) === json(value)
      ? []
      : `${source} gives ${json(vars.value)}, not ${json(value)}`;
  });
  expect(wrong).toEqual([]);

  let sent;
  provider.dialect.onLine(EVENT, { send: (message) => (sent = json(message)) }, {});
  expect(sent).toBe('{"b":{},"d":[1],"e":null}');
});
