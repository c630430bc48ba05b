import { expect, test } from "vitest";
import { usePuppet } from "../support/puppet.js";

const agent = `export const agent = async function* ({ prompt, signal, receive }) {
  if (prompt.text === "throw") throw new Error("the SDK broke");
  if (prompt.text === "deaf") await new Promise(() => {});
  if (prompt.text === "spin") while (true) yield { type: "session", id: "s" };
  if (prompt.text === "ask") {
    yield { type: "approve", id: "c", name: "shell", input: { command: "ls" } };
    yield { type: "text", text: "allowed: " + (await receive()).allowed };
  }
  if (prompt.text === "one event") {
    const event = { type: "unknown", text: "first" };
    yield event;
    event.text = "second";
  }
  if (prompt.text === "one input") {
    const input = { path: "a" };
    yield { type: "call", id: "c", name: "look", input };
    input.path += ".txt";
    yield { type: "result", id: "c", input };
  }
  if (prompt.text === "odd") yield* [null, 7, "text"];
  if (prompt.text !== "no end" && !signal.aborted) yield { type: "done" };
};`;
const stage = usePuppet(
  { agent: { transport: "module", command: undefined, args: undefined, send: undefined } },
  { "src/agent.ts": agent },
);

test.each([
  ["throw", "turn failed (unknown): the SDK broke\n"],
  ["no end", "turn failed (unknown): Demo exited with code 0 before it finished the turn.\n"],
  ["odd", "turn completed\n"],
  ["ask", "command: ls [denied]\nreply: allowed: false\nturn completed\n"],
])("a module that does %j", async (prompt, timeline) => {
  expect(await (await stage.start({ mode: "auto" })).say(prompt)).toBe(timeline);
});

test("what a module puts in an object after it was masked does not reach bb", async () => {
  expect(await (await stage.start()).say("one event")).toContain('"text":"first"');
});

test("a call ends with the input of its result, also if that is the same object", async () => {
  const chat = await stage.start();
  await chat.say("one input");
  const close = await chat.delta(({ kind }) => kind === "item.close");
  expect(close.item.args).toEqual({ path: "a.txt" });
});

test.each(["deaf", "spin"])(
  "a module that ignores its signal (%s) does not hold a stop",
  async (prompt) => {
    const chat = await stage.start();
    await chat.begin(prompt);
    await new Promise((resolve) => setTimeout(resolve, 50));
    await chat.client.stop(chat.thread, "interrupt");
    expect(await chat.ending()).toBe("turn interrupted\n");
  },
);
