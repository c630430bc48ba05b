// Cost, cache figures and the reasoning control, as bb gets them.
import { expect, test } from "vitest";
import { DONE, script, usePuppet } from "../support/puppet.js";

const fields = { input: "=event.input", cached: "=event.read", cacheWrite: "=event.wrote" };
const stage = usePuppet({
  dialect: ["call", "turn", "session"].map((per) => ({
    when: { type: per === "call" ? "step" : `${per}-usage` },
    usage: { per, ...fields, cost: "=event.cost", currency: "=event.currency" },
  })),
});
const last = (chat, kind) =>
  chat.client.deltasOf(chat.thread).findLast((delta) => delta.kind === kind);

test.each([
  ["step", [0.1, 0.2], [0.4], 0.7],
  ["turn-usage", [0.1, 0.2], [0.4], 0.6],
  ["session-usage", [0.1, 0.2], [0.5], 0.5],
  ["session-usage", [0.1, 0.2], [0.05], 0.25],
])(
  "costs of %s lines, %j and after a resume %j, come to %d",
  async (type, first, second, amount) => {
    const chat = await stage.start();
    const spend = (costs) => chat.say(script(...costs.map((cost) => ({ type, cost })), DONE));
    await chat.say(script({ type: "session", id: "s" }, DONE));
    await spend(first);
    await chat.client.stop(chat.thread, "release");
    await chat.open(chat.thread);
    await spend(second);
    expect(last(chat, "contextWindow")).toMatchObject({
      used: null,
      cost: { amount, currency: "USD" },
    });
  },
);

test("the cost is repeated with each later figure of the context", async () => {
  const chat = await stage.start();
  await chat.say(script({ type: "step", input: 5, cost: 2, currency: "EUR" }, DONE));
  await chat.say(script({ type: "step", input: 9, cost: "much" }, DONE));
  expect(last(chat, "contextWindow")).toMatchObject({
    used: 9,
    cost: { amount: 2, currency: "EUR" },
  });
});

test("cache figures go to bb only once the agent has reported them", async () => {
  const chat = await stage.start();
  await chat.say(script({ type: "step", input: 10 }, DONE));
  expect(Object.keys(last(chat, "usage").total).filter((key) => /^cache[RW]/.test(key))).toEqual(
    [],
  );
  const step = { type: "step", input: 10, read: 0, wrote: 4 };
  await chat.say(script(step, { ...step, read: 6 }, DONE));
  expect(last(chat, "usage").last).toMatchObject({
    inputTokens: 20,
    cacheReadInputTokens: 6,
    cacheWriteInputTokens: 8,
  });
});

test("an agent with no reasoning levels lists none", async () => {
  const { models } = await (await stage.start()).client.call("model/list", {});
  expect(models).toMatchObject([{ supportedReasoningEfforts: [], defaultReasoningEffort: "none" }]);
});
