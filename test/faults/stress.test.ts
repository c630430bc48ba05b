// One thread's trouble stays its own, and nothing is lost or piles up.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { textInput } from "../../templates/testing/index.js";
import { isAlive, run, scratch } from "../support/plugins.js";
import {
  DONE,
  onLinux,
  peakMemory,
  script,
  shell,
  text,
  told,
  usePuppet,
} from "../support/puppet.js";

const hooks = `export const stray = () => {
  console.error = () => {};
  void Promise.reject(new Error("x"));
  setTimeout(() => { throw new Error("y"); });
};
export const spin = () => { for (;;); };`;
const stage = usePuppet(
  {
    agent: { files: { "a.txt": "A" }, env: { PUPPET_FILE: '=files["a.txt"]' } },
    dialect: [
      ...["stray", "spin"].map((hook) => ({ when: { type: hook }, hook })),
      { when: { type: "slow" }, title: "=event.text.match(/^(a+)+$/)[1]" },
      { when: { type: "keep" }, keep: { value: "=event.value" } },
      { when: { type: "kept" }, title: "=kept.value" },
      { when: { type: "ping" }, send: { pong: "=event.text" } },
      { on: "stderr", if: '=event.text.startsWith("W")', warn: { message: "=event.text" } },
    ],
  },
  { "src/hooks.ts": hooks },
);
const limit = (chat, option) =>
  expect(run("prlimit", ["--pid", String(chat.bridge.process.pid), option]).status).toBe(0);
const sessions = () => join(stage.sandbox.fakes.folder, "data/sessions");
const other = async (chat) => {
  const thread = await chat.client.open("start", { ...chat.session, threadId: "thr_other" });
  return (
    await chat.client.turn(thread, {
      input: textInput(script(DONE)),
      options: chat.session.options,
    })
  ).status;
};

describe("another thread goes on after", () => {
  test.each([
    ["a stray error", { type: "stray" }, /^turn completed/],
    [
      "a hook that never returns",
      { type: "spin" },
      /^turn failed \(internal\): A hook .* more than/,
    ],
    [
      "a pattern that backtracks",
      { type: "slow", text: `${"a".repeat(40)}!` },
      /^turn failed \(internal\): The pattern \/\^\(a/,
    ],
  ])("%s", async (_, line, ending) => {
    const chat = await stage.start();
    expect(await chat.say(script(line, { sleep: 50 }, DONE))).toMatch(ending);
    expect(await other(chat)).toBe("completed");
  });

  test.runIf(onLinux)("a launch with no descriptors left", async () => {
    const chat = await stage.start();
    const { length } = readdirSync(`/proc/${chat.bridge.process.pid}/fd`);
    limit(chat, `--nofile=${length + 2}:`);
    await expect(other(chat)).rejects.toThrow("EMFILE");
    limit(chat, "--nofile=1024:");
    expect(await chat.say(script(DONE))).toBe("turn completed\n");
  });
});

describe("a saved session", () => {
  test.runIf(onLinux)("that cannot be written is reported, once", async () => {
    const chat = await stage.start();
    limit(chat, "--fsize=0:");
    const timeline = await chat.say(script({ type: "session", id: "s" }, DONE));
    expect(timeline.match(/^notice: .*could not be saved/gm)).toHaveLength(1);
  });

  test("has what was kept after the turn's end, is its owner's alone, and goes with a discard", async () => {
    const first = await stage.start();
    await first.say(
      script({ type: "session", id: "s" }, DONE, { type: "keep", value: "late" }, { type: "kept" }),
    );
    await first.delta(({ name }) => name === "late");
    await first.close();
    const second = await stage.start({ resume: first.thread });
    expect(await second.say(script({ type: "kept" }, DONE))).toContain("title: late");
    const file = `${first.thread.providerThreadId}.json`;
    expect(run("ls", ["-l", join(sessions(), file)]).stdout).toMatch(/^-rw-------/);
    await second.client.call("thread/discard", second.thread);
    expect(readdirSync(sessions())).not.toContain(file);
  });

  const resume = (name, content) => {
    mkdirSync(sessions(), { recursive: true });
    writeFileSync(join(sessions(), `${name}.json`), content);
    return stage.start({ resume: { threadId: "thr_chat", providerThreadId: name } });
  };
  const stored = (name) =>
    readdirSync(sessions())
      .filter((file) => file.startsWith(name))
      .map((file) => readFileSync(join(sessions(), file), "utf8"));

  test("from a newer release is refused, and stays", async () => {
    await expect(resume("newer", '{"version":2}')).rejects.toMatchObject({ code: -32002 });
    expect(stored("newer")).toEqual(['{"version":2}']);
  });

  test("that is damaged is set aside, and one with unknown fields keeps them", async () => {
    expect(await (await resume("damaged", '{"versi')).say(script(DONE))).toMatch(/^notice: /);
    expect(stored("damaged")).toContain('{"versi');
    await (
      await resume("extra", '{"version":1,"id":"u","hasHistory":false,"kept":{},"more":7}')
    ).say(script(DONE));
    expect(JSON.parse(stored("extra")[0])).toMatchObject({ more: 7, hasHistory: true });
  });
});

test.runIf(onLinux).each([
  ["running", []],
  ["gone", [{ exit: 0 }]],
])("a stop ends an orphan of an agent that is %s", async (_, more) => {
  const chat = await stage.start();
  const pid = Number(/\d+/.exec(await chat.say(script({ orphan: true }, DONE, ...more))));
  await sleep(100);
  expect(isAlive(pid)).toBe(true);
  await chat.client.stop(chat.thread, "release");
  await vi.waitUntil(() => !isAlive(pid));
});

test("a cleaned temporary folder is made again, and goes with its thread", async () => {
  const TMPDIR = join(scratch(), "tmp");
  const chat = await stage.start({ env: { ...stage.env, TMPDIR } });
  await chat.say(script({ exit: 1 }));
  rmSync(TMPDIR, { recursive: true });
  expect((await told(chat)).files).toBe("A");
  await chat.client.stop(chat.thread, "release");
  expect(readdirSync(TMPDIR)).toEqual([]);
});

describe.runIf(onLinux)("memory stays bounded", () => {
  test("under a flood on stderr that bb does not read", async () => {
    const chat = await stage.start();
    await chat.begin(script({ sleep: 100 }, { repeat: [1e6, `W${"x".repeat(7000)}\n`, "stderr"] }));
    chat.bridge.process.stdout.pause();
    await sleep(1500);
    expect(peakMemory(chat.bridge.process.pid)).toBeLessThan(100);
    const stopping = chat.client.stop(chat.thread, "interrupt");
    chat.bridge.process.stdout.resume();
    await stopping;
  });

  test("for an agent that does not read its answers", async () => {
    const chat = await stage.start();
    const ping = `${JSON.stringify({ type: "ping", text: "x".repeat(50_000) })}\n`;
    expect(await chat.say(script({ deaf: true }, { repeat: [8000, ping] }, DONE))).toMatch(
      /turn failed.*does not read/,
    );
    expect(peakMemory(chat.bridge.process.pid)).toBeLessThan(200);
  });
});

test("no line to bb is past its limit, however the text is escaped", async () => {
  const chat = await stage.start();
  const fill = { repeat: [64, "\\u0001".repeat(65_536)] };
  const raws = [
    '{"type":"result","id":"a","name":"shell","input":{"command":"',
    '"},"text":"',
    '"}\n',
  ].map((raw) => ({ raw }));
  const steps = script(raws[0], "FILL", raws[1], "FILL", raws[2], DONE).replaceAll(
    '"FILL"',
    JSON.stringify(fill),
  );
  await chat.client.turn(chat.thread, { input: textInput(steps), options: chat.session.options });
  expect(
    chat.client.deltasOf(chat.thread).filter(({ item }) => item?.type === "command"),
  ).toHaveLength(2);
});

describe("a failure's grace does not run out", () => {
  const error = { type: "error", message: "No.", grace: 1000 };

  test("while bb does not read", async () => {
    const chat = await stage.start();
    await chat.begin(
      script(
        { sleep: 100 },
        { repeat: [1, `${JSON.stringify(text("z".repeat(600_000)))}\n${JSON.stringify(error)}\n`] },
        { sleep: 300 },
        text("On."),
        DONE,
      ),
    );
    chat.bridge.process.stdout.pause();
    await sleep(1800);
    chat.bridge.process.stdout.resume();
    expect(await chat.ending()).toMatch(/turn completed\n$/);
  });

  test("while the bridge is suspended", async () => {
    const chat = await stage.start();
    await chat.begin(script(text("Go."), error, { sleep: 1700 }, text("On."), DONE));
    await chat.delta((delta) => delta.text === "Go.");
    await sleep(50);
    chat.bridge.process.kill("SIGSTOP");
    await sleep(1500);
    chat.bridge.process.kill("SIGCONT");
    expect(await chat.ending()).toMatch(/turn completed\n$/);
  });
});

describe("a line past the limit", () => {
  const huge = (start, end) => [
    { raw: start },
    { repeat: [700, "x".repeat(100_000)] },
    { raw: `${end}\n` },
  ];

  test("still ends the turn if that is what it says", async () => {
    const chat = await stage.start();
    expect(
      await chat.say(script(...huge('{"note":"a \\" \\\\","all":"', '","type":"done"}'))),
    ).toMatch(/^notice: .*64 MiB.*\nturn completed\n$/);
  });

  test("is refused if it asks, and starts no clock", async () => {
    const chat = await stage.start();
    const asking = JSON.stringify(shell("a", "HUGE", "approve")).split("HUGE");
    const timeline = await chat.say(script(...huge(...asking), { listen: true }, DONE));
    expect(timeline).toMatch(/"allowed":false[^]*turn completed\n$/);
  });
});
