import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { textInput } from "../../templates/testing/host/client.js";
import { scratch, typecheck } from "../support/plugins.js";
import { DONE, script, told, usePuppet } from "../support/puppet.js";

const SESSION = script({ type: "session", id: "s1" }, { type: "mark", id: "m1" }, DONE);
const mark = { when: { type: "mark" }, checkpoint: "=event.id" };
const fork = (chat, fields) =>
  chat.client.open("fork", {
    ...chat.session,
    threadId: "thr_fork",
    sourceProviderThreadId: chat.thread.providerThreadId,
    ...fields,
  });

describe("recipes that run a command", () => {
  const bin = scratch();
  const log = join(bin, "log");
  const tool = (...args) => ({ command: "tool", args });
  const stage = usePuppet({
    provider: { reasoningLevels: ["low", "high"] },
    agent: {
      args: [
        ["--resume", "=session.resumeId"],
        { $each: "=session.skills", $value: ["--skill", "=it.path"] },
      ],
      send: {
        prompt: { type: "prompt", text: "=prompt.text" },
        compact: { type: "prompt", text: script({ type: "squeezed" }) },
      },
    },
    dialect: [
      mark,
      { when: { type: "squeezed" }, compacted: true, title: "A name", end: "completed" },
    ],
    recipes: {
      models: {
        ...tool("models"),
        list: {
          $each: "=output.json",
          id: "=it.name",
          default: "=it.best",
          reasoningLevels: ["high"],
        },
      },
      health: {
        versionArgs: ["--prompt", script({ raw: "puppet v1.10.0\n" })],
        minimumVersion: "1.9.0",
        signedIn: tool("whoami"),
        loginCommand: "puppet login",
      },
      installation: { npm: "puppet-agent" },
      usage: {
        ...tool("quota"),
        planLabel: "=output.json.plan",
        accountEmail: "not an address",
        windows: [
          { label: "Week", usedPercent: "=output.json.used", resetsAt: "=output.json.reset" },
        ],
      },
      commands: tool("commands"),
      fork: { ...tool("fork", "=sessionId", "=checkpoint"), checkpoints: true },
      rename: tool("rename", "=sessionId", "=title"),
      archive: tool("archive", "=sessionId"),
      unarchive: tool("unarchive", "=sessionId"),
    },
  });
  const start = (more) =>
    stage.start({ env: { ...stage.env, PATH: `${bin}:${stage.env.PATH}`, ...more } });
  const ask = (chat, method, params) => chat.client.call(method, { providerId: "demo", ...params });
  beforeAll(() => {
    const answers = `models) echo '{"name":"small"}\n{"name":"big","best":true}\n{}';; whoami) test -n "$SIGNED_IN";; quota) echo '{"plan":"Pro","used":"140","reset":1800000000}';;
      commands) echo '[{"name":"review"},{}]';; fork) echo "copy-of-$2-at-$3";; view) echo 1.11.0;; *) echo "$*" >> ${log};;`;
    for (const name of ["tool", "npm"])
      writeFileSync(join(bin, name), `#!/bin/sh\ncase $1 in ${answers} esac\n`, { mode: 0o755 });
  });

  test("type-check, and turn their capabilities on", async () => {
    expect(typecheck(stage.root)).toBe("");
    const { capabilities } = await (await start()).client.initialize();
    expect(capabilities).toMatchObject({
      sessionRestore: true,
      fork: "checkpoint",
      threadRename: true,
      threadArchive: true,
      skills: { configure: true },
      commands: { list: true },
    });
  });

  test("list models and commands, and leave out entries that have no name", async () => {
    const chat = await start();
    expect((await ask(chat, "model/list")).models).toMatchObject([
      { id: "default", isDefault: false },
      { id: "small", defaultReasoningEffort: "high" },
      { id: "big", isDefault: true },
    ]);
    expect(await ask(chat, "commands/list")).toEqual({
      commands: [{ name: "review", description: "" }],
    });
  });

  test("report health and quota", async () => {
    expect((await ask(await start(), "provider/health")).health).toMatchObject({
      status: "unauthenticated",
      installedVersion: "1.10.0",
      loginCommand: "puppet login",
    });
    const chat = await start({ SIGNED_IN: "yes" });
    expect((await ask(chat, "provider/health")).health.status).toBe("ready");
    expect((await ask(chat, "provider/usage")).usage).toEqual({
      status: "ok",
      planLabel: "Pro",
      accountEmail: null,
      windows: [{ label: "Week", usedPercent: 100, resetsAt: "2027-01-15T08:00:00.000Z" }],
    });
  });

  test("offer npm for a missing agent and for npm's own copy, but not for one from elsewhere", async () => {
    const chat = await start();
    expect(await ask(chat, "provider/installation/status")).toMatchObject({
      installSource: "external",
      needsUpdate: true,
      latestVersion: "1.11.0",
      installAction: null,
    });
    expect(await ask(chat, "provider/installation/run", { action: "update" })).toMatchObject({
      available: false,
    });
    expect(
      await ask(chat, "provider/installation/run", { action: "install", envVars: { PATH: bin } }),
    ).toMatchObject({ command: { displayCommand: "npm install -g puppet-agent@latest" } });

    const prefix = scratch();
    mkdirSync(join(prefix, "node_modules/puppet-agent"), { recursive: true });
    writeFileSync(join(prefix, "node_modules/puppet-agent/cli"), "#!/bin/sh\necho 1.2.3\n", {
      mode: 0o755,
    });
    symlinkSync("node_modules/puppet-agent/cli", join(prefix, "puppet"));
    const params = { envVars: { PATH: prefix }, checkUpdates: false, action: "update" };
    expect(await ask(chat, "provider/installation/status", params)).toMatchObject({
      installSource: "npmGlobal",
      versionUnsupported: true,
      installAction: { kind: "update" },
    });
    expect((await ask(chat, "provider/installation/run", params)).verification).toEqual({
      kind: "version_changed",
      previousVersion: "1.2.3",
    });
    expect((await ask(chat, "provider/health", params)).health.status).toBe("unsupported_version");
  });

  test("fork, rename and archive the agent's own session", async () => {
    const chat = await start();
    await chat.say(SESSION);
    const copy = await fork(chat, {
      sourceProviderCheckpointId: chat.client.endings(chat.thread)[0].providerCheckpointId,
    });
    await chat.client.turn(copy, { input: textInput("tell"), options: chat.session.options });
    expect(JSON.stringify(chat.client.deltasOf(copy))).toContain("copy-of-s1-at-m1");
    await ask(chat, "thread/name/set", { ...chat.thread, title: "--force $(x)" });
    await ask(chat, "thread/archive", chat.thread);
    expect(readFileSync(log, "utf8")).toBe("rename s1  --force $(x)\narchive s1\n");
  });

  test("bb's skills reach the launch, and /compact sends its own message", async () => {
    const chat = await start();
    await ask(chat, "skills/configure", {
      roots: [{ id: "r", path: "/skills", skills: [{ name: "tidy", description: "Tidies." }] }],
    });
    await chat.open();
    expect((await told(chat)).args).toEqual(["--skill", "/skills/tidy"]);
    const mentions = [
      { start: 0, end: 8, resource: { kind: "command", name: "compact", origin: "builtin" } },
    ];
    expect(await chat.say([{ type: "text", text: "/compact", mentions }])).toBe(
      "compaction [completed]\ntitle: A name\ncontext compacted\nturn completed\n",
    );
  });
});

describe("hooks", () => {
  const hooks = `import type { Hooks } from "./hook-types.js";
export const prepare: Hooks["prepare"] = async ({ args, env }, { options }) => {
  if (options.model === "bad") throw new Error("no such model");
  return { args: [...args, "--prepared"], env: { ...env, FROM_HOOK: "yes" } };
};
export const twice: Hooks["twice"] = ({ event, say }) => say.message({ whole: event.word.repeat(2) });
export const models: Hooks["models"] = () => ["plain", { id: "rich", label: "Rich" }];
export const health: Hooks["health"] = () => Promise.reject(new Error("offline"));
export const installation: Hooks["installation"] = () => ({ executableName: "x", command: ["brew", "install", "x"] });
export const usage: Hooks["usage"] = () => ({ status: "expired" });
export const fork: Hooks["fork"] = ({ sessionId }) => sessionId + "-copy";
export const clearGoal: Hooks["clearGoal"] = () => {};`;
  const names = ["models", "health", "installation", "usage", "fork", "clearGoal"];
  const stage = usePuppet(
    {
      agent: {
        prepare: "prepare",
        files: { "note.json": { model: "=options.model" } },
        env: { PUPPET_FILE: '=files["note.json"]' },
      },
      events: {
        word: {
          properties: { type: { const: "word" }, word: { type: "string" } },
          required: ["word"],
        },
      },
      dialect: [mark, { when: { type: "word" }, hook: "twice" }],
      recipes: Object.fromEntries(names.map((hook) => [hook, { hook }])),
    },
    { "src/hooks.ts": hooks },
  );

  test("are typed", () => {
    expect(typecheck(stage.root)).toBe("");
    writeFileSync(
      join(stage.root, "src/hooks.ts"),
      hooks.replace("event.word", "event.wrod").replace('"expired"', '"gone"'),
    );
    expect(typecheck(stage.root)).toMatch(/wrod[^]*gone/);
  });

  test("prepare a launch, and say what a row cannot", async () => {
    const chat = await stage.start({ options: { model: "m" } });
    expect(await told(chat)).toMatchObject({
      args: ["--model", "m", "--prepared"],
      env: { FROM_HOOK: "yes" },
      files: '{"model":"m"}',
    });
    expect(await chat.say(script({ type: "word", word: "ha" }, DONE))).toBe(
      "reply: haha\nturn completed\n",
    );
    chat.session.options.model = "bad";
    await expect(chat.begin("go")).rejects.toThrow('Hook "prepare" failed: no such model');
  });

  test("answer any request", async () => {
    const chat = await stage.start();
    const ask = (method, params) => chat.client.call(method, { providerId: "demo", ...params });
    expect((await ask("model/list")).models.map(({ displayName }) => displayName)).toEqual([
      "Default",
      "plain",
      "Rich",
    ]);
    expect((await ask("provider/health")).health).toMatchObject({
      status: "unknown",
      statusMessage: 'Hook "health" failed: offline',
    });
    expect((await ask("provider/installation/status")).installAction.command).toBe(
      "brew install x",
    );
    expect((await ask("provider/usage")).usage).toEqual({ status: "expired" });
    expect(await ask("thread/goal/clear", chat.thread)).toEqual({ cleared: false });
    await chat.say(SESSION);
    expect(await ask("thread/goal/clear", chat.thread)).toEqual({ cleared: true });
    await expect(fork(chat, { sourceProviderCheckpointId: "m1" })).rejects.toMatchObject({
      code: -32003,
    });
    expect((await fork(chat)).providerThreadId).not.toBe(chat.thread.providerThreadId);
  });
});
