// Each case is compiled into a real plugin, type-checked, bundled and run.
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { bundle } from "../../templates/testing/host/bundle.js";
import { createPlugin, specWith, typecheck } from "../support/plugins.js";

const event = {
  s: " Text ",
  n: 4,
  digits: "7",
  nothing: null,
  list: [{ k: "a", v: 1 }, { k: "b" }, null],
  map: { x: 1 },
  key: "constructor",
  json: '{"a":1}',
};

const CASES = [
  ["=event.gone.deeper[0].still", undefined],
  ["=event.list[0].k", "a"],
  ["=event.map[event.key]", undefined],
  ["=event['map'].x", 1],
  ["=event.n + event.digits", "47"],
  ["=event.n + event.gone", 4],
  ["=event.s + event.digits", " Text 7"],
  ['="--x=" + event.n + "!"', "--x=4!"],
  ['="--x=" + event.gone', undefined],
  ["=`${event.n} and \\`${event.digits}\\``", "4 and `7`"],
  ["=event.digits * 2 - -1", 15],
  ["=event.gone - 1", undefined],
  ["=event.digits > event.n && !event.nothing", true],
  ["=event.nothing ?? (event.gone || 'last')", "last"],
  ["=typeof event.s === 'string' ? event.s.trim().toUpperCase() : 0", "TEXT"],
  ["=event.gone.trim().length", undefined],
  ["=event.n.startsWith('4')", true],
  ["=event.s.match(/T(\\w+)/)[1]", "ext"],
  ["=/x/g.test(event.s) && /x/g.test(event.s) && !/undefined/.test(event.gone)", true],
  ["=/(?<first>\\w)/.exec(event.s).groups.first", "T"],
  ["=event.s.replaceAll(' ', '_').split('x').at(-1)", "t_"],
  ["=event.list.map((text) => text.k).filter(Boolean).join('+')", "a+b"],
  ["=event.list.filter((it) => it.v).map((list, index) => list.k + '' + index)", ["a0"]],
  ["=event.list.find((item) => item.k === 'b')", { k: "b" }],
  ["=event.gone.map((item) => item).join()", undefined],
  ["=event.map.some((item) => item.x)", true],
  ["=event.list.slice(0, 1).concat([2]).includes(2)", true],
  ["=event.n.includes(4)", undefined],
  ["=[...event.gone, ...event.list.slice(1, 2), 3]", [{ k: "b" }, 3]],
  ["={ ...event.map, ...event.s, [event.digits]: true, n: event.n }", { x: 1, 7: true, n: 4 }],
  [
    "=Object.fromEntries(Object.entries(event.map).map((pair) => [pair[0] + 'y', pair[1]]))",
    { xy: 1 },
  ],
  ["=Object.keys(event.gone).length", 0],
  ["=JSON.parse(event.json).a + Number(event.digits) + Math.max(1, event.n)", 12],
  ["=JSON.parse(event.s)", undefined],
  ["=String(event.list.map((item) => item.k).filter(Boolean))", "a\nb"],
  ['="=literal"', "=literal"],
  ["plain ${text} `and` */", "plain ${text} `and` */"],
  [{ $match: "=event.n", 4: "four", $else: "other" }, "four"],
  [{ $match: "=event.key", a: 1, $else: "other" }, "other"],
  [
    { $each: "=event.list", $if: "=it.k", name: "=it.k", v: "=it.v" },
    [{ name: "a", v: 1 }, { name: "b" }],
  ],
  [{ $each: "=[[1, 2], [3]]", $value: { $each: "=it", $value: "=it * 2" } }, [[2, 4], [6]]],
  [
    ["a", "=event.gone", { $each: "=[1, 2]", $value: "=it" }, { $if: "=event.nothing", b: 1 }],
    ["a", 1, 2],
  ],
];

let root, provider;
beforeAll(async () => {
  const dialect = [
    ...CASES.map(([value], index) => ({ when: { index }, set: { value } })),
    { when: { type: "nested" }, rows: [{ when: { a: 1 }, title: "one" }] },
    {
      when: { type: "loop" },
      each: "=event.all",
      rows: [
        { when: { k: null }, title: "none" },
        { each: "=it.k", title: "=it" },
      ],
    },
    {
      when: { type: "order" },
      end: "completed",
      message: { delta: "=vars.x" },
      set: { x: "first" },
    },
  ];
  root = await createPlugin({ spec: specWith({ dialect }) });
  ({ provider } = await import(
    await bundle({ root }, "./src/provider.ts", join(root, "provider.mjs"))
  ));
});

test("all of it type-checks", () => expect(typecheck(root)).toBe(""));

test.each(CASES.map(([value, expected], index) => [value, expected, index]))(
  "%j gives %j",
  (_, expected, index) => {
    const vars = {};
    expect(provider.dialect.onLine({ ...event, index }, {}, { vars })).toBe(true);
    expect(vars.value).toEqual(expected);
  },
);

test.each([
  [{ type: "nested", a: 1 }, true, [["title", "one"]]],
  [{ type: "nested", a: 2 }, false, []],
  [
    { type: "loop", all: [{ k: ["x", "y"] }, {}] },
    true,
    [
      ["title", "x"],
      ["title", "y"],
      ["title", "none"],
    ],
  ],
  [
    { type: "order" },
    true,
    [
      ["message", { delta: "first" }],
      ["end", "completed"],
    ],
  ],
])("rows nest, loop and keep the verbs' order: %j", (line, isMatched, expected) => {
  const said = [];
  const say = new Proxy({}, { get: (_, verb) => (value) => said.push([verb, value]) });
  expect([provider.dialect.onLine(line, say, { vars: {} }), said]).toEqual([isMatched, expected]);
});
