import fc from "fast-check";
import { expect, test } from "vitest";
import { printDraft, read } from "../../generators/infer/draft.js";
import { inferSpec } from "../../generators/infer/infer.js";
import { observe } from "../../generators/infer/lines/observe.js";
import { loadSpec } from "../../schema/load.js";
import { out } from "./dialects.js";
import { fromRecords } from "./drafting.js";

const ID = "5b0c7f0e-41a3-4d52-9c1e-7a2f6d8e9b10";
const word = fc.constantFrom(
  ..."type text id name tool done error input output command content status session_id".split(" "),
  ..."call result usage retry errorMessage denied exit_code path method jsonrpc failed".split(" "),
  ..."a.b $if =x constructor 0 --resume --model -p session/new session.id".split(" "),
  "",
  "two words",
  "it's: #1",
  "exit code 3",
  "HTTP 401",
  "*/ `${x}` \\",
  "=prompt.text",
  ID,
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    word,
    fc.constantFrom(0, 1, 7, 401, true, false, null),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(word, tie("value"), { maxKeys: 4 }),
  ),
}));
/** Random fields alone would seldom make a call or a result. */
const core = fc.constantFrom(
  {},
  {},
  { type: "tool_call", id: "c1", name: "edit" },
  { type: "tool_call", id: "c1", name: "sh", input: { command: "ls" } },
  { type: "tool_result", id: "c1" },
  { type: "error" },
  { type: "done" },
);
const line = fc
  .tuple(core, fc.dictionary(word, value, { maxKeys: 5 }))
  .map(([fixed, fields]) => JSON.stringify({ ...fields, ...fixed }));
const record = fc.oneof(
  { weight: 8, arbitrary: line.map((out) => ({ out })) },
  fc.oneof(line, word).map((text) => ({ in: text })),
  fc.oneof(
    word.map((err) => ({ err })),
    fc.constant({ eof: true }),
  ),
);
const run = fc
  .tuple(fc.array(word, { maxLength: 5 }), fc.array(record, { maxLength: 8 }), line, fc.nat(1))
  .map(([spawn, records, out, exit]) => [{ spawn }, ...records, { out }, { exit }]);
const transcripts = fc.array(run.map(fromRecords), { minLength: 1, maxLength: 2 });

test("whatever the lines, the first draft is a valid spec", () => {
  fc.assert(
    fc.property(transcripts, (all) => {
      const draft = printDraft(read(observe(all), new Set()));
      expect(() => loadSpec(draft, "draft.yaml"), draft).not.toThrow();
    }),
    { seed: 7, numRuns: 200 },
  );
});

test("and so is what the self-check makes of it", async () => {
  await fc.assert(
    fc.asyncProperty(transcripts, async (all) => {
      const draft = await inferSpec(all);
      expect(() => loadSpec(draft, "draft.yaml"), draft).not.toThrow();
    }),
    { seed: 7, numRuns: 5 },
  );
});

test("a guess that is beyond a spec's limits is left out, and the draft says so", async () => {
  const events = [{ type: "text", ["x".repeat(5000)]: "Hello there." }, { type: "done" }];
  const draft = await inferSpec([fromRecords(out(...events))]);
  expect(draft).toContain("UNSURE: The guesses are left out");
  expect(() => loadSpec(draft, "draft.yaml")).not.toThrow();
});
