// Whatever the order of things, the wire stays valid, each input ends once, and no row stays open.
import { join } from "node:path";
import { setImmediate as nextTask } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { Bridge } from "../../templates/runtime/bb/bridge.js";
import { readLine } from "../../templates/runtime/transport/lines.js";
import { bundle } from "../../templates/testing/host/bundle.js";
import { Client, permissionOptions, textInput } from "../../templates/testing/host/client.js";
import { WireCheck } from "../../templates/testing/rules/wire-check.js";
import { createPlugin } from "../support/plugins.js";
import { puppetSpec } from "../support/puppet.js";

let generated;
beforeAll(async () => {
  const root = await createPlugin({ spec: puppetSpec() });
  ({ provider: generated } = await import(
    await bundle({ root }, "./src/provider.ts", join(root, "provider.mjs"))
  ));
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

const odd = fc.jsonValue({ maxDepth: 1 });
const often = (...values) =>
  fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...values) }, { weight: 1, arbitrary: odd });
const id = often("a", "b", "c", undefined);
const line = fc.record({
  type: fc.constantFrom(
    "session",
    "text",
    "whole",
    "think",
    "call",
    "call",
    "output",
    "result",
    "approve",
    "ask",
    "retry",
    "error",
    "done",
    "new",
  ),
  id,
  parent: often(undefined, undefined, "a"),
  text: often("word ", " ", undefined),
  all: often(undefined, "word word "),
  name: often("shell", "edit", "plan", "agent", "other", undefined),
  input: often({ command: "ls" }, { path: "/etc/x" }, ["one"], ["one", "two"], 5, undefined),
  code: often(0, 1, null),
  status: often(429, 401, undefined),
  grace: fc.constantFrom(0, 500, "500", null, [], undefined),
  questions: often([{ prompt: "Which?", options: ["x"] }]),
});
const step = fc.oneof(
  { weight: 10, arbitrary: line.map((value) => ["print", JSON.stringify(value)]) },
  { weight: 1, arbitrary: fc.string().map((text) => ["print", text]) },
  {
    weight: 3,
    arbitrary: fc.tuple(fc.constantFrom("start", "steer"), fc.constantFrom("auto", "auto", "full")),
  },
  {
    weight: 2,
    arbitrary: fc.tuple(fc.constant("answer"), fc.constantFrom("allow_once", "deny", "error")),
  },
  {
    weight: 2,
    arbitrary: fc.tuple(
      fc.constantFrom("exit", "lose", "stop", "resume", "wait", "oversize"),
      fc.constantFrom(0, 1),
    ),
  },
);
const scenario = fc.record({
  isPerTurn: fc.boolean(),
  steers: fc.boolean(),
  lastWord: fc.constantFrom("done", "done", "exit"),
  steps: fc.array(fc.tuple(step, fc.boolean()), { minLength: 10, maxLength: 60 }),
});

async function play({ isPerTurn, steers, lastWord, steps }) {
  const agents = [];
  const launch = async (_context, listener) => {
    const agent = { listener, isAlive: true };
    agent.exit = (code) => {
      if (agent.isAlive) listener.exit({ code, signal: null, stderr: "" });
      agent.isAlive = false;
    };
    // A real process cannot speak before the next task.
    void nextTask().then(() => agents.push(agent));
    return { send() {}, prompted() {}, close: () => nextTask().then(() => agent.exit(0)) };
  };
  const transport = {
    isPerTurn,
    check() {},
    signature: ({ scope }) => scope.options.permissionMode,
    launch,
  };
  const bridge = new Bridge({
    ...generated,
    transport,
    send: { ...generated.send, steer: steers ? generated.send.prompt : undefined },
  });
  const { handleLine } = bridge.serve({
    "thread/start": bridge.startThread,
    "thread/resume": bridge.resumeThread,
    "turn/start": bridge.startTurn,
    "turn/steer": bridge.steerTurn,
    "thread/stop": bridge.stopThread,
  });
  const wire = new WireCheck();
  const onLine = (listener) =>
    vi.spyOn(process.stdout, "write").mockImplementation((text) => !listener(text.trim()));
  const client = new Client(
    { send: handleLine, onLine, ended: new Promise(() => {}) },
    wire,
    Infinity,
  );
  const answers = [];
  client.onRequest = () =>
    new Promise((resolve, reject) =>
      answers.push((decision) => (decision === "error" ? reject("no") : resolve({ decision }))),
    );

  const session = { threadId: "thr", cwd: "/", options: permissionOptions("auto") };
  const thread = await client.open("start", session);
  const requests = [];
  const request = (promise) => requests.push(promise.catch(() => {}));
  const living = () => agents.filter(({ isAlive }) => isAlive).slice(-1);
  const actions = {
    print: (text) => living().forEach(({ listener }) => readLine(text, listener)),
    lose: () => living().forEach(({ listener }) => listener.stderr("no such session")),
    oversize: () => living().forEach(({ listener }) => listener.oversized()),
    exit: (code) => living().forEach((agent) => agent.exit(code)),
    start: (mode) =>
      request(
        client.input("start", thread, { input: textInput("go"), options: permissionOptions(mode) }),
      ),
    steer: (mode) =>
      request(
        client.input("steer", thread, { input: textInput("go"), options: permissionOptions(mode) }),
      ),
    answer: (decision) => answers.shift()?.(decision),
    wait: () => vi.advanceTimersByTime(6000),
    // bb sends nothing for a thread while it waits for one of these.
    stop: () => client.stop(thread, "interrupt").then(actions.resume),
    resume: () => client.open("resume", { ...session, ...thread }),
  };
  for (const [[action, argument], pauses] of steps) {
    const waiting = actions[action](argument);
    if (waiting instanceof Promise) await waiting;
    if (pauses) await nextTask();
  }
  // An agent that ends each prompt ends the turn, with no stop to help. So does one that exits.
  const opened = () =>
    client.deltasOf(thread).filter((delta) => delta.kind === "turn.open" && !delta.parentRef);
  const hangs = () => opened().length > client.endings(thread).length;
  for (let round = 0; round < 3 || (hangs() && round < 4 * steps.length); round++) {
    await nextTask();
    if (lastWord === "exit") actions.exit(1);
    else actions.print('{"type":"done"}');
    // Only a failure's grace may need time.
    if (steps.some(([[, text]]) => /"error".*"grace":"?[1-9]/.test(text)))
      vi.advanceTimersByTime(500);
    await nextTask();
  }
  const hung = hangs();
  await client.stop(thread, "interrupt");
  await Promise.all(requests);
  await nextTask();
  return { hung, violations: wire.finish(), timers: vi.getTimerCount(), alive: living().length };
}

test("any interleaving of lines, garbage, exits, steers, stops and answers", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  await fc.assert(
    fc.asyncProperty(scenario, async (given) => {
      const outcome = await play(given).finally(() => vi.restoreAllMocks());
      expect(outcome).toEqual({ hung: false, violations: [], timers: 0, alive: 0 });
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 500) },
  );
});
