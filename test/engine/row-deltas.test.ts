// Rows are written as JSON by hand, so JSON.parse is the judge of what they say.
import fc from "fast-check";
import { expect, test } from "vitest";
import { toRowDelta } from "../../templates/runtime/bb/row-deltas.js";
import { Outbox } from "../../templates/runtime/timeline/outbox.js";
import { present } from "../../templates/runtime/timeline/presentation.js";
import { toolRow } from "../../templates/runtime/timeline/rows.js";

const unit = fc.constantFrom(...'ab "\\/\n\0\x1f\u2028é😀},:', "\ud800", "\udc00");
const text = fc.string({ unit, maxLength: 6 });
const maybe = (value) => fc.option(value, { nil: undefined });
const look = maybe(
  fc.record({
    label: fc.record({ pending: maybe(fc.constantFrom("a", '"')), completed: maybe(text) }),
    icon: maybe(text),
    title: maybe(text),
    detail: maybe(text),
  }),
);
const item = fc.oneof(
  fc.record({ type: fc.constant("command"), command: text, cwd: text }),
  fc.record({ type: fc.constant("fileRead"), path: text }),
);
const row = fc.oneof(
  fc
    .tuple(item, look)
    .map(([each, fields]) => ({ item: each, presentation: present(each, fields) })),
  fc.tuple(text, maybe(fc.jsonValue()), look, maybe(text)).map((args) => toolRow(...args)),
);
const TEXT_AT = {
  command: (close) => close.aggregatedOutput,
  fileRead: (close) => close.resultText,
  tool: (close) => close.item.result,
};

test("a row's open and close say just what the row holds, whatever its text", () => {
  const place = { id: "a-2", parent: "a-1", childTurn: "a-1-child" };
  const property = fc.property(row, maybe(text), (each, result) => {
    const expected = JSON.parse(JSON.stringify({ ...each, argsJson: undefined }));
    const outcome = { status: "completed", text: result };
    const [open, close] = [
      { kind: "open", place, row: each },
      { kind: "close", place, row: each, outcome },
    ].map((report) => JSON.parse(toRowDelta(report)));
    const key = { providerItemId: "a-2", parentRef: "a-1" };
    expect(open).toEqual({ kind: "item.open", key, providerTurnId: "a-1-child", ...expected });
    expect(close).toMatchObject({ ...open, kind: "item.close", status: "completed" });
    expect(TEXT_AT[each.item.type](close)).toBe(result);
  });
  fc.assert(property, { seed: 15, numRuns: 1000 });
});

test("output that is interleaved is joined for each row, and never across another report", () => {
  const sent = [];
  const outbox = new Outbox({ report: (reports) => sent.push(...reports) });
  const [one, two] = [{ id: "one" }, { id: "two" }];
  for (const piece of "abcd") outbox.addText("ac".includes(piece) ? one : two, piece);
  outbox.add({ kind: "snapshot", place: one, text: "new" });
  outbox.addText(one, "e");
  outbox.flush();
  expect(sent.map((report) => `${report.place.id} ${report.text}`)).toEqual([
    "one ac",
    "two bd",
    "one new",
    "one e",
  ]);
});
