import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { scratch } from "../support/plugins.js";
import { DONE, script, shell, usePuppet } from "../support/puppet.js";

const LISTEN = { listen: true };
const ALLOW = { decision: "allow_once", grantedPermissions: null };
const asks = (id, command) => shell(id, command, "approve");
const decisions = (timeline) =>
  [...timeline.matchAll(/^reply: (.*)/gm)].map(([, json]) => JSON.parse(json));

describe.each(["process", "per-turn"])("on %s", (transport) => {
  const stage = usePuppet({ agent: { transport } });

  test("two requests at once are asked in turn, and each gets its own answer", async () => {
    const chat = await stage.start({ mode: "auto" });
    chat.answer = ({ payload }) =>
      sleep(50, payload.subject.command === "safe" ? ALLOW : { decision: "deny" });
    const timeline = await chat.say(
      script(asks("a", "risky"), asks("b", "safe"), LISTEN, LISTEN, DONE),
    );
    expect(decisions(timeline)).toMatchObject([
      { id: "a", allowed: false },
      { id: "b", allowed: true },
    ]);
    expect(timeline).toContain("command: risky [denied]");
  });

  test("under full, bb is never asked", async () => {
    const chat = await stage.start({ mode: "full" });
    expect(decisions(await chat.say(script(asks("a"), LISTEN, DONE)))).toMatchObject([
      { allowed: true },
    ]);
    expect(chat.requests).toEqual([]);
  });

  test("each kind of row has its subject, deny is always on offer, and an error is a denial", async () => {
    const chat = await stage.start({ mode: "auto" });
    chat.answer = () => Promise.reject(new Error("no user"));
    const edit = { type: "approve", id: "b", name: "edit", input: { path: "/etc/hosts" } };
    const other = { type: "approve", name: "browse", input: { url: "https://example.com" } };
    const timeline = await chat.say(script(asks("a"), edit, other, LISTEN, LISTEN, LISTEN, DONE));
    expect(timeline.match(/\[denied\]/g)).toHaveLength(3);
    expect(chat.requests.map(({ payload }) => payload)).toMatchObject(
      [
        { kind: "command", command: "ls" },
        { kind: "file_change" },
        { kind: "tool_use", presentation: { title: "https://example.com" } },
      ].map((subject) => ({ subject, availableDecisions: expect.arrayContaining(["deny"]) })),
    );
  });

  test("a stop does not wait for a pending approval", async () => {
    const chat = await stage.start({ mode: "auto" });
    chat.answer = () => new Promise(() => {});
    await chat.begin(script(asks("a"), asks("b")));
    await chat.client.until(
      "both rows",
      () => chat.client.deltasOf(chat.thread).filter(({ item }) => item)[1],
    );
    await chat.client.until("the request", () => chat.requests[0]);
    await chat.client.stop(chat.thread, "interrupt");
    expect(await chat.ending()).toBe(
      "command: ls [interrupted]\ncommand: ls [interrupted]\nturn interrupted\n",
    );
  });

  test("questions past bb's limits are all asked, and answered under the agent's own ids", async () => {
    const chat = await stage.start({ mode: "full" });
    const questions = ["a", "b", "c", "d", "e"].map((id) => ({
      id,
      prompt: `${id}?`,
      multiple: true,
      options: ["one", "two", "two", "four", { label: "five", value: "5" }],
    }));
    chat.answer = ({ payload }) => ({
      kind: "user_answer",
      answers: Object.fromEntries(
        payload.questions.map(({ id, options }) => [
          id,
          { selected: [options[0].value], freeText: "five" },
        ]),
      ),
    });
    const [{ answers }] = decisions(
      await chat.say(script({ type: "ask", questions }, LISTEN, DONE)),
    );
    expect(answers).toEqual({ a: "one, 5", b: "one, 5", c: "one, 5", d: "one, 5", e: "one, 5" });
    expect(chat.requests.map(({ payload }) => payload.questions.length)).toEqual([4, 1]);
  });
});

describe("an edit under accept-edits", () => {
  const stage = usePuppet();
  const base = scratch();
  const cwd = join(base, "work");
  beforeAll(() => {
    for (const folder of ["work/sub/deep", "work-other", "outside/inner", "extra"])
      mkdirSync(join(base, folder), { recursive: true });
    for (const [link, target] of Object.entries({
      out: "../outside/inner",
      dangling: "../outside/new",
      deep: "sub/deep",
    }))
      symlinkSync(target, join(cwd, link));
  });

  test.each([
    ["new.txt", false],
    ["new/folder/file.txt", false],
    ["sub/../file.txt", false],
    ["..file", false],
    [`${cwd}/sub/file.txt`, false],
    [`${base}/extra/file.txt`, false],
    ["../outside/file.txt", true],
    [`${cwd}-other/file.txt`, true],
    ["out/file.txt", true],
    ["out/../file.txt", true],
    ["deep/../../file.txt", true],
    ["missing/../../outside/file.txt", true],
    ["dangling", true],
    ["~/file.txt", true],
  ])("to %s is asked about: %s", async (path, isAsked) => {
    const options = { providerOptions: { additionalWorkspaceWriteRoots: [join(base, "extra")] } };
    const chat = await stage.start({ mode: "accept-edits", cwd, options });
    const timeline = await chat.say(
      script({ type: "approve", id: "e", name: "edit", input: { path } }, LISTEN, DONE),
    );
    expect([chat.requests.length > 0, decisions(timeline)[0].allowed]).toEqual([isAsked, !isAsked]);
  });
});
