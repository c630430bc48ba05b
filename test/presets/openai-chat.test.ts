// The preset's client against a loopback service that is as strict, and as odd, as real ones.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { Chat, Sandbox } from "../../templates/testing/index.js";
import { createPlugin } from "../support/plugins.js";

let sandbox, chat, script, requests, refusals;
const say = (delta, reason) => ({ choices: [{ delta, finish_reason: reason }] });
const call = (fields, args = "{}") =>
  say({ tool_calls: [{ ...fields, function: { name: "note", arguments: args } }] });
const STOP = say({}, "stop");
const IMAGE = "data:image/png;base64,AAAA";

function faultOf(messages) {
  const calls = messages.flatMap((message) => message.tool_calls ?? []);
  const answered = messages.flatMap((message) =>
    message.role === "tool" ? [message.tool_call_id] : [],
  );
  if (calls.some(({ id }) => !id) || calls.map(({ id }) => id).join() !== answered.join())
    return "calls and results differ";
  if (calls.some((each) => !/^\{.*\}$/.test(each.function.arguments))) return "broken arguments";
  return (
    messages.some(
      ({ content, tool_calls }) =>
        (!content && !tool_calls) || content?.some?.(({ text }) => text === ""),
    ) && "empty"
  );
}

const service = createServer(async (request, response) => {
  const { messages } = await json(request);
  requests.push(messages);
  refusals.push(...[faultOf(messages)].filter(Boolean));
  const step = script.shift() ?? [say({ content: "Fine." }, "stop")];
  if (typeof step === "function") return step(response);
  response.end(
    `${step.map((chunk) => `: hi\r\ndata: ${JSON.stringify(chunk)}\r\n\r\n`).join("")}data: [DONE]`,
  );
});
const refuse = (status, error, headers) => (response) =>
  response.writeHead(status, headers).end(JSON.stringify({ error }));

beforeAll(async () => {
  await once(service.listen(0, "127.0.0.1"), "listening");
  sandbox = await Sandbox.open({
    root: await createPlugin({ preset: "openai-chat" }),
    fixture: {},
  });
});
afterAll(() => Promise.all([sandbox.close(), service.close().closeAllConnections()]));
// Whatever happened, the thread goes on.
afterEach(async () => {
  expect(await chat.say("And now?")).toMatch(
    /reply: Fine.\nturn completed\n$|reply: Fine.\nrate limit: allowed\n/,
  );
  expect([refusals, await chat.close()]).toEqual([[], []]);
});

async function start(...steps) {
  [script, requests, refusals] = [steps, [], []];
  const env = { OPENAI_BASE_URL: `http://127.0.0.1:${service.address().port}` };
  chat = await Chat.start(sandbox, {
    env,
    dynamicTools: [{ name: "note", description: "Notes.", inputSchema: {} }],
  });
  chat.answer = () => ({ success: true, contentItems: [{ type: "inputText", text: "Noted." }] });
  return chat;
}

test.each([
  [
    "arguments that are cut off",
    [call({ index: 0, id: "a" }, '{"what":"a lo'), say({}, "length")],
    [],
  ],
  [
    "two ids and no index",
    [call({ id: "a" }, '{"n":1}'), call({ id: "b" }, '{"n":2}'), STOP],
    [{ n: 1 }, { n: 2 }],
  ],
  [
    "two ids and one index",
    [call({ id: "a", index: 0 }, '{"n":1}'), call({ id: "b", index: 0 }), STOP],
    [{ n: 1 }, {}],
  ],
  ["no ids", [call({}, '{"n":1}'), call({}, ""), STOP], [{ n: 1 }, {}]],
  [
    "a name and an id in every piece",
    [call({ id: "a", index: 0 }, '{"n"'), call({ id: "a", index: 0 }, ":1}"), STOP],
    [{ n: 1 }],
  ],
  ["only reasoning", [say({ reasoning_content: "Hmm." }), STOP], []],
])("an answer with %s runs the right calls", async (_, chunks, calls) => {
  expect(await (await start(chunks)).say("Go")).toMatch(/turn completed\n$/);
  expect(chat.requests.map((request) => request.arguments)).toEqual(calls);
});

test("what a service attaches to a message or a call goes back with it", async () => {
  const signed = call({ id: "a", extra_content: { signature: "s" } });
  await (
    await start([
      say({ reasoning_content: "One " }),
      say({ reasoning_content: "two." }),
      signed,
      STOP,
    ])
  ).say("Go");
  expect(requests[1][1]).toMatchObject({
    reasoning_content: "One two.",
    tool_calls: [{ extra_content: { signature: "s" } }],
  });
});

test("an image goes with no empty text, and does not stay if it is refused", async () => {
  await (await start(refuse(400, { message: "No images." }))).say([{ type: "image", url: IMAGE }]);
  await chat.say("Then this");
  expect(requests[1]).toEqual([{ role: "user", content: "Then this" }]);
});

test("a tool's image reaches the model", async () => {
  await start([call({ id: "a" }), STOP]);
  chat.answer = () => ({ success: true, contentItems: [{ type: "inputImage", imageUrl: IMAGE }] });
  await chat.say("Go");
  expect(JSON.stringify(requests[1].at(-1))).toContain(IMAGE);
});

test("a stop keeps all that the user saw", async () => {
  const hanging = (response) =>
    response.write(`data: ${JSON.stringify(say({ content: "Half a" }))}\n\n`);
  await start([call({ id: "a" }), call({ id: "b" }), STOP], hanging);
  const { answer } = chat;
  chat.answer = () => (chat.requests.length > 1 ? new Promise(() => {}) : answer());
  for (const until of [
    () => chat.requests[1],
    () => chat.client.deltasOf(chat.thread).find(({ text }) => text === "Half a"),
  ]) {
    await chat.begin("Go");
    await chat.client.until("work", until);
    await chat.client.stop(chat.thread, "interrupt");
    await chat.ending();
    await chat.open(chat.thread);
  }
  await chat.say("Again");
  expect(requests[2].map(({ content }) => content)).toEqual([
    "Go",
    null,
    "Noted.",
    expect.stringContaining("stopped"),
    "Go",
    "Half a",
    "Again",
  ]);
});

const counted = (tokens) => ({
  ...say({ content: "a" }),
  usage: { prompt_tokens: 100, completion_tokens: tokens },
});
const busy = refuse(429, { message: "Slow." }, { "retry-after": "0" });

test.each([
  [[[counted(1), counted(2), counted(3), STOP]], /usage: 100 in \(0 cached\), 3 out/],
  [
    [[say({ reasoning: "Hmm." }), say({ content: [{ type: "text", text: "Hi." }] }), STOP]],
    /^thinking: Hmm.\nreply: Hi.\n/,
  ],
  [[[say({}, "content_filter")]], /^turn failed \(policy\): .*content filter/],
  [[busy, busy], /^(retry \(rate-limit, 429\): Slow.\n){2}reply: Fine.\n/],
  [
    [refuse(429, { message: "Later." }, { "retry-after": "3600" })],
    /^rate limit: blocked\nturn failed \(rate-limit/,
  ],
  [
    [refuse(400, { message: "No.", code: "context_length_exceeded" })],
    /failed \(context-window-exceeded/,
  ],
  [[[{ error: { code: 402, message: "Pay." } }]], /failed \(billing, 402\)/],
  [
    [
      (response) =>
        response.write(`data: ${JSON.stringify(say({ content: "a" }))}\n\n`, () =>
          response.destroy(),
        ),
    ],
    /failed \(stream-disconnected\)/,
  ],
  [
    [
      (response) =>
        response
          .writeHead(200, { "content-type": "application/json" })
          .end('{"choices":[{"message":{"content":"Whole."},"finish_reason":"stop"}]}'),
    ],
    /^reply: Whole.\n/,
  ],
])("the user is shown what the service said (%#)", async (steps, shown) => {
  expect(await (await start(...steps)).say("Go")).toMatch(shown);
});
