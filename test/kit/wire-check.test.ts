import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { WireCheck } from "../../templates/testing/rules/wire-check.js";
import { misfit, resultMisfit } from "../../templates/testing/rules/wire-schema.js";

const threadId = "t";
const clientRequestId = "creq_2222222223";
const note = (method, params) => ({ method, params: { threadId, ...params } });
const delta = (kind, fields) => note("thread/delta", { deltas: [{ kind, ...fields }] });
const ask = (id, method, params) => ({ isSent: true, id, method, params: { threadId, ...params } });
const key = { providerItemId: "a" };
const command = { key, item: { type: "command", command: "ls", cwd: "" } };
const approval = (id) => ({
  id,
  ...note("interaction/request", {
    providerThreadId: "p",
    turnId: null,
    payload: {
      kind: "approval",
      reason: null,
      availableDecisions: ["deny"],
      subject: { kind: "file_change", itemId: "a", writeScope: null, sessionGrant: null },
    },
  }),
});
const identity = note("thread/identity", { providerThreadId: "p" });
const [reset, begin, end] = [
  delta("session.reset"),
  delta("turn.open"),
  delta("turn.boundary", { status: "completed" }),
];
const [open, close] = [
  delta("item.open", command),
  delta("item.close", { ...command, status: "completed" }),
];
const [input, accepted] = [
  ask(1, "turn/start", { clientRequestId }),
  delta("input.accepted", { clientRequestId }),
];
const stop = [ask(2, "thread/stop"), { id: 2, result: {} }];
const session = (...steps) => [identity, reset, ...steps];
const turn = (...steps) => session(begin, ...steps, end);
const keyed = [
  delta("turn.open", { providerTurnId: "k" }),
  delta("turn.boundary", { providerTurnId: "k", status: "completed" }),
];
const stream = { key: { channel: "reply" }, channel: "agentMessage", text: "x" };
const look = { label: { pending: "a", completed: "b" }, icon: { glyph: "Zap" } };

test.each([
  [
    undefined,
    session(input, accepted, begin, { id: 1, result: {} }, open, approval(1), close, end, ...stop),
  ],
  ["wire/schema", session(delta("usage"))],
  [
    "wire/schema",
    turn(
      delta("item.close", {
        ...command,
        status: "completed",
        presentation: { ...look, detail: "😀".repeat(200) },
      }),
    ),
  ],
  [
    "wire/schema",
    session(delta("extension.state", { extensionKind: "a/b", payload: "x".repeat(70_000) })),
  ],
  ["wire/schema", [ask(1, "model/list"), { id: 1, result: {} }]],
  ["rpc/answered-once", [ask(1, "model/list")]],
  ["rpc/answered-once", [...stop, { id: 2, result: {} }]],
  ["session/identity-first", [reset]],
  ["session/reset-first", [identity, begin, end]],
  ["input/accepted-once", session(accepted)],
  ["input/ends-once", session(input, { id: 1, result: {} })],
  [
    "input/refused-opens-nothing",
    session(input, accepted, { id: 1, error: { code: -32000, message: "No." } }),
  ],
  ["turn/known", session(end)],
  ["turn/settles-once", session(begin, end, end)],
  ["turn/starts-once", session(...keyed, ...keyed)],
  ["turn/settled", session(begin, ...stop)],
  ["turn/settled", session(begin, reset)],
  ["turn/settled", turn(note("session/replaced", { providerThreadId: "p", reason: "r" }))],
  ["item/needs-turn", session(close)],
  ["item/needs-turn", session(keyed[0], close, keyed[1])],
  ["item/closed-before-boundary", turn(open)],
  ["item/id-unique", turn(open, close, open, close)],
  ["item/settles-once", turn(open, close, close)],
  [
    "item/keeps-type",
    turn(
      open,
      delta("item.close", { key, item: { type: "fileRead", path: "x" }, status: "completed" }),
    ),
  ],
  [
    "item/opens-before-delta",
    turn(delta("item.outputDelta", { key, channel: "command", text: "x" })),
  ],
  ["text/closed-before-item", turn(delta("item.textDelta", stream), open, close)],
  ["stop/nothing-after", session(...stop, delta("context.cleared"))],
  ["request/needs-open-item", turn(approval(1))],
  ["request/one-interaction", turn(open, approval(1), approval(2), close)],
  ["request/id-unique", turn(open, approval(1), approval(1), close)],
])("the first violation is %s (%#)", (rule, steps) => {
  const wire = new WireCheck();
  for (const { isSent, ...rest } of steps) {
    const message = { jsonrpc: "2.0", ...rest };
    if (isSent) wire.sent(message);
    else wire.received(JSON.stringify(message), message);
  }
  expect(wire.finish()[0]?.rule).toBe(rule);
});

// These are bb's own, so they are not part of this repository. CI names the file.
test.runIf(process.env.WIRE_SAMPLES)("lines that bb recorded are accepted", () => {
  const lines = readFileSync(process.env.WIRE_SAMPLES, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const methods = new Map();
  for (const { dir, from, message } of lines) {
    const id = `${from.replace(/[^/]*$/, "")}${message.id}`;
    const isFromBridge = dir === "bridge→runtime";
    if (!isFromBridge && message.method) methods.set(id, message.method);
    expect(misfit(isFromBridge ? "bridgeMessage" : "runtimeMessage", message)).toBeUndefined();
    if (isFromBridge && message.result && methods.has(id))
      expect(resultMisfit(methods.get(id), message.result)).toBeUndefined();
  }
  expect(lines.length).toBeGreaterThan(50);

  // They are excerpts, and only one recording has a turn from its start to its end.
  const wire = new WireCheck();
  for (const { dir, message } of lines.filter(({ from }) => from.includes("/approval-allow/"))) {
    if (dir === "bridge→runtime") wire.received("", message);
    else wire.sent(message);
  }
  expect(wire.finish()).toEqual([]);
});
