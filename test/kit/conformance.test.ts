import { expect, test } from "vitest";
import { textInput } from "../../templates/testing/host/client.js";
import { checkRecording } from "../../templates/testing/recorded.js";
import { RULES, runConformance } from "../../templates/testing/rules/conformance.js";
import { smallBridge } from "./small-bridge.js";

function conform(fault) {
  const bridge = smallBridge(fault);
  const [promptInput, zeroWorkPromptInput, interruptiblePromptInput] = [
    "hello",
    "silent",
    "hang",
  ].map(textInput);
  const icons = { pluginId: "demo", names: ["mark"] };
  return runConformance(
    bridge,
    { cwd: "/", promptInput, zeroWorkPromptInput, interruptiblePromptInput, icons },
    200,
  );
}

const BROKEN_BY = {
  "rpc/unknown-method": "wrong-code",
  "rpc/invalid-params": "lax-params",
  "rpc/non-json-ignored": "chokes",
  "rpc/response-not-request": "answers-responses",
  "handshake/initialize": "old-grammar",
  "config/session-config-declared": "no-session-config",
  "skills/configure-declared": "skills-undeclared",
  "commands/list-declared": "commands-promised",
  "session/start-identity": "start-no-id",
  "session/start-identity-announced": "start-unannounced",
  "turn/lifecycle": "never-ends",
  "events/schema-valid": "null-code",
  "item/opens-before-delta": "delta-first",
  "presentation/icon-namespaced-declared": "foreign-icon",
  "stop/release-not-interrupted": "release-interrupts",
  "session/resume-identity": "resume-no-id",
  "session/resume-id-uniqueness": "opens-twice",
  "session/fork-identity": "fork-no-id",
  "session/fork-identity-announced": "fork-unannounced",
  "turn/settles-without-activity": "silent-hangs",
  "recovery/session-archived": "no-hint",
  "session/threads-independent": "one-thread",
  "stop/interrupt-settles-before-result": "settles-late",
  "wire/every-line": "no-reset",
};

test("a sound bridge passes every rule", async () => {
  expect(await conform()).toEqual({
    passed: true,
    results: RULES.map(({ id }) => ({ id, status: "pass" })),
  });
});

test.concurrent.each(RULES)(
  "$id fails a bridge that is broken for it, before any other rule does",
  async ({ id }) => {
    const { passed, results } = await conform(BROKEN_BY[id]);
    expect(passed).toBe(false);
    expect(results.find(({ status }) => status !== "pass")).toMatchObject({ id, status: "fail" });
  },
);

test.each([
  ["no-presentation", "presentation/icon-namespaced-declared"],
  ["no-resume", "session/resume-identity"],
])("%s skips %s, and a skip fails the run", async (fault, id) => {
  const { passed, results } = await conform(fault);
  expect([passed, results.find((result) => result.id === id).status]).toEqual([false, "skipped"]);
});

const toBridge = (method, params) => ({ dir: "runtime→bridge", message: { method, params } });
const recording = (text, ...kinds) => [
  toBridge("thread/start", { threadId: "t", cwd: "/", options: {} }),
  toBridge("turn/start", {
    threadId: "t",
    providerThreadId: "old",
    clientRequestId: "creq_2222222223",
    input: textInput(text),
  }),
  {
    dir: "bridge→runtime",
    message: { method: "thread/delta", params: { deltas: kinds.map((kind) => ({ kind })) } },
  },
];
const HELLO = recording("hello", "turn.open", "turn.boundary");

test.each([
  [undefined, undefined, HELLO],
  ["replays", "never-ends", HELLO],
  ["events-schema-valid", "null-code", HELLO],
  ["grammar", "delta-first", HELLO],
  ["turn-lifecycle", undefined, recording("hello", "turn.open", "turn.open", "turn.boundary")],
  ["not-empty", undefined, recording("silent", "turn.open", "turn.boundary")],
])("the first check of a recording to fail is %s", async (check, fault, lines) => {
  const { results } = await checkRecording(smallBridge(fault), "cell", lines, "/", 200);
  expect(results.find(({ status }) => status !== "pass")?.id).toBe(
    check && `recorded/cell/${check}`,
  );
});
