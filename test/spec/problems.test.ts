import { describe, expect, test } from "vitest";
import { loadSpec } from "../../schema/load.js";
import { problemsOf, specWith } from "../support/plugins.js";

const said = (text) =>
  problemsOf(text).map(({ message, hint }) => [message, hint].filter(Boolean).join(" "));
const END = { when: { type: "done" }, end: "completed" };
const rows = (...dialect) => ({ dialect: [...dialect, END] });
const saying = (expression) => rows({ when: { type: "a" }, message: { delta: expression } });
const setting = (fields) => ({ settings: { key: { type: "string", label: "Key", ...fields } } });
const acp = (fields, rest) => ({
  agent: { transport: "acp", send: undefined, ...fields },
  dialect: [],
  ...rest,
});

test("the base of these cases is valid", () => expect(said(specWith())).toEqual([]));

test.each([
  // Shape
  [{ provider: { nmae: "x" } }, 'provider has no key "nmae". Did you mean "name"?'],
  [{ provider: { name: undefined } }, "provider.name is missing."],
  [{ provider: { name: "x".repeat(81) } }, "at most 80 characters"],
  [{ provider: { id: "Demo" } }, "lower-case letters"],
  [{ provider: { permissionModes: "full" } }, "must be a list, but it is text. Write [full]."],
  [{ provider: { reasoningLevels: ["hihg"] } }, 'Did you mean "high"?'],
  [{ specVersion: 2 }, "Update create-bb-provider."],
  [{ agent: { transport: "perturn" } }, 'Did you mean "per-turn"?'],
  [rows({ when: { item: { type: "x" } } }), "Write a dotted path, such as item.type."],
  [rows({ when: { type: "a" }, end: "complete" }), 'Did you mean "completed"?'],
  [rows({ when: { type: "a" }, message: "=event.text" }), "Its keys are: id, delta"],
  // Declaration
  [{ provider: { id: "codex" } }, 'bb reserves the id "codex".'],
  [{ provider: { package: "@me/bb-plugin-github" } }, 'the plugin id "github"'],
  [{ provider: { permissionModes: ["full", "full"] } }, "listed twice"],
  [
    { provider: { models: [{ id: "m", reasoningLevels: ["max"] }] } },
    '"max" is not in provider.reasoningLevels',
  ],
  [{ provider: { models: ["a", "b"].map((id) => ({ id, default: true })) } }, "Only one model"],
  [
    { provider: { strings: { signInHint: "a", installUrl: "b", planModeCopy: "c" } } },
    "never shown",
  ],
  [{ provider: { skillRoots: { project: ["./skills"] } } }, "a relative path"],
  [{ provider: { skillRoots: { user: [{ path: "a", ancestors: true }] } } }, "only under project"],
  [{ provider: { bridgeOptions: { big: "x".repeat(70_000) } } }, "64 KiB"],
  [{ provider: { icon: "Termnial" } }, 'Did you mean "Terminal"?'],
  [{ provider: { icon: "./../out.svg" } }, "inside the plugin"],
  [{ icons: { out: "../out.svg" } }, "inside the plugin"],
  [{ icons: { out: "/etc/out.svg" } }, "inside the plugin"],
  [{ testing: { fakeAgent: "../fake.mjs" } }, "a relative path"],
  [setting({ secret: true, env: "KEY" }), "bb machine env set"],
  [setting({ env: "BB_KEY" }), "bb's own"],
  [setting({ default: 3 }), "must be a string"],
  [setting({ type: "select", options: ["one"], default: "onw" }), 'Did you mean "one"?'],
  [{ ...setting({ secret: true }), ...saying("=settings.key") }, "is secret"],
  // Promises
  [{ provider: { permissionModes: ["auto"] } }, "Nothing enforces the mode auto"],
  [
    {
      provider: { permissionModes: ["auto", "full"] },
      agent: { args: [{ $match: "=options.permissionMode", full: "--yolo" }] },
    },
    "Nothing enforces the mode auto",
  ],
  [{ provider: { composerActions: ["plan"] } }, "options.promptMode"],
  [{ provider: { serviceTiers: ["default", "fast"] } }, "options.serviceTier"],
  [{ provider: { visibility: "installed" } }, "recipes.health"],
  [{ agent: { args: [["--resume", "=session.resumeId"]] } }, "no row says `session`"],
  [{ agent: { send: { prompt: { type: "go" } } } }, "never reaches the agent"],
  [{ recipes: { fork: { args: ["fork"] } } }, "must be resumed"],
  [{ recipes: { archive: { args: ["archive"] } } }, "as a pair"],
  [{ dialect: [{ when: { type: "a" } }] }, "No row ends a turn"],
  // Agent
  [{ agent: { command: "demo --json" } }, "Put the rest in args."],
  [{ agent: { args: ["=prompt.text"] } }, 'There is no "prompt" here.'],
  [{ agent: { args: ['="--token=" + mcp.token'] } }, "the token cannot be one"],
  [{ agent: { args: ["=JSON.stringify(mcp)"] } }, "the token cannot be one"],
  [{ agent: { files: { "../x": "a" } } }, "no folder"],
  [{ agent: { transport: "module" } }, "no use for command"],
  [
    acp({ acp: { reasoningCli: { flag: "-r", supportedLevels: ["low"], defaultLevel: "high" } } }),
    "not in supportedLevels",
  ],
  [acp({ acp: { permissionCli: {} } }), "at least one mode"],
  // Rows
  [
    rows({ when: { type: ["a", "b"] } }, { when: { type: "a", code: 1 } }),
    "can never run: the row on line",
  ],
  [{ dialect: [{}, END] }, "can never run"],
  [rows({ when: { type: "a" }, item: { kind: "card", payload: 1 } }), 'extensions has no "card"'],
  [{ tools: { x: { command: "a", read: "b" } } }, "already a command"],
  [{ tools: { x: { fileChange: { pth: "a" } } } }, 'Did you mean "path"?'],
  [{ renderers: ["tol"] }, 'Did you mean "tool"?'],
  [rows({ when: { type: "a" }, hook: "delete" }), "keyword"],
  // Expressions
  [saying("=evnt.text"), 'Did you mean "event"?'],
  [saying("=options.modle"), 'Did you mean "model"?'],
  [saying("=vars.missing"), "No row writes vars.missing"],
  [saying("event.text"), "Write '=event.text'"],
  [saying("=event.text.trimm()"), 'Did you mean "trim"?'],
  [saying("=event.a +"), "does not parse"],
  [saying("=event.a = 1"), 'write "==="'],
  [saying("=allowed"), 'There is no "allowed" here.'],
  [saying({ $mach: "=event.a", a: 1 }), 'Did you mean "$match"?'],
  [
    { ...saying("=event.txet"), events: { a: { properties: { type: { const: "a" }, text: {} } } } },
    'Did you mean "text"?',
  ],
  // JSON Schemas
  [{ events: { a: { $ref: "https://example.com/a.json" } } }, "within this schema"],
  [{ events: { a: { properties: { b: { tsType: "x; evil()" } } } } }, 'no key "tsType"'],
  [{ events: { a: { $ref: "#/$defs/b" } } }, "not defined"],
  [{ events: { a: { $defs: { b: { anyOf: [{ $ref: "#/$defs/b" }] } } } } }, "back to itself"],
  [{ events: { a: { pattern: "(" } } }, "Invalid regular expression"],
])("%j", (changes, expected) => {
  expect(said(specWith(changes))).toEqual([expect.stringContaining(expected)]);
});

test.each([
  "process.env",
  "globalThis",
  "import('fs')",
  "require('fs')",
  "eval('1')",
  "this",
  "new Date()",
  "event.constructor",
  "event['__proto__']",
  "({ __proto__: event })",
  "event[event.key]()",
  "event.toString.call(1)",
  "(() => 1)()",
  "event.list.map(function () {})",
  "event.list.map((x) => { return x })",
  "event.list.map(({ constructor }) => constructor)",
  "event.list.map(event.f)",
  "String`x`",
  "delete event.a",
  "1); evil(",
  "1), (2",
])("=%s is out of reach", (expression) => {
  expect(problemsOf(specWith(saying(`=${expression}`)))).toMatchObject([{ severity: "error" }]);
});

describe("YAML traps", () => {
  const withRow = (row) => `${specWith()}  - when: { type: a }\n    ${row}\n`;
  const withArgs = (args) => specWith().replace("agent:\n", `agent:\n  args:\n    ${args}\n`);

  test.each([
    [withRow("title: =event.a ? event.b : event.c"), "'=event.a ? event.b : event.c'"],
    [withRow("message: { delta: =event.a ? 1 : 2 }"), "'=event.a ? 1 : 2'"],
    [withRow("title: =event.a.match(/Code: (.)/)[1]"), "'=event.a.match(/Code: (.)/)[1]'"],
    [withRow("message: { delta: =event.x[0] }"), "'=event.x[0]'"],
    [withRow("message: { delta: =event.f.slice(0, 80), id: a }"), "'=event.f.slice(0, 80)'"],
    [withRow(`title: =event.a + " #" + event.b`), `'=event.a + " #" + event.b'`],
    [withRow(String.raw`if: "=/\bx/.test(event.a)"`), String.raw`'=/\bx/.test(event.a)'`],
    [withRow(String.raw`if: "=/\d/.test(event.a)"`), String.raw`'=/\d/.test(event.a)'`],
    [withRow("if: event.ok"), "'=event.ok'"],
    [withArgs("- -"), "'-'"],
    [withArgs("- [--api, 1.10]"), "'1.10'"],
  ])("show the quoted fix (%#)", (text, fix) => {
    expect(said(text)).toEqual([expect.stringContaining(fix)]);
  });

  test("a real comment after an expression is no trap", () =>
    expect(said(withRow("title: =event.a # why"))).toEqual([]));
  test("a repeated key is refused", () =>
    expect(said(withRow("when: { type: b }"))).toEqual(['"when" is given twice here.']));
});

test("all problems come at once, each at its line and column", () => {
  const text = [
    "specVersion: 1",
    "provider: { id: codex, name: X }",
    "agent:",
    "  comand: x",
    "dialect:",
    "  - when: { type: a }",
    "    message: { delta: =event.a + sesion.id }",
    "    end: done",
  ].join("\n");
  expect(problemsOf(text).map(({ line, column }) => `${line}:${column}`)).toEqual([
    "2:17",
    "4:3",
    "7:34",
    "8:10",
  ]);
});

test("anchors and merge keys work", () => {
  const text = `${specWith()}tools:\n  a: &shell { command: =input.c }\n  b: { <<: *shell, cwd: /x }\n`;
  expect(loadSpec(text, "f").facts.spec.tools.b).toEqual({ command: "=input.c", cwd: "/x" });
});

const laughs = Array.from(
  { length: 30 },
  (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}, *a${level}]`,
);

test.each([
  ["size", "#".repeat(2_000_000), "at most 1048576 bytes"],
  ["flow nesting", `a: ${"[".repeat(500_000)}`, "64 levels"],
  ["block nesting", `a:\n${"- ".repeat(100_000)}x`, "64 levels"],
  ["aliases", ["a0: &a0 x", ...laughs].join("\n"), "aliases are expanded"],
  ["values", `a: [${"1,".repeat(400_000)}]`, "100000 keys and values"],
  ["an alias inside itself", "a: &a [*a]", "64 levels"],
  ["expression length", specWith(saying(`=${"1+".repeat(3000)}1`)), "at most 4000 characters"],
  ["expression nesting", specWith(saying(`=${"!".repeat(500)}1`)), "100 levels"],
])("a spec past the limit on %s is refused", (_, text, expected) => {
  expect(said(text)).toEqual([expect.stringContaining(expected)]);
});
