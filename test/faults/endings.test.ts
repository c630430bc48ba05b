// Turns that might never end.
import { describe, expect, test } from "vitest";
import { textInput } from "../../templates/testing/host/client.js";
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

const hooks = `export const explode = () => { throw new Error("bang"); };
export const remember = ({ say, scope }) => { say.set({ a: 1 }); say.keep({ n: (scope.kept.n ?? 0) + scope.vars.a }); say.title(scope.kept.n); };
export const explodeLater = async () => { throw new Error("late bang"); };`;
const hookRows = ["explode", "explodeLater", "remember"].map((hook) => ({
  when: { type: hook },
  hook,
}));

describe.each(["process", "per-turn"])("on %s", (transport) => {
  const stage = usePuppet({ agent: { transport }, dialect: hookRows }, { "src/hooks.ts": hooks });

  test("wrong types and unknown keys never reach the wire", async () => {
    const chat = await stage.start();
    const timeline = await chat.say(
      script(
        { type: "text", text: 7 },
        { type: "text", text: null },
        { type: "call", id: 1, name: "shell", input: { command: "ls" } },
        { type: "output", id: 1, text: { not: "text" } },
        { type: "result", id: "1", code: null },
        { type: "call", id: "", name: null, input: [] },
        { type: "call", id: "a\u001fb", name: "shell", input: null },
        { type: "retry", message: {}, status: "many" },
        { type: "done", input: "7", output: 2.4, surprise: true },
      ),
    );
    expect(timeline).toContain("reply: 7\ncommand: ls [completed]\n");
    expect(timeline).toMatch(/usage: 7 in \(0 cached\), 2 out.*\nturn completed\n$/);
  });

  test("banners, blank lines, null, CRLF and escapes hide no JSON", async () => {
    const chat = await stage.start();
    const line = (value) => JSON.stringify(text(value));
    const raw = `Welcome!\n\n\r\nnull\n${line("a")}\r\n\x1b[2K\x1b[?25l${line("b")}\n\x1b]0;my title\x07${line("c")}\n  ${line("d")}\x1b[0m\n\ufeff${line("e")}\n`;
    expect(await chat.say(script({ raw }, DONE))).toBe("reply: abcde\nturn completed\n");
  });

  test("U+2028, a split character and a last line with no newline arrive unchanged", async () => {
    const chat = await stage.start();
    const bytes = [...Buffer.from(`${JSON.stringify(text("a\u2028b\u2029 é😀"))}\n`)];
    const steps = [
      { bytes: bytes.slice(0, -5) },
      { sleep: 30 },
      { bytes: bytes.slice(-5) },
      { raw: JSON.stringify(DONE) },
      { exit: 0 },
    ];
    expect(await chat.say(script(...steps))).toBe("reply: a\u2028b\u2029 é😀\nturn completed\n");
  });

  test("a prompt with no output opens and ends its turn", async () => {
    expect(await (await stage.start()).say(script(DONE))).toBe("turn completed\n");
  });

  test.each([
    ["before any output", [], 3],
    ["mid-text", [text("Half a"), shell("c")], 3],
    ["mid-line", [{ raw: '{"type":"te' }], 3],
    ["with code 0", [], 0],
  ])("an exit %s fails the turn once, and the next turn resumes", async (_, steps, code) => {
    const chat = await stage.start();
    const timeline = await chat.say(
      script({ type: "session", id: "s1" }, ...steps, { stderr: "out of memory" }, { exit: code }),
    );
    expect(timeline).toMatch(
      new RegExp(`turn failed \\(unknown\\): Demo exited with code ${code} [^]*out of memory`),
    );
    expect((await told(chat)).args).toEqual(["--resume", "s1"]);
    expect(chat.client.endings(chat.thread).map(({ status }) => status)).toEqual([
      "failed",
      "completed",
    ]);
  });

  test("a killed agent fails the turn, and the loss of its context is announced", async () => {
    const chat = await stage.start();
    expect(await chat.say(script({ kill: "SIGKILL" }))).toContain("was ended by SIGKILL");
    expect(await chat.say(script(DONE))).toMatch(
      /^notice: .*does not remember.*\nturn completed\n$/,
    );
  });

  test("an exit while idle invents no turn", async () => {
    const chat = await stage.start();
    await chat.say(script({ type: "session", id: "s1" }, DONE, { sleep: 20 }, { exit: 1 }));
    await new Promise((resolve) => setTimeout(resolve, 500));
    expect(await chat.say(script(DONE))).toBe("turn completed\n");
    expect(chat.client.endings(chat.thread)).toHaveLength(2);
  });

  test("a flood on stderr and a closed stdin hang nothing", async () => {
    const chat = await stage.start();
    const flood = { repeat: [300, `${"x".repeat(999)}\n`.repeat(100), "stderr"] };
    const steps = [flood, { closeStdin: true }, shell("c", "ls", "approve"), { sleep: 50 }, DONE];
    expect(await chat.say(script(...steps))).toMatch(/turn completed\n$/);
  });

  test("a line past the limit is dropped with a warning, in bounded memory", async () => {
    const chat = await stage.start();
    const timeline = await chat.say(
      script({ repeat: [4000, "x".repeat(100_000)] }, { raw: "\n" }, text("after"), DONE),
    );
    expect(timeline).toMatch(/^notice: .*64 MiB.*\nreply: after\nturn completed\n$/);
    if (onLinux) expect(peakMemory(chat.bridge.process.pid)).toBeLessThan(250);
  });

  test("a hook has set and keep", async () => {
    const chat = await stage.start();
    await chat.say(script({ type: "session", id: "s" }, { type: "remember" }, DONE));
    expect(await chat.say(script({ type: "remember" }, DONE))).toBe("title: 2\nturn completed\n");
  });

  test.each(["explode", "explodeLater"])(
    "the hook %s fails its own turn by name, and no other",
    async (hook) => {
      const chat = await stage.start();
      const other = await chat.client.open("start", { ...chat.session, threadId: "thr_other" });
      const slow = chat.client.turn(other, {
        input: textInput(script({ sleep: 300 }, DONE)),
        options: chat.session.options,
      });
      expect(await chat.say(script({ type: hook }, { sleep: 100 }, DONE))).toMatch(
        new RegExp(`^turn failed \\(internal\\): Hook "${hook}" failed: .*bang\n$`),
      );
      expect((await slow).status).toBe("completed");
      expect(await chat.say(script(DONE))).toMatch(/turn completed\n$/);
    },
  );
});
