import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter } from "../../templates/runtime/transport/lines.js";

function split(chunks, limit) {
  const lines = [];
  const splitter = new LineSplitter(
    (line) => lines.push(line),
    () => lines.push("DROPPED"),
    limit,
  );
  for (const chunk of chunks) splitter.push(Buffer.from(chunk));
  splitter.end();
  return lines;
}

test("lines come out the same wherever the bytes are cut", () => {
  const line = fc.string({ unit: "binary", minLength: 1 }).filter((text) => !/[\r\n]/.test(text));
  fc.assert(
    fc.property(
      fc.array(line),
      fc.constantFrom("\n", "\r\n"),
      fc.array(fc.nat(200)),
      (lines, end, cuts) => {
        const bytes = Buffer.from(lines.join(end));
        const edges = [0, ...cuts.toSorted((left, right) => left - right), bytes.length + 200];
        expect(
          split(edges.slice(1).map((edge, index) => bytes.subarray(edges[index], edge))),
        ).toEqual(lines);
      },
    ),
    { seed: 1 },
  );
});

test("a line past the limit is dropped once, and its neighbours are kept", () => {
  expect(split(["one\n12345", "67890", "123", "45\ntwo\n"], 8)).toEqual(["one", "DROPPED", "two"]);
});
