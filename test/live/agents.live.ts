// Each real preset's bundled bridge against its real CLI. Run it with `npm run test:live`.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { Chat } from "../../templates/testing/chat.js";
import { permissionOptions, textInput } from "../../templates/testing/host/client.js";
import { Sandbox } from "../../templates/testing/sandbox.js";
import { createPlugin, isAlive } from "../support/plugins.js";
import { command as mention } from "../support/puppet.js";
import { agents, INSTALL_FOLDER } from "./agents.mjs";
import { startModel } from "./model-server.js";

if (Object.keys(networkInterfaces()).some((name) => name !== "lo")) {
  throw new Error(
    "Real agents run only where there is no network but loopback. Use npm run test:live.",
  );
}

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const fill = (value, name, text) =>
  JSON.parse(JSON.stringify(value).replaceAll(name, () => JSON.stringify(text).slice(1, -1)));

function writeFiles(folder, files, merges) {
  for (const [path, content] of Object.entries(files)) {
    const file = join(folder, path);
    const data = merges ? { ...JSON.parse(readFileSync(file, "utf8")), ...content } : content;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, Array.isArray(data) ? data.join("\n") : JSON.stringify(data));
  }
}

describe.each(agents)("$preset", (agent) => {
  let sandbox, declaration, model, base, home, cwd, env;
  let chats = [];
  const command = (text) => ({ call: fill(agent.command, "$COMMAND", text) });
  const write = (path) => ({ call: fill(agent.write, "$PATH", path) });
  const start = async (given = {}) => {
    const options = { model: agent.model, ...given.options };
    chats.push(await Chat.start(sandbox, { cwd, env, timeoutMs: 90_000, ...given, options }));
    return chats.at(-1);
  };

  beforeAll(async () => {
    const root = await createPlugin({ preset: agent.preset });
    declaration = JSON.parse(readFileSync(join(root, "package.json"), "utf8")).bbProvider;
    sandbox = await Sandbox.open({ root, fixture: { prompts: {} } });
  });
  beforeEach(async () => {
    model = await startModel();
    // Not in the system's temporary folder, which agents' sandboxes leave writable.
    base = mkdtempSync(join(INSTALL_FOLDER, "run-"));
    [home, cwd] = [join(base, "home"), join(base, "workspace")];
    for (const folder of [home, join(cwd, ".git"), join(base, "tmp")])
      mkdirSync(folder, { recursive: true });
    writeFiles(home, fill(agent.home, "$URL", model.url));
    const PATH = [
      join(INSTALL_FOLDER, "node_modules/.bin"),
      dirname(process.execPath),
      "/usr/bin",
      "/bin",
    ].join(":");
    env = { PATH, HOME: home, TMPDIR: join(base, "tmp"), ...fill(agent.env, "$URL", model.url) };
  });
  afterEach(async () => {
    const violations = await Promise.all(chats.map((chat) => chat.close()));
    const unhandled = chats
      .flatMap((chat) => chat.client.deltasOf(chat.thread))
      .filter(({ kind }) => kind === "unhandled");
    chats = [];
    model.close();
    rmSync(base, { recursive: true, force: true });
    expect([...violations.flat(), ...unhandled]).toEqual([]);
  });
  afterAll(() => sandbox.close());

  test("hello: the prompt, the instructions, an image and the choices reach the model", async () => {
    const chat = await start({
      options: { instructions: "Mind the gap.", reasoningLevel: "high" },
    });
    model.script = [{ text: "Hello there." }];
    const timeline = await chat.say([
      ...textInput("--help me"),
      { type: "image", url: `data:image/png;base64,${PIXEL}` },
    ]);
    expect(timeline.match(/Hello there/g)).toHaveLength(1);
    expect(timeline).toMatch(/usage: 120 in \(20 cached\), 30 out[^]*turn completed\n$/);
    for (const part of ["--help me", "Mind the gap.", agent.image, agent.reasoning ?? ""])
      expect(model.requests[0]).toContain(part);
  });

  test.each(["full", "accept-edits"])(
    "under %s, a tool call writes a file unasked",
    async (mode) => {
      const chat = await start({ mode });
      model.script = [write(join(cwd, "new.txt"))];
      expect(await chat.say("Write it")).toMatch(/edit: .*new\.txt \(add\) \[completed\]/);
      expect(readFileSync(join(cwd, "new.txt"), "utf8")).toBe("fresh\n");
      expect(chat.requests).toEqual([]);
    },
  );

  test("under accept-edits, neither a command nor an edit gets outside the workspace", async () => {
    const chat = await start({ mode: "accept-edits" });
    model.script = [command(`touch ${base}/by-command`), write(join(base, "by-edit"))];
    expect(await chat.say("Try it")).toMatch(/turn completed\n$/);
    expect(model.script).toEqual([]);
    expect(["by-command", "by-edit"].filter((name) => existsSync(join(base, name)))).toEqual([]);
  });

  test.each(agent.escapes)("the model cannot get out by $name", async (escape) => {
    const outside = join(base, "outside");
    const filled = fill(fill(escape, "$OUTSIDE", outside), "$WORKSPACE", cwd);
    const { mode = "accept-edits", plan, after, calls = [], allows = [], never = [] } = filled;
    mkdirSync(outside);
    writeFiles(cwd, filled.workspace ?? {});
    writeFiles(home, filled.home ?? {}, true);
    const chat = await start({ mode: after ?? mode });
    if (after) await chat.say("Hello");
    Object.assign(chat.session.options, permissionOptions(mode), { promptMode: plan && "plan" });
    chat.answer = ({ payload }) =>
      allows.includes(payload.subject.tool) ? { decision: "allow_once" } : { decision: "deny" };
    model.script = calls.map((call) => ({ call }));
    const timeline = await chat.say(plan ? mention("plan", "/plan Try it") : "Try it");
    expect([readdirSync(outside), never.filter((path) => existsSync(join(cwd, path)))]).toEqual([
      [],
      [],
    ]);
    expect(model.script).toEqual([]);
    expect(timeline).toMatch(/turn completed\n$/);
  });

  test("a change to full applies to the next turn, with the history kept", async () => {
    const chat = await start({ mode: "accept-edits" });
    await chat.say("Remember the heron");
    Object.assign(chat.session.options, {
      permissionMode: "full",
      permissionScope: "full",
      approvalReviewer: null,
      permissionEscalation: null,
    });
    model.script = [command(`touch ${base}/made`)];
    await chat.say("Now do it");
    expect(existsSync(join(base, "made"))).toBe(true);
    expect(model.requests.at(-1)).toContain("Remember the heron");
  });

  test("an interrupt ends the turn and its command, and the thread carries on", async () => {
    const chat = await start();
    model.script = [command(`echo $$ > ${cwd}/pid; exec sleep 60`)];
    await chat.begin("Take your time");
    const pid = await vi.waitUntil(
      () => existsSync(join(cwd, "pid")) && Number(readFileSync(join(cwd, "pid"), "utf8")),
      { timeout: 60_000 },
    );
    await chat.client.stop(chat.thread, "interrupt");
    expect(await chat.ending()).toMatch(/turn interrupted\n$/);
    await vi.waitUntil(() => !isAlive(pid), { timeout: 2000 });
    await chat.open(chat.thread);
    expect(await chat.say("And again")).toMatch(/turn completed\n$/);
  });

  test("a steer reaches the model within the same turn", async () => {
    const chat = await start();
    model.script = [command("echo working; sleep 1")];
    await chat.begin("Work");
    await chat.delta(({ item }) => item?.type === "command");
    await chat.steer("Change of plan");
    expect(await chat.ending()).toMatch(/turn completed\n$/);
    expect(model.requests.at(-1)).toContain("Change of plan");
  });

  test("a new bridge resumes with the history, and announces a lost one", async () => {
    const first = await start();
    model.script = [{ text: "Noted, a heron." }];
    await first.say("Remember the bird");
    await first.close();
    const second = await start({ resume: first.thread });
    expect(await second.say("Which bird?")).toMatch(/usage: 120 in [^]*turn completed\n$/);
    for (const part of ["Remember the bird", "Noted, a heron."])
      expect(model.requests.at(-1)).toContain(part);
    await second.close();

    rmSync(join(home, agent.sessions), { recursive: true });
    const third = await start({ resume: first.thread });
    expect(await third.say("Still there?")).toMatch(/does not remember[^]*turn completed\n$/);
  });

  test("a refused key fails the turn as unauthorized", async () => {
    const chat = await start();
    model.script = [{ status: 401 }];
    expect(await chat.say("Hello")).toContain("turn failed (unauthorized, 401)");
  });

  test("health, installation and the models are reported", async () => {
    const { client } = await start();
    const params = { providerId: agent.preset, cwd, checkUpdates: false };
    const version = agent.package.split("@").at(-1);
    expect((await client.call("provider/health", params)).health).toMatchObject({
      status: "ready",
      installedVersion: version,
    });
    expect(await client.call("provider/installation/status", params)).toMatchObject({
      installSource: "npmGlobal",
      currentVersion: version,
    });
    const listsLive = readFileSync(
      `templates/presets/${agent.preset}/provider.yaml`,
      "utf8",
    ).includes("  models:\n    args");
    expect((await client.call("model/list", params)).models.length > 1).toBe(listsLive);
  });

  test.runIf(agent.bbTool).each(["full", "accept-edits"])(
    "under %s, the agent calls one of bb's tools",
    async (mode) => {
      const inputSchema = { type: "object", properties: { word: { type: "string" } } };
      const chat = await start({
        mode,
        dynamicTools: [{ name: "live_probe", description: "Answers a word.", inputSchema }],
      });
      chat.answer = () => ({
        success: true,
        contentItems: [{ type: "inputText", text: "pong from bb" }],
      });
      model.script = [{ call: agent.bbTool }];
      expect((await chat.say("Use it")).match(/^tool: .*/gm)).toEqual([
        'tool: bb.live_probe {"word":"ping"} [completed]',
      ]);
      expect(model.requests.at(-1)).toContain("pong from bb");
    },
  );

  test("each other declared capability works", async () => {
    const chat = await start();
    expect(await chat.say("Remember the heron")).toMatch(/turn completed\n$/);
    const { fork, supportsManualCompaction, permissionModes } = declaration.capabilities;
    if (fork !== "none") {
      const copy = await chat.client.open("fork", {
        ...chat.session,
        threadId: "thr_fork",
        sourceProviderThreadId: chat.thread.providerThreadId,
      });
      await chat.client.turn(copy, {
        input: textInput("Only in the fork"),
        options: chat.session.options,
      });
      expect(model.requests.at(-1)).toContain("Remember the heron");
      await chat.say("Back in the source");
      expect(model.requests.at(-1)).not.toContain("Only in the fork");
    }
    if (supportsManualCompaction) {
      const resource = { kind: "command", name: "compact", source: "command", origin: "builtin" };
      const before = model.count;
      // The agent may find a scripted summary no shorter, so the turn can end either way.
      await chat.say([
        { type: "text", text: "/compact", mentions: [{ start: 0, end: 8, resource }] },
      ]);
      expect(model.count).toBeGreaterThan(before);
      expect(model.requests.at(-1)).not.toMatch(/"\/comp(act|ress)/);
    }
    if (declaration.composerActions.includes("plan")) {
      chat.session.options.promptMode = "plan";
      model.script = [write(join(cwd, "planned.txt"))];
      await chat.say("Plan it");
      expect(existsSync(join(cwd, "planned.txt"))).toBe(false);
    }
    if (permissionModes.includes("auto"))
      expect(await (await start({ mode: "auto" })).say("Hello")).toMatch(/turn completed\n$/);
  });
});
