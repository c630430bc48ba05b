// Yours to edit. The bundled bridge against a Chat Completions endpoint on loopback.
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { fixture } from "./fixture.js";
import { Chat } from "./kit/chat.js";
import { Sandbox } from "./kit/sandbox.js";

let sandbox: Sandbox;
let chat: Chat;

beforeAll(async () => {
  sandbox = await Sandbox.open({ root: process.cwd(), fixture });
});
afterEach(async () => expect(await chat.close()).toEqual([]));
afterAll(() => sandbox.close());

test("reasoning and text stream, and a new bridge has the history", async () => {
  chat = await Chat.start(sandbox);
  expect(await chat.say("hello")).toMatch(
    /^thinking: Counting\.\nreply: Message 1 from the user: hello\nusage: 20 in/,
  );
  await chat.close();
  chat = await Chat.start(sandbox, { resume: chat.thread });
  expect(await chat.say("again")).toContain("reply: Message 3 from the user: again\n");
});

test("the model can call one of bb's tools", async () => {
  chat = await Chat.start(sandbox, {
    dynamicTools: [{ name: "count", description: "Counts.", inputSchema: { type: "object" } }],
  });
  chat.answer = () => ({ success: true, contentItems: [{ type: "inputText", text: "one" }] });
  const timeline = await chat.say("use count");
  expect(timeline).toContain('tool: bb.count {"n":1} [completed]\n');
  expect(timeline).toContain("reply: Message 3 from the tool: one\nusage: 40 in");
});

test("an image goes to the model as an image", async () => {
  chat = await Chat.start(sandbox);
  const url = "data:image/png;base64,AAAA";
  expect(await chat.say([{ type: "image", url }])).toContain(`"image_url":{"url":"${url}"}`);
});

test.each([
  ["status 429", "turn failed (rate-limit, 429): Refused.\n"],
  ["status 401", "turn failed (unauthorized, 401): Refused.\n"],
  ["cut", "turn failed (unknown): The stream ended before the model had finished.\n"],
])("%s fails the turn", async (prompt, ending) => {
  chat = await Chat.start(sandbox);
  expect(await chat.say(prompt)).toContain(ending);
});

test("the endpoint's models are listed", async () => {
  chat = await Chat.start(sandbox);
  const { models } = await chat.client.call("model/list", {});
  expect(models.map(({ id }: { id: string }) => id)).toContain("fake-1");
});
