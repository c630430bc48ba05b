// Imports point down each list and never go round, type imports included.
import { posix } from "node:path";
import { expect, test } from "vitest";
import { importsOf } from "../../generators/render/static-files.js";
import { treeOf } from "../support/tree.js";

/** From the top down. Names on one line do not import each other. */
const FLOORS = {
  "templates/runtime": [
    "index.ts app bb define-bridge",
    "recipes",
    "thread",
    "provider.ts hook.ts",
    "permissions",
    "transport",
    "timeline",
    "contract",
    "expressions.ts server.ts json-schema.ts",
    "secrets.ts deadline.ts trace.ts",
    "values.ts",
  ],
  "templates/testing": [
    "index.ts",
    "chat.ts recorded.ts define-bridge",
    "rules transcripts",
    "sandbox.ts",
    "host server.ts sdk.ts",
    "fixture.ts",
  ],
};

const sources = new Map(
  ["bin", "generators", "schema", ...Object.keys(FLOORS)].flatMap((folder) =>
    Object.entries(treeOf(folder)).map(([path, content]) => [`${folder}/${path}`, content]),
  ),
);
const graph = new Map(
  [...sources].map(([path, content]) => [
    path,
    importsOf({ path, content }).flatMap((candidates) =>
      candidates.filter((each) => sources.has(each)),
    ),
  ]),
);

test("no import goes round", () => {
  const cleared = new Set();
  const visit = (path, trail) => {
    expect(trail.includes(path) && [...trail.slice(trail.indexOf(path)), path].join(" → ")).toBe(
      false,
    );
    if (!cleared.has(path)) for (const next of graph.get(path)) visit(next, [...trail, path]);
    cleared.add(path);
  };
  for (const path of graph.keys()) visit(path, []);
});

test.each(Object.entries(FLOORS))("no import in %s points up", (house, floors) => {
  const roomOf = (path) => posix.relative(house, path).split("/")[0];
  const floorOf = (path) => floors.findIndex((names) => names.split(" ").includes(roomOf(path)));
  const inside = [...graph].filter(([path]) => path.startsWith(house));
  const mayImport = (from, to) =>
    to.startsWith(house)
      ? roomOf(from) === roomOf(to) || floorOf(to) > floorOf(from)
      : to.startsWith("templates/runtime");
  expect(inside.map(([path]) => path).filter((path) => floorOf(path) < 0)).toEqual([]);
  expect(
    inside.flatMap(([from, all]) =>
      all.filter((to) => !mayImport(from, to)).map((to) => `${from} → ${to}`),
    ),
  ).toEqual([]);
});

test.each(["generators", ...Object.keys(FLOORS)])("%s has at most ten loose files", (folder) => {
  expect(
    [...sources.keys()].filter((path) => posix.dirname(path) === folder).length,
  ).toBeLessThanOrEqual(10);
});
