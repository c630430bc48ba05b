// Requests in the language, on JSON-RPC and on HTTP.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { Chat, Sandbox } from "../../templates/testing/index.js";
import {
  cli,
  createPlugin,
  isAlive,
  problemsOf,
  runTests,
  specWith,
  typecheck,
} from "../support/plugins.js";
import { DONE, script, text, told } from "../support/puppet.js";
import { treeOf, writeInto } from "../support/tree.js";

function specOf(isHttp, changes) {
  const step = (name, params, chat) =>
    isHttp
      ? { request: `POST /${name}${chat ? "/{chat}" : ""}`, params, path: chat && { chat } }
      : { request: name, params: { ...params, chat } };
  const way = isHttp
    ? {
        transport: "http",
        args: ["--http"],
        env: { SECRET: "=server.secret" },
        server: { events: "/events" },
      }
    : { protocol: "jsonrpc" };
  const send = {
    start: [step("open", { chat: "=session.resumeId" })],
    prompt: [
      { $if: '=prompt.text === "fail"', ...step("other") },
      step("say", { text: "=prompt.text" }, "=session.resumeId"),
    ],
    steer: step("steer", { text: "=prompt.text" }),
  };
  return specWith({
    provider: { permissionModes: ["accept-edits", "full"] },
    agent: { ...way, send, ...changes },
    recipes: {
      models: { send: [step("models")], list: "=output.json" },
      fork: { send: step("fork", {}, "=sessionId"), session: "=output.json.id" },
    },
    dialect: [
      { on: "answer", when: { request: step("open").request }, session: "=event.result.id" },
      { when: { type: "text" }, if: "=running", message: { delta: "=event.text" } },
      { when: { type: "text" } },
      {
        when: { type: "may" },
        approve: {
          name: "run",
          reply: isHttp ? step("reply", { ok: "=allowed" }) : { ok: "=allowed" },
        },
      },
      { when: { type: "done" }, end: "completed" },
    ],
    testing: { fakeAgent: "agent.mjs" },
  });
}

const files = { "agent.mjs": readFileSync("test/support/server-agent.mjs") };
const TELL = script({ tell: true }, DONE);

function usePlugin(spec) {
  const stage = { chats: [] };
  beforeAll(async () => {
    stage.root = await createPlugin({ spec, files });
    stage.sandbox = await Sandbox.open({
      root: stage.root,
      fixture: { command: "demo-agent", fakeAgent: "agent.mjs", prompts: {} },
    });
  });
  afterEach(async () =>
    expect((await Promise.all(stage.chats.splice(0).map((chat) => chat.close()))).flat()).toEqual(
      [],
    ),
  );
  afterAll(() => stage.sandbox.close());
  stage.start = async (options) =>
    stage.chats[
      stage.chats.push(await Chat.start(stage.sandbox, { timeoutMs: 30_000, ...options })) - 1
    ];
  return stage;
}

describe.each([false, true])("an agent that answers requests (HTTP: %s)", (isHttp) => {
  const stage = usePlugin(specOf(isHttp));

  test("asks for approval, and its late text opens no turn", async () => {
    const chat = await stage.start({ mode: "accept-edits" });
    expect(await chat.say(script({ type: "may", id: 1, method: "may" }))).toBe(
      "tool: run {} [denied]\nreply: ok: false\nturn completed\n",
    );
    expect(await chat.say(script(DONE, text("Late.")))).toBe("turn completed\n");
  });

  test("fails a turn at once on an error answer, and sends no later step", async () => {
    const chat = await stage.start();
    expect(await chat.say("fail")).toMatch(/^turn failed .*Refused: other\n$/);
    expect(await chat.say(script(text("On."), DONE))).toBe("reply: On.\nturn completed\n");
  });

  test.each(["In time.", "Too late."])("runs a steer within the turn: %s", async (word) => {
    const chat = await stage.start();
    await chat.begin(script(text("Working. ")));
    await chat.delta((delta) => delta.text === "Working. ");
    await chat.steer(script(text(word), DONE));
    expect(await chat.ending()).toMatch(
      new RegExp(`^reply: Working.\\s+(reply: )?${word}\nturn completed\n$`),
    );
  });

  test("fails a turn when it dies, is started again, and is gone after a stop", async () => {
    const chat = await stage.start();
    expect(await chat.say(script({ exit: 7 }))).toMatch(/turn failed.*exited with code 7/);
    const { pid } = await told(chat, TELL);
    await chat.client.stop(chat.thread, "release");
    expect(isAlive(pid)).toBe(false);
  });

  test("answers recipes, and its recording replays and stands in for it", async () => {
    const args = ["--models", script(text("Hi."), DONE), "--fork", script(text("Forked."), DONE)];
    const { stdout } = cli(stage.root, ["try", "--record", "test/transcripts/a.jsonl", ...args]);
    expect(stdout).toMatch(/^models: default, big\nreply: Hi.\n[^]*forked\nreply: Forked.\n/);
    const recording = readFileSync(join(stage.root, "test/transcripts/a.jsonl"), "utf8");
    expect([recording.includes("a chat/1 copied"), recording.includes('"masked"')]).toEqual([
      true,
      false,
    ]);
    const kept = Object.entries(treeOf(join(stage.root, "test/transcripts")));
    const unfaked = await createPlugin({ spec: specOf(isHttp).replace(/^testing:[^]*/m, "") });
    for (const [name, content] of kept) writeInto(unfaked, `test/transcripts/${name}`, content);
    const [{ failed, passed }] = runTests([unfaked], "replay", "conformance");
    expect([typecheck(unfaked), failed, passed.length]).toEqual(["", [], 3]);
  });
});

describe("a server", () => {
  const stage = usePlugin(
    specOf(true, {
      args: ["--http", "=server.port"],
      server: { events: "/events", heartbeat: 0.5 },
    }),
  );

  test.each([
    [{ drop: true }, "dropped its event stream"],
    [{ sleep: 60_000 }, "has stalled"],
  ])("that does %j fails the turn with the cause, and is ended", async (step, cause) => {
    const chat = await stage.start();
    const timeline = await chat.say(script({ tell: true }, { sleep: 50 }, step));
    expect(timeline).toMatch(new RegExp(`turn failed.*${cause}`));
    await expect.poll(() => isAlive(/"pid":(\d+)/.exec(timeline)[1])).toBe(false);
  });

  test("refuses others, and its secret reaches neither bb nor a recording", async () => {
    const chat = await stage.start();
    const { port } = await told(chat, TELL);
    expect((await fetch(`http://127.0.0.1:${port}/events`)).status).toBe(401);
    const leak = script({ leak: 99 }, text(" "), { leak: 4 }, DONE);
    expect(await chat.say(leak)).toMatch(/^reply: \[SERVER_SECRET\] \w{4}\[SERVER_SECRET\]\nturn/);
    cli(stage.root, ["try", "--record", "a.jsonl", leak]);
    expect(
      readFileSync(join(stage.root, "a.jsonl"), "utf8").match(/SERVER_SECRET|[\da-f]{32}/g),
    ).toEqual(["SERVER_SECRET", "SERVER_SECRET"]);
  });
});

test.each([
  [specOf(true, { env: undefined }), "Nothing gives the server its secret"],
  [specOf(true, { args: ["=server.secret"] }), "the secret cannot be one"],
  [specOf(true).replace("POST /say/{chat}", "POST /say/{id}"), "path has no value for {id}"],
  [specOf(true).replace("POST /steer", "steer"), "a method and a path"],
  [specOf(false).replace("request: steer", "requets: steer"), 'no key "requets"'],
  [
    specOf(false).replace(/(on: answer[^]*?request: )open/, "$1opne"),
    'No step makes the request "opne"',
  ],
  [specOf(false, { protocol: undefined }), "needs `protocol: jsonrpc`"],
])("mistake %# is refused", (spec, message) => {
  expect(
    problemsOf(spec)
      .map((problem) => problem.message)
      .join(),
  ).toContain(message);
});

test("a plugin gets only the transport that it uses", async () => {
  const own = async (spec) =>
    Object.keys(treeOf(await createPlugin({ spec })))
      .join()
      .match(/\b(http|caller|requests|patches)\b(?=\.ts)/g);
  const [lines, rpc] = [await own(specWith()), await own(specOf(false))];
  // bb's own requests have a file of that name.
  expect([lines, rpc.includes("caller"), rpc.includes("http")]).toEqual([
    ["requests"],
    true,
    false,
  ]);
});
