// A mode holds for as long as the user has it selected.
import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { permissionOptions } from "../../templates/testing/host/client.js";
import { isAlive, scratch } from "../support/plugins.js";
import { command, DONE, script, shell, text, told, usePuppet } from "../support/puppet.js";

const LISTEN = { listen: true };
const TELL = { tell: true };
const choose = (chat, mode) => Object.assign(chat.session.options, permissionOptions(mode));
const replies = (timeline) =>
  [...timeline.matchAll(/^reply: (\{.*)/gm)].map(([, json]) => JSON.parse(json));

describe("what the bridge approves unasked", () => {
  const reply = { type: "decision", allowed: "=allowed" };
  const stage = usePuppet({
    provider: { composerActions: ["plan"] },
    agent: { protect: [".puppet", "conf/puppet.json"], args: [["--as", "=options.promptMode"]] },
    dialect: [
      {
        when: { type: "insist" },
        approve: { id: "e", name: "edit", input: "=event.input", alwaysAsk: true, reply },
      },
    ],
  });
  const base = scratch();
  const cwd = join(base, "work");
  const isAsked = async (path, options, type = "approve") => {
    const chat = await stage.start({ mode: "accept-edits", cwd, ...options });
    const asking = { type, id: "e", name: "edit", input: { path } };
    const [{ allowed }] = replies(await chat.say(script(asking, LISTEN, DONE)));
    expect(allowed).toBe(chat.requests.length === 0);
    return !allowed;
  };
  beforeAll(() => {
    mkdirSync(join(cwd, "dotfiles"), { recursive: true });
    const git = (...args) => execFileSync("git", args, { cwd });
    git("init", "-q", "--separate-git-dir", join(cwd, "store"));
    git("config", "core.hooksPath", "githooks");
    git("config", "include.path", "../shared.ini");
    symlinkSync("dotfiles", join(cwd, ".puppet"));
    symlinkSync("store", join(cwd, "innocent"));
    writeFileSync(join(base, "outside.txt"), "");
    linkSync(join(base, "outside.txt"), join(cwd, "linked.txt"));
  });

  test.each([
    ".git",
    "sub/.git/hooks/pre-commit",
    "sub/.GIT/config",
    "sub/.git./config",
    ".gitmodules",
    "store/hooks/pre-commit",
    "innocent/config",
    "githooks/pre-push",
    "shared.ini",
    ".puppet/extensions/x.js",
    "dotfiles/settings.json",
    "sub/.puppet/settings.json",
    "conf/puppet.json",
    "linked.txt",
  ])("an edit to %s goes to the user", async (path) => expect(await isAsked(path)).toBe(true));

  test.each([".gitignore", ".github/x.yml", "a.git/x", ".puppetry", "conf/other.json"])(
    "an edit to %s is ordinary",
    async (path) => expect(await isAsked(path)).toBe(false),
  );

  test("a write root inside .git is no way in", async () => {
    const root = join(base, "main/.git/worktrees/work");
    const options = { providerOptions: { additionalWorkspaceWriteRoots: [root] } };
    expect(await isAsked(join(root, "config.worktree"), { options })).toBe(true);
  });

  test.each(["accept-edits", "full"])("under %s, a plan turn and alwaysAsk ask", async (mode) => {
    expect(await isAsked("a.txt", { mode, options: { promptMode: "plan" } })).toBe(true);
    expect(await isAsked("a.txt", { mode }, "insist")).toBe(true);
  });

  test("in a plan turn under full, a request with no call is asked too", async () => {
    const chat = await stage.start({ options: { promptMode: "plan" } });
    const timeline = await chat.say(script(shell(undefined, "ls", "approve"), LISTEN, DONE));
    expect(replies(timeline)).toMatchObject([{ allowed: false }]);
  });
});

describe.each(["process", "per-turn"])("a mode in the arguments, on %s", (transport) => {
  const args = [
    ["--mode", "=options.promptMode ?? options.permissionMode"],
    ["--resume", "=session.resumeId"],
  ];
  const stage = usePuppet({ provider: { composerActions: ["plan"] }, agent: { transport, args } });
  const work = async (chat) => {
    await chat.begin(script({ type: "session", id: "s1" }, TELL, shell("a"), { sleep: 60_000 }));
    await chat.delta(({ item }) => item?.type === "command");
  };

  test.each([
    ["accept-edits", (chat) => choose(chat, "accept-edits")],
    ["plan", (chat) => (chat.session.options.promptMode = "plan")],
  ])(
    "a steer that tightens it to %s stops the agent, and runs in the same turn",
    async (mode, tighten) => {
      const chat = await stage.start();
      await work(chat);
      tighten(chat);
      await chat.steer("tell");
      const timeline = await chat.ending();
      const [before, after] = replies(timeline);
      expect(after.args).toEqual(["--mode", mode, "--resume", "s1"]);
      expect(isAlive(before.pid)).toBe(false);
      expect(timeline).toMatch(/command: ls \[interrupted\][^]*turn completed\n$/);
    },
  );

  test("a steer neither ends plan mode nor stops an agent for a looser mode", async () => {
    const chat = await stage.start({ mode: "auto", options: { promptMode: "plan" } });
    await chat.begin(script({ sleep: 300 }, text("Planned."), DONE));
    delete chat.session.options.promptMode;
    choose(chat, "full");
    await chat.steer("tell");
    const timeline = await chat.ending();
    expect([timeline.includes("Planned."), replies(timeline)[0].args[1]]).toEqual([true, "plan"]);
    expect((await told(chat)).args[1]).toBe("full");
  });

  test("bb's /plan is taken out of the prompt, and a typed one stays", async () => {
    const chat = await stage.start();
    const heard = async (input) => (await told(chat, input)).heard.at(-1);
    expect(await heard(command("plan", "/plan Sort them"))).toBe("Sort them");
    expect(await heard(command("plan", "😀 /plan  it"))).toBe("😀  it");
    expect(await heard("/plan Sort them")).toBe("/plan Sort them");
  });
});

describe("a mode that travels in the prompt", () => {
  const prompt = { type: "prompt", text: "=prompt.text", mode: "=options.permissionMode" };
  const stage = usePuppet({ agent: { send: { prompt, steer: { text: "=prompt.text" } } } });

  test("is tightened by a new launch, and needs none between turns", async () => {
    const chat = await stage.start({ mode: "auto" });
    const { pid } = await told(chat);
    choose(chat, "full");
    await chat.begin(script(TELL));
    choose(chat, "auto");
    await chat.steer("tell");
    const pids = replies(await chat.ending()).map((reply) => reply.pid);
    expect(pids.at(-1)).not.toBe(pid);
  });
});

describe("a mode that only the bridge keeps", () => {
  const stage = usePuppet({ provider: { permissionModes: ["accept-edits", "full"] } });

  test("tightens at once, with no restart; auto runs as accept-edits", async () => {
    const chat = await stage.start();
    await chat.begin(script({ sleep: 300 }, shell("a", "ls", "approve"), LISTEN, DONE));
    choose(chat, "auto");
    await chat.steer(script(DONE));
    expect(await chat.ending()).toContain("command: ls [denied]");
  });
});

describe.each([
  ["sends", [{ when: { type: "hello" }, send: { mode: "=options.permissionMode" } }]],
  [
    "tests",
    [
      { when: { type: "hello" }, if: '=options.permissionMode === "full"', send: { mode: "full" } },
      { when: { type: "hello" }, send: { mode: "auto" } },
    ],
  ],
  [
    "remembers",
    [
      {
        when: { type: "hello" },
        set: { to: "=options.permissionMode" },
        send: { mode: "=vars.to" },
      },
    ],
  ],
])("a mode that a row %s", (_, dialect) => {
  const stage = usePuppet({ dialect });

  test("starts the agent anew when it changes", async () => {
    const chat = await stage.start();
    const [first, second] = [await told(chat), await told(chat)];
    choose(chat, "auto");
    expect([second.pid, (await told(chat)).pid === first.pid]).toEqual([first.pid, false]);
  });
});

describe("a launch", () => {
  const isFull = 'options.permissionMode === "full"';
  const stage = usePuppet({
    agent: {
      args: [
        ["--approve", `=${isFull}`],
        "--trust",
        `=${isFull} && !options.promptMode`,
        `=${isFull} && "--yolo"`,
        [`=${isFull} && "--level"`, "3"],
        ["--guard", '=exists("guarded/rules") && "on"'],
      ],
    },
    dialect: [{ when: { type: "unsafe" }, fail: { message: "No policy.", fatal: true } }],
  });

  test("passes false as a word, and leaves out what && rules out", async () => {
    const args = async (options) => (await told(await stage.start(options))).args.join(" ");
    expect(await args({ mode: "auto" })).toBe("--approve false --trust false");
    expect(await args()).toBe("--approve true --trust true --yolo --level 3");
    const cwd = scratch();
    mkdirSync(join(cwd, "guarded/rules"), { recursive: true });
    expect(await args({ cwd })).toMatch(/ --guard on$/);
  });

  test("has the thread's folder in PWD", async () => {
    const chat = await stage.start({ env: { ...stage.directEnv, PWD: "/stale" } });
    expect((await told(chat)).env.PWD).toBe(stage.sandbox.workspace);
  });

  test("is ended at once by a fatal failure, and heard no more", async () => {
    const chat = await stage.start();
    const timeline = await chat.say(
      script(TELL, { type: "unsafe" }, text("On."), { sleep: 60_000 }),
    );
    expect(timeline).toMatch(/turn failed \(unknown\): No policy.\n$/);
    await vi.waitUntil(() => !isAlive(replies(timeline)[0].pid), { timeout: 5000 });
    expect(await chat.say(script(DONE))).not.toContain("On.");
  });
});
