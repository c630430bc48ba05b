// Yours to edit. The server half and the bundled bridge together, as bb would join them.
import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { PLUGIN_ID } from "../src/declaration.js";
import entry from "../src/host.js";
import { moodState, receiptItem } from "../src/schemas.js";
import activate from "../src/server.js";
import { fixture } from "./fixture.js";
import { Chat, checkRecording, Sandbox, startServer } from "./kit/index.js";

let sandbox: Sandbox;
let chat: Chat | undefined;

beforeAll(async () => {
  sandbox = await Sandbox.open({ root: process.cwd(), fixture });
});
afterEach(async () => expect((await chat?.close()) ?? []).toEqual([]));
afterAll(() => sandbox.close());

test("a turn shows every kind of row, with the setting, the variable and the bb tool", async () => {
  const server = await startServer(activate, { shout: true });
  const [stamp = {}] = server.tools;
  chat = await Chat.start(sandbox, {
    options: { providerOptions: server.providerOptions({ model: "echo-1" }) },
    dynamicTools: [
      { name: stamp.name, description: stamp.description, inputSchema: stamp.parameters },
    ],
    env: { ...process.env, BB_ECHO_PROVIDER_GREETING: "good day" },
  });
  chat.answer = async (call) => ({
    success: true,
    contentItems: [{ type: "inputText", text: await stamp.execute(call.arguments, {}) }],
  });
  const timeline = (await chat.say("hi")).replaceAll(sandbox.workspace, ".");
  expect(timeline.split("\n")).toEqual([
    'command: echo "hi" [completed, exit 0]',
    "  │ hi",
    "read: ./README.md [completed]",
    "search content: hi in . [completed]",
    "subagent: Say it once more [completed]",
    "    reply: hi",
    "plan: [completed]",
    "  │ [x] Listen",
    "  │ [x] Repeat",
    "tool: echo_noop {} [completed]",
    'tool: bb.echo_stamp {"text":"hi"} [completed]',
    "  │ stamped: hi",
    'item: receipt {"prompt":"hi","itemCount":7,"shouted":true} [completed]',
    'state: mood {"mood":"cheerful","turnsEchoed":1}',
    "reply: echo: HI",
    "  options: shout=true model=echo-1 mode=normal",
    "  greeting: good day",
    "  stamped: hi",
    "usage: 2 in (0 cached), 84 out (0 reasoning); 86 in this session",
    "context: 86 of 8192",
    "turn completed",
    "",
  ]);

  const receipt = await chat.delta(({ item }) => item?.type === "extension");
  expect(receipt.presentation.icon.glyph).toBe(`${PLUGIN_ID}/receipt`);
  expect(receiptItem.is(receipt.item.payload)).toBe(true);
  expect(moodState.is((await chat.delta(({ kind }) => kind === "extension.state")).payload)).toBe(
    true,
  );
  expect((await chat.delta(({ item }) => item?.tool === "echo_noop")).presentation.suppress).toBe(
    true,
  );
  expect(await chat.delta(({ parentRef }) => parentRef)).toMatchObject({
    kind: "turn.open",
    providerTurnId: expect.any(String),
  });
});

test("a turn completes when bb offers no tools, and /noop does nothing", async () => {
  chat = await Chat.start(sandbox);
  expect(await chat.say("hi")).toMatch(/"itemCount":6[^]*turn completed\n$/);
  expect(await chat.say("/noop")).toMatch(/^context: .*\nturn completed\n$/);
});

test("the receipt's schema refuses the malformed one", async () => {
  chat = await Chat.start(sandbox);
  await chat.say("malformed-receipt");
  const { item } = await chat.delta((delta) => delta.item?.type === "extension");
  expect(receiptItem["~standard"].validate(item.payload).issues).toMatchObject([
    { path: ["itemCount"] },
  ]);
});

test("a new bridge carries the mood on", async () => {
  const first = await Chat.start(sandbox);
  for (const prompt of ["one", "two", "three"]) await first.say(prompt);
  await first.close();
  chat = await Chat.start(sandbox, { resume: first.thread });
  expect(await chat.say("four")).toContain('state: mood {"mood":"bored","turnsEchoed":4}\n');
});

test("health is ready, and what is not declared is not answered", async () => {
  chat = await Chat.start(sandbox);
  expect(await chat.client.call("provider/health", { providerId: "echo" })).toMatchObject({
    health: { status: "ready" },
  });
  await expect(chat.client.call("provider/usage", { providerId: "echo" })).rejects.toMatchObject({
    code: -32601,
  });
});

test("the host answers its RPC", async () => {
  const greeting = await entry.handlers.hostGreeting(
    {},
    { experimental_paths: { dataDir: "/data" } },
  );
  expect(entry.contract.hostGreeting.output.parse(greeting)).toEqual({
    platform: process.platform,
    dataDir: "/data",
  });
});

test("a recorded conversation plays out the same way", async () => {
  const lines = readFileSync("test/recordings/turn-tools.jsonl", "utf8").trim().split("\n");
  const recording = lines.map((line) => JSON.parse(line));
  const { results } = await checkRecording(
    sandbox.startBridge(),
    "turn-tools",
    recording,
    sandbox.workspace,
  );
  expect(results.map(({ status }) => status)).toEqual(["pass", "pass", "pass", "pass", "pass"]);
});
