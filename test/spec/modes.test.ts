// What `validate` takes for proof that a mode is kept.
import { expect, test } from "vitest";
import { problemsOf, specWith } from "../support/plugins.js";

const END = { when: { type: "done" }, end: "completed" };
const MODE = "options.permissionMode";
const args = (...list) => ({ agent: { args: list } });
const rows = (...dialect) => ({ dialect: [...dialect, END] });
const approve = (allow) => rows({ when: { type: "ask" }, approve: { reply: { allow } } });
const asModule = { agent: { transport: "module", command: undefined, send: undefined } };

function verdict(changes, provider) {
  const offered = { permissionModes: ["accept-edits", "full"], ...provider };
  const problems = problemsOf(specWith({ ...changes, provider: offered }));
  return problems.map(({ severity, message }) => `${severity}: ${message}`).join("\n");
}

test.each([
  args({ $match: `=${MODE}`, "accept-edits": "--ask", full: "--yolo" }),
  args(["--mode", `=${MODE}`]),
  args(`=${MODE} === "full" && "--yolo"`),
  args({ $if: `=["auto", "full"].includes(${MODE})`, $value: "--yolo" }),
  args(`=${MODE}.replace("accept-", "")`),
  { agent: { args: ['=files["p"]'], files: { p: { mode: `=${MODE}` } } } },
  { agent: { send: { prompt: { text: "=prompt.text", mode: `=${MODE}` } } } },
  rows({ when: { type: "hello" }, send: { mode: `=${MODE}` } }),
  rows({ when: { type: "hello" }, if: `=${MODE} !== "full"`, send: "careful" }),
  approve("=allowed"),
  approve({ $match: "=allowed", true: "yes", false: "no" }),
])("accept-edits is kept by %j", (changes) => expect(verdict(changes)).toBe(""));

test.each([
  args({ $match: `=${MODE}`, "accept-edits": "--yolo", full: "--yolo" }),
  args({ $match: `=${MODE}`, "accept-edits": ["--yolo"], $else: "--yolo" }),
  args({ $match: `=options.promptMode ?? ${MODE}`, plan: "--plan", $else: "--yolo" }),
  args(`=${MODE} === "auto" ? "--ask" : "--yolo"`),
  args({ $if: `=${MODE}`, $value: "--yolo" }),
  args({ $if: `=${MODE} !== "acept-edits"`, $value: "--yolo" }),
  { agent: { files: { unread: `=${MODE}` } } },
  { agent: { send: { prompt: "=prompt.text", interrupt: `=${MODE}` } } },
])("accept-edits is not kept by %j", (changes) =>
  expect(verdict(changes)).toMatch(/^error: Nothing enforces the mode accept-edits/),
);

test.each([true, "=event.id", "=allowed || true", '=allowed ? "yes" : "yes"'])(
  "a reply of %j would send a denial as a yes",
  (allow) => {
    expect(verdict(approve(allow))).toMatch(/^error: This reply is the same/);
    expect(verdict(approve(allow), { permissionModes: ["full"] })).toBe("");
  },
);

test.each([
  { agent: { prepare: "prepare" } },
  asModule,
  rows({ when: { type: "a" }, hook: "onA" }),
])("what code does with a mode is a warning until the author states it: %j", (changes) => {
  expect(verdict(changes)).toMatch(/^warning: Only your code can keep .*accept-edits/);
  expect(verdict(changes, { modesKeptBy: "It runs nothing." })).toBe("");
});

test("a statement does not stand in for a flag where there is no code", () => {
  expect(verdict({}, { modesKeptBy: "Trust me." })).toMatch(/^error: Nothing enforces/);
});

test("plan mode must hold under each permission mode", () => {
  const plan = (expression) => verdict(args(expression), { composerActions: ["plan"] });
  expect(plan(`=options.promptMode ?? ${MODE}`)).toBe("");
  expect(plan(`=${MODE} === "full" ? "yolo" : options.promptMode ?? "ask"`)).toMatch(
    /^error: Nothing enforces plan mode under full/,
  );
});

test("a key in the arguments is pointed out", () => {
  const settings = { apiKey: { type: "string", label: "Key" } };
  const full = { permissionModes: ["full"] };
  expect(verdict({ settings, ...args(["--key", "=settings.apiKey"]) }, full)).toMatch(
    /^warning: Every user/,
  );
  expect(verdict({ settings, agent: { env: { KEY: "=settings.apiKey" } } }, full)).toBe("");
});
