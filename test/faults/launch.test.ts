// Starting the agent.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { findExecutable, toInvocation } from "../../templates/runtime/transport/executable.js";
import { Chat } from "../../templates/testing/chat.js";
import { scratch } from "../support/plugins.js";
import { told, usePuppet } from "../support/puppet.js";

const AWKWARD = ["--help", "-", `it's "quoted" \`$(touch pwned)\` $HOME; *`, "two\nlines"];

describe("a long-lived agent", () => {
  const recipes = {
    health: {},
    installation: { npm: "puppet-agent" },
    models: { args: ["--prompt", '[{"raw":"m1\\n"}]'] },
  };
  const stage = usePuppet({ provider: { envPassthrough: ["BB_LET_THROUGH"] }, recipes });
  const bare = { PATH: "/usr/bin:/bin" };

  test("a missing executable is refused at once, with how to install it", async () => {
    const chat = new Chat(stage.sandbox, { env: bare });
    await expect(chat.open()).rejects.toMatchObject({
      code: -32004,
      message: expect.stringContaining("npm install -g puppet-agent"),
    });
    expect(
      (await chat.client.call("provider/health", { providerId: "demo" })).health,
    ).toMatchObject({ status: "not_installed", canInstall: true });
    await expect(chat.client.call("model/list", {})).rejects.toMatchObject({ code: -32004 });
    expect(await chat.close()).toEqual([]);
  });

  test("turns, health and models all find it on the PATH of envVars, and probes get a closed stdin", async () => {
    const envVars = { PATH: stage.env.PATH };
    const chat = await stage.start({ env: bare, options: { envVars } });
    expect((await told(chat)).env.PATH).toBe(envVars.PATH);
    expect(
      (await chat.client.call("provider/health", { providerId: "demo", envVars })).health.status,
    ).toBe("ready");
    expect((await chat.client.call("model/list", { envVars })).models.map(({ id }) => id)).toEqual([
      "default",
      "m1",
    ]);
  });

  test("the bridge's own variables stay with it, and the session's arrive", async () => {
    const env = { ...stage.env, BB_SECRET: "1", BB_LET_THROUGH: "2", ELECTRON_RUN_AS_NODE: "1" };
    const seen = (
      await told(await stage.start({ env, options: { envVars: { BB_THREAD_ID: "thr" } } }))
    ).env;
    expect(
      Object.keys(seen)
        .filter((name) => /^(BB_|ELECTRON)/.test(name))
        .sort(),
    ).toEqual(["BB_LET_THROUGH", "BB_THREAD_ID"]);
  });

  test("awkward and huge prompts arrive as text", async () => {
    const chat = await stage.start();
    const prompts = [...AWKWARD, "y".repeat(1_000_000)];
    for (const prompt of prompts) expect((await told(chat, prompt)).heard.at(-1)).toBe(prompt);
  });

  test("a workspace that does not exist is named", async () => {
    await expect(stage.start({ cwd: "/no/such/folder" })).rejects.toThrow(
      "/no/such/folder does not exist",
    );
  });
});

describe("an agent that takes its prompt as an argument", () => {
  const stage = usePuppet({
    agent: { transport: "per-turn", args: ["--json", "--prompt", "=prompt.text"], send: {} },
    recipes: { models: { args: ["--prompt", '[{"stubborn":1}]'] } },
  });

  test.each(AWKWARD)("%j is never a flag, and never meets a shell", async (prompt) => {
    const { args } = await told(await stage.start(), prompt);
    expect(args).toEqual(["--json", "--prompt", prompt.startsWith("-") ? ` ${prompt}` : prompt]);
    expect(existsSync(join(stage.sandbox.workspace, "pwned"))).toBe(false);
  });

  test.each([
    ["y".repeat(1_000_000), "too long"],
    ["a\0b", "NUL"],
  ])("what cannot be an argument is refused, and opens no turn (%#)", async (prompt, reason) => {
    const chat = await stage.start();
    await expect(chat.begin(prompt)).rejects.toThrow(reason);
    expect((await told(chat)).heard).toEqual(["tell"]);
  });

  test("a probe that never ends is cut off", async () => {
    await expect((await stage.start()).client.call("model/list", {})).rejects.toThrow(
      "gave no answer",
    );
  });
});

// Only the command line is checked here: nothing in this suite runs on Windows.
describe("as if on Windows", () => {
  afterEach(() => vi.restoreAllMocks());

  test("a .cmd shim is found through Path, and its arguments are escaped for cmd.exe", () => {
    const folder = scratch();
    writeFileSync(join(folder, "agent.cmd"), "", { mode: 0o755 });
    vi.spyOn(process, "platform", "get").mockReturnValue("win32");
    expect(findExecutable({ command: "agent" }, { Path: folder }, "/")).toBe(
      join(folder, "agent.cmd"),
    );
    expect(toInvocation("C:\\a b\\agent.cmd", ['x" & del *', "dir\\"])).toEqual({
      file: "cmd.exe",
      args: [
        "/d",
        "/s",
        "/c",
        '"C:\\a^ b\\agent.cmd ^^^"x\\^^^"^^^ ^^^&^^^ del^^^ ^^^*^^^" ^^^"dir\\\\^^^""',
      ],
      windowsVerbatimArguments: true,
    });
    expect(() => toInvocation("agent.cmd", ["two\nlines"])).toThrow("line break");
    expect(() => toInvocation("agent.cmd", ["y".repeat(9000)])).toThrow("too long");
    expect(() => toInvocation("agent.exe", ["y".repeat(20_000), "y".repeat(20_000)])).toThrow(
      "too long",
    );
  });

  test("the script behind npm's shim is run without cmd.exe, and so takes any prompt", () => {
    const folder = scratch();
    const shim = join(folder, "agent.cmd");
    writeFileSync(shim, 'SET "_prog=node"\r\nendLocal & "%_prog%"  "%dp0%\\cli.js" %*\r\n');
    for (const name of ["cli.js", "node.exe"])
      writeFileSync(join(folder, name), "", { mode: 0o755 });
    vi.spyOn(process, "platform", "get").mockReturnValue("win32");
    const prompt = `two\nlines${"y".repeat(9000)}`;
    expect(toInvocation(shim, [prompt])).toEqual({
      file: join(folder, "node.exe"),
      args: [join(folder, "cli.js"), prompt],
    });
  });
});

describe("a file that names another", () => {
  const stage = usePuppet({
    agent: {
      files: { "config.json": { rules: '=files["rules.md"]' }, "rules.md": "Be brief." },
      env: { PUPPET_FILE: '=files["config.json"]' },
    },
  });

  test("has its path", async () => {
    const { files } = await told(await stage.start());
    expect(readFileSync(JSON.parse(files).rules, "utf8")).toBe("Be brief.");
  });
});
