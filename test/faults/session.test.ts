// What a thread must remember, and what it must admit to have forgotten.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { permissionOptions } from "../../templates/testing/host/client.js";
import { DONE, script, told, usePuppet } from "../support/puppet.js";

const session = (id) => ({ type: "session", id });
const args = [
  ["--model", "=options.model"],
  ["--mode", "=options.permissionMode"],
  ["--resume", "=session.resumeId"],
];
const total = {
  when: { type: "total" },
  usage: { per: "session", input: "=event.input", output: 1 },
  end: "completed",
};

describe.each(["process", "per-turn"])("on %s", (transport) => {
  const stage = usePuppet({ agent: { transport, args }, dialect: [total] });
  const restarted = async (chat) => {
    await chat.close();
    return stage.start({ resume: chat.thread });
  };

  test.each([
    ["during the turn", [session("late"), DONE]],
    ["after its end", [DONE, { sleep: 50 }, session("late")]],
    ["after it failed", [{ type: "error", message: "No." }, session("late")]],
  ])("an id revealed %s resumes the agent in a new bridge", async (_, steps) => {
    const first = await stage.start();
    await first.say(script(...steps));
    expect((await told(await restarted(first))).args).toEqual([
      "--mode",
      "full",
      "--resume",
      "late",
    ]);
  });

  test("a session's running total is taken up where it was", async () => {
    const first = await stage.start();
    await first.say(script(session("s"), { type: "total", input: 100 }));
    expect(await (await restarted(first)).say(script({ type: "total", input: 130 }))).toContain(
      "usage: 30 in",
    );
  });

  test("start, release and start again give a new handle and a fresh session", async () => {
    const chat = await stage.start();
    const first = chat.thread;
    await chat.say(script(session("old"), DONE));
    await chat.client.stop(first, "release");
    await chat.open();
    expect(chat.thread.providerThreadId).not.toBe(first.providerThreadId);
    expect((await told(chat)).args).not.toContain("--resume");
  });

  test("a thread that never ran resumes as a fresh session, with nothing to announce", async () => {
    expect(await (await restarted(await stage.start())).say(script(DONE))).toBe("turn completed\n");
  });

  test("a session that the agent has lost is announced, and the prompt still runs", async () => {
    const first = await stage.start({ options: { instructions: "Be brief." } });
    await first.say(script(session("lost-session"), DONE));
    await first.close();
    const second = await stage.start({
      resume: first.thread,
      options: { instructions: "Be brief." },
    });
    const timeline = await second.say("tell");
    expect(timeline).toMatch(/^notice: Demo no longer has the session/);
    expect(timeline).toContain(JSON.stringify(["Be brief.\n\ntell"]));
    expect(timeline).toMatch(/turn completed\n$/);
  });

  test.each(["never-seen", "../../escape"])(
    "the unknown handle %s resumes with the loss announced",
    async (providerThreadId) => {
      const chat = await stage.start({ resume: { threadId: "thr_chat", providerThreadId } });
      expect(await chat.say(script(DONE))).toMatch(/^notice: .*not found/);
    },
  );

  test("state saved in version 1 resumes", async () => {
    const folder = join(stage.sandbox.fakes.folder, "data", "sessions");
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, "stored.json"),
      '{"version":1,"id":"u","resumeId":"from-disk","hasHistory":true,"kept":{}}',
    );
    const chat = await stage.start({
      resume: { threadId: "thr_chat", providerThreadId: "stored" },
    });
    expect((await told(chat)).args).toContain("from-disk");
  });

  test("a resume of a thread that is held settles its turn first", async () => {
    const chat = await stage.start();
    await chat.begin(script(session("s"), { type: "text", text: "Working" }));
    await chat.delta(({ kind }) => kind === "item.textDelta");
    await chat.open(chat.thread);
    expect(await chat.ending()).toMatch(/turn interrupted\n$/);
    expect((await told(chat)).args).toContain("s");
  });

  test("a new model, mode or variable applies with the history kept, and nothing else restarts", async () => {
    const chat = await stage.start({
      options: { model: "one", envVars: { FLAVOUR: "plain" }, instructions: "Be brief." },
    });
    const first = await told(chat, script(session("s"), { tell: true }, DONE));
    chat.session.options.envVars = {};
    const same = await told(chat);
    expect([same.pid === first.pid, same.env.FLAVOUR, same.heard.at(-1)]).toEqual([
      transport === "process",
      "plain",
      "tell",
    ]);

    for (const change of [
      { model: "two" },
      permissionOptions("auto"),
      { envVars: { FLAVOUR: "spicy" } },
    ]) {
      const before = await told(chat);
      Object.assign(chat.session.options, change);
      expect((await told(chat)).pid).not.toBe(before.pid);
    }
    expect(await told(chat)).toMatchObject({
      args: ["--model", "two", "--mode", "auto", "--resume", "s"],
      env: { FLAVOUR: "spicy" },
    });
    expect(chat.client.messages.filter(({ params }) => params?.contextLost)).toEqual([]);
  });
});

describe("with a handshake", () => {
  const send = {
    start: { type: "prompt", text: script({ sleep: 100 }, { type: "ready", id: "s9" }) },
    prompt: { type: "prompt", text: '=session.resumeId + "\\n" + prompt.text' },
  };
  const stage = usePuppet({
    agent: { send },
    dialect: [{ when: { type: "ready" }, session: "=event.id", ready: true }],
  });

  test("the prompt waits for it, and can use what it gave", async () => {
    expect((await told(await stage.start())).heard.at(-1)).toBe("s9\ntell");
  });
});

describe("with only some modes", () => {
  const stage = usePuppet({ provider: { permissionModes: ["auto"] }, agent: { args } });

  test("a laxer mode runs as the nearest stricter one, and a stricter one is refused", async () => {
    expect((await told(await stage.start({ mode: "full" }))).args).toEqual(["--mode", "auto"]);
    await expect(stage.start({ mode: "accept-edits" })).rejects.toMatchObject({ code: -32602 });
  });
});
