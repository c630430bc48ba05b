// Yours to edit. A whole conversation between bb's stand-in, the bundled bridge and the fake agent.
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

test("text streams, and usage adds up over turns", async () => {
  chat = await Chat.start(sandbox);
  expect(await chat.say("hello")).toContain("reply: Hello from Acme. You said: hello\n");
  expect(await chat.say("again")).toContain("5 out (0 reasoning); 34 in this session\n");
});

test("under full, a command runs unasked and shows its output", async () => {
  chat = await Chat.start(sandbox, { mode: "full" });
  expect(await chat.say("run ls")).toContain(
    "command: ls [completed, exit 0]\n  │ README.md\n  │ src\n",
  );
  expect(await chat.say("run false")).toContain("command: false [failed, exit 1]\n");
  expect(chat.requests).toEqual([]);
});

test("under auto, bb is asked first, and a denial is marked", async () => {
  chat = await Chat.start(sandbox, { mode: "auto" });
  expect(await chat.say("run rm notes")).toContain("command: rm notes [denied]\n");
  chat.allows = true;
  expect(await chat.say("run ls")).toContain("command: ls [completed, exit 0]\n");
  expect(chat.requests.map(({ payload }) => payload.subject.command)).toEqual(["rm notes", "ls"]);
});

test("another tool gets a generic row", async () => {
  chat = await Chat.start(sandbox);
  expect(await chat.say("look up acme")).toContain('tool: lookup {"word":"acme"} [completed]\n');
});

test("a steer joins the running turn", async () => {
  chat = await Chat.start(sandbox);
  await chat.begin("hang");
  await chat.steer("change of plan");
  expect(await chat.ending()).toMatch(/You said: change of plan\n.*\nturn completed\n$/);
});

test("an interrupt settles the turn", async () => {
  chat = await Chat.start(sandbox);
  await chat.begin("hang");
  await chat.client.stop(chat.thread, "interrupt");
  expect(await chat.ending()).toBe("turn interrupted\n");
});

test("a rate limit fails the turn, and the next good turn lifts it", async () => {
  chat = await Chat.start(sandbox);
  expect(await chat.say("rate limit")).toBe(
    "rate limit: blocked\nturn failed (rate-limit): Too many requests.\n",
  );
  expect(await chat.say("hello")).toContain("rate limit: allowed\n");
});

test("the models are listed", async () => {
  chat = await Chat.start(sandbox);
  const { models } = await chat.client.call("model/list", {});
  expect(models).toMatchObject([{ id: "acme-1", displayName: "Acme 1", isDefault: true }]);
});
// Mine.
