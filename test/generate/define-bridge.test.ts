// The define-bridge target against its guide: the values that it gives, and the pitfalls that it lists.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { readPreset } from "../../generators/project/presets.js";
import { checkTarget } from "../../generators/render/render.js";
import { loadSpec } from "../../schema/load.js";
import { runConformance } from "../../templates/testing/define-bridge/conformance.js";
import { MemoryHost } from "../../templates/testing/define-bridge/host.js";
import { provided } from "../../templates/testing/define-bridge/sdk.js";
import { shapeProblem } from "../../templates/testing/define-bridge/shapes.js";
import { startFakes } from "../../templates/testing/host/fakes.js";
import { createPlugin, isAlive, readJson, typecheck } from "../support/plugins.js";
import { DONE, puppetSpec, script, shell, text } from "../support/puppet.js";

function useBridge(options, fixture) {
  const stage = { hosts: [] };
  beforeAll(async () => {
    stage.root = await createPlugin({ ...options, target: "define-bridge" });
    stage.fakes = await startFakes({ root: stage.root, fixture });
    vi.stubEnv("XDG_STATE_HOME", stage.fakes.folder);
    stage.load = (file) => import(join(stage.root, "src", file));
    [stage.bridge] = Object.values((await stage.load("host.ts")).default.roles["provider-bridge"]);
  });
  stage.start = async (given, env) => {
    stage.hosts.push(
      new MemoryHost(stage.bridge, stage.fakes.workspace, { ...stage.fakes.env, ...env }, given),
    );
    await stage.hosts.at(-1).call("thread/start");
    return stage.hosts.at(-1);
  };
  afterEach(async () => {
    await stage.bridge.methods.shutdown();
    vi.unstubAllEnvs();
    expect(stage.hosts.splice(0).flatMap((host) => host.violations)).toEqual([]);
  });
  afterAll(() => stage.fakes.close());
  return stage;
}

const ofKind = (host, kind) => host.deltas.filter((delta) => delta.kind === kind);

describe("acme", () => {
  const stage = useBridge(
    { preset: "acme" },
    { command: "acme-agent", fakeAgent: "test/acme-agent.mjs" },
  );

  test("declares the guide's values", async () => {
    const { DECLARATION, CAPABILITIES } = await stage.load("declaration.ts");
    const off = (...names) => Object.fromEntries(names.map((name) => [name, false]));
    const empty = (...names) => Object.fromEntries(names.map((name) => [name, []]));
    expect(CAPABILITIES).toEqual({
      ...off("sessionRestore", "threadArchive", "threadRename", "threadGoal"),
      fork: "none",
      approvalEnforcedBy: "runtime",
      steer: "native",
    });
    expect(DECLARATION).toEqual({
      ...off("nativeUserQuestion", "manualCompaction"),
      ...empty("serviceTiers", "features", "composerActions", "extensionKinds", "interactionKinds"),
      id: "acme",
      family: "native",
      bridge: "acme",
      icon: "provider-acme/acme",
      strings: {
        name: "Acme Agent",
        short: "Acme",
        description: "The acme-agent CLI",
        modelBrandPrefix: null,
      },
      permissionModes: ["auto", "full"],
      reasoningLevels: [
        { id: "low", label: "Low", rank: 20, description: "Quick answers" },
        { id: "high", label: "High", rank: 60, description: "Deliberate answers" },
      ],
      fork: "none",
      maintenance: off("health", "usage", "installation"),
      visibility: "always",
      approvals: ["command"],
      models: {
        catalog: "fallback-only",
        fallback: [
          {
            id: "acme-1",
            label: "Acme 1",
            description: "Default model",
            reasoningLevels: ["low", "high"],
            defaultReasoningLevel: "low",
            serviceTiers: [],
            isDefault: true,
          },
        ],
      },
      skills: { scanRoots: [], discover: false },
      bridgeOptions: {},
    });
    expect(readJson(stage.root, "package.json").bb).toMatchObject({
      id: "provider-acme",
      description: "Run bb threads with acme-agent",
      provides: { "providers/hooks": { version: "1.0.0" } },
      requires: { "providers/registry": "^1.0.0" },
      contributes: {
        settings: { apiBase: { type: "string", label: "Acme API base URL", required: false } },
        slots: ["timeline.row"],
      },
    });
  });

  test("derives its option and its variable on the server", async () => {
    const { hooks } = await provided((await stage.load("server.ts")).default);
    expect(await hooks.deriveProviderOptions({ actions: ["verbose"] })).toEqual({ verbose: true });
    expect(await hooks.bridgeEnv({ settings: { apiBase: "http://api" } })).toEqual({
      ACME_API_BASE: "http://api",
    });
    expect(await hooks.bridgeEnv({ settings: {} })).toEqual({});
  });

  test("gives a turn one boundary, and each close its full payload", async () => {
    const host = await stage.start({ permission: { mode: "full" } });
    expect(await host.turn("run ls")).toBe("completed");
    expect([ofKind(host, "turn.boundary").length, host.interactions.length]).toEqual([1, 0]);
    expect(ofKind(host, "item.close").map(({ item }) => item.payload)).toMatchObject([
      { text: "I will run that." },
      { command: "ls", output: "README.md\nsrc\n", exitCode: 0, status: "completed" },
      { text: "Done." },
    ]);
  });

  test("asks when it cannot tell the mode, and keeps a denial apart from the status", async () => {
    const host = await stage.start({ permission: { escalation: "ask" } });
    await host.turn("run rm x");
    expect(ofKind(host, "item.close")[1]).toMatchObject({
      status: "failed",
      approval: "denied",
      item: { payload: { command: "rm x" } },
    });
  });

  test("sends a rate limit as the pair, with resetsAt and no boundary", async () => {
    const host = await stage.start();
    expect(await host.turn("rate limit")).toBe("failed");
    expect(host.deltas.slice(-2)).toMatchObject([
      { rateLimits: { resetsAt: expect.any(Number) } },
      { category: "rate_limit", settlesTurn: true, scope: "turn" },
    ]);
    expect(ofKind(host, "turn.boundary")).toEqual([]);
  });

  test("sends a row that the guide has no shape for through ctx.raw", async () => {
    const host = await stage.start();
    await host.turn("look up acme");
    expect(host.raw.map((line) => JSON.parse(line).row.item.tool)).toEqual(["lookup", "lookup"]);
  });

  test("steers a running turn, and refuses a late steer", async () => {
    const host = await stage.start();
    await host.prompt("hang");
    await host.prompt("hello", "turn/steer");
    await host.until("the end", () => host.endings.length);
    expect(ofKind(host, "input.accepted")).toHaveLength(2);
    await expect(host.prompt("late", "turn/steer")).rejects.toMatchObject({
      code: "NO_ACTIVE_TURN",
    });
  });

  test("fails conformance when a required rule is skipped, or a gate has no handler", async () => {
    const given = {
      bridge: stage.bridge,
      cwd: stage.fakes.workspace,
      env: stage.fakes.env,
      prompts: { hello: "hello", hang: "hang", approval: "run ls" },
    };
    const notPassed = async (change) =>
      (await runConformance({ ...given, ...change })).results.filter(
        ({ status }) => status !== "pass",
      );
    expect(await notPassed()).toMatchObject([{ id: "turn/zero-work", status: "skipped" }]);
    expect((await runConformance(given)).passed).toBe(false);
    const bridge = {
      ...stage.bridge,
      initialize: () => ({ ...stage.bridge.initialize(), sessionRestore: true }),
    };
    expect((await notPassed({ bridge }))[0]).toMatchObject({
      id: "handlers/match-capabilities",
      status: "fail",
    });
  });
});

describe("an agent that resumes, has a health check and cannot be steered", () => {
  const spec = puppetSpec({
    recipes: { health: {} },
    settings: { tone: { type: "string", label: "Tone" } },
    agent: { args: ["=settings.tone", ["--resume", "=session.resumeId"]] },
  });
  const stage = useBridge(
    { spec },
    { command: "puppet", fakeAgent: resolve("test/support/puppet.mjs") },
  );
  const told = async (host) => {
    await host.turn("tell");
    return JSON.parse(ofKind(host, "item.close").at(-1).item.payload.text);
  };

  test("has exactly the handlers that this obliges, and holds a steer itself", async () => {
    expect(typecheck(stage.root)).toBe("");
    expect(stage.bridge.initialize()).toMatchObject({ sessionRestore: true, steer: "queue" });
    expect(Object.keys(stage.bridge.methods)).toEqual(
      expect.arrayContaining(["thread/resume", "provider/health"]),
    );
    const host = await stage.start();
    expect((await host.call("provider/health")).health.status).toBe("not_installed");
    await host.prompt(script({ type: "session", id: "s1" }, { sleep: 100 }, DONE));
    await host.prompt(script(text("Steered"), DONE), "turn/steer");
    await host.until("the end", () => host.endings.length);
    expect(ofKind(host, "text.delta")).toMatchObject([{ text: "Steered" }]);
    await host.call("thread/stop", { intent: "release" });
    await host.call("thread/resume", host.identity);
    expect((await told(host)).args).toEqual(["--resume", "s1"]);
  });

  test("gets its variables through childEnv, its settings through bridgeEnv, and ends on a release", async () => {
    const { hooks } = await provided((await stage.load("server.ts")).default);
    for (const [name, value] of Object.entries({
      ...(await hooks.bridgeEnv({ settings: { tone: "dry" } })),
      BB_OWN: "1",
    }))
      vi.stubEnv(name, value);
    const host = await stage.start({}, { BB_THREAD_ID: "thr_1" });
    const { args, env, pid } = await told(host);
    expect([args, Object.keys(env).filter((name) => /^BB_|SETTINGS/.test(name))]).toEqual([
      ["dry"],
      ["BB_THREAD_ID"],
    ]);
    await host.call("thread/stop", { intent: "release" });
    expect(isAlive(pid)).toBe(false);
  });

  test("survives what the guide's sample does not: garbage, and an exit mid-turn", async () => {
    const host = await stage.start();
    expect(
      await host.turn(script({ raw: "banner\nnull\n" }, text("a"), shell("c"), { exit: 3 })),
    ).toBe("failed");
    expect(await host.turn(script(DONE))).toBe("completed");
    expect(ofKind(host, "provider.error")).toMatchObject([
      { scope: "turn" },
      { scope: "thread", message: expect.stringContaining("does not remember") },
    ]);
  });

  test("hints at a reinstall when the agent is missing", async () => {
    await expect(stage.start({}, { PATH: "/nowhere" })).rejects.toMatchObject({
      code: "BRIDGE_ERROR",
    });
    expect(stage.hosts[0].recoveries).toMatchObject([{ hint: "reinstall" }]);
  });
});

test("the stand-in refuses a delta with no scope, or with half a payload", () => {
  const close = {
    kind: "item.close",
    key: {},
    status: "failed",
    presentation: {},
    approval: null,
    item: { kind: "command", payload: { exitCode: 1 } },
  };
  expect(shapeProblem(close)).toContain("no explicit scope");
  expect(shapeProblem({ ...close, scope: "thread" })).toContain("full command payload");
});

test("what the target cannot express is named at generation", async () => {
  const warnings = checkTarget(loadSpec(readPreset("echo", "echo").spec, "f"), "define-bridge").map(
    ({ message }) => message,
  );
  for (const name of [
    "provider.serviceTiers",
    "bbTools.echo_stamp",
    "read row goes out through ctx.raw",
  ])
    expect(warnings.join()).toContain(name);
});

test.each(["echo", "qwen"])(
  "the preset %s type-checks on this target too, with no BB_ name in bridgeEnv",
  async (preset) => {
    const root = await createPlugin({ preset, target: "define-bridge" });
    expect(typecheck(root)).toBe("");
    expect(readFileSync(join(root, "src/server.ts"), "utf8")).not.toContain("BB_");
  },
);
