// try, replay and infer.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { CLI, cli, createPlugin, runTests, scratch, specWith } from "../support/plugins.js";
import { DONE, puppetSpec, script, text } from "../support/puppet.js";
import { edit } from "../support/tree.js";

const acme = (target) => createPlugin({ preset: "acme", target, hasModules: false });

async function puppet(hasModules = false) {
  const root = await createPlugin({
    spec: puppetSpec({
      testing: { fakeAgent: "puppet.mjs" },
      agent: { env: { FROM_SPEC: "a-value-of-the-spec" } },
    }),
    hasModules,
  });
  copyFileSync("test/support/puppet.mjs", join(root, "puppet.mjs"));
  return root;
}

describe("try", () => {
  test.each(["bb", "define-bridge"])(
    "runs a new %s plugin at once, in the strictest mode, and denies with no terminal",
    async (target) => {
      const root = await acme(target);
      expect(cli(root, ["try", "run ls"])).toMatchObject({
        status: 0,
        stderr: expect.stringContaining("mode auto"),
        stdout: expect.stringContaining("[denied]"),
      });
      expect(cli(root, ["try", "run", "ls", "--mode", "full"]).stdout).toContain(
        "command: ls\n  │ README.md\n  │ src\n  [completed, exit 0]\n",
      );
    },
  );

  test("regenerates first, holds a conversation from stdin, and exits with 1 after a failed turn", async () => {
    const root = await acme();
    edit(root, "provider.yaml", (spec) =>
      spec.replace(
        "message: { delta: =event.text }",
        "message: { delta: =event.text.toUpperCase() }",
      ),
    );
    const { status, stdout } = cli(root, ["try"], { input: "hello\nrate limit\n" });
    expect([status, stdout]).toEqual([
      1,
      expect.stringMatching(/HELLO FROM ACME[^]*turn completed\n[^]*turn failed \(rate-limit\)/),
    ]);
  });

  test.each([
    [["--mode", "accept-edits"], "Use one of: auto, full."],
    [["--set", "apiBas=x"], 'Did you mean "apiBase"?'],
    [["--record", "provider.yaml"], "exists already"],
    [["--cwd", "nowhere"], "does not exist"],
    [["--attach", "nothing.png"], "no such file"],
    [["--health"], "needs recipes.health"],
  ])("%j is refused", async (args, message) => {
    const result = cli(await acme(), ["try", "hello", ...args]);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
    expect(result.stderr).not.toContain("    at ");
  });

  test("a mistake in the author's code is shown at its place", async () => {
    const root = await createPlugin({ preset: "echo" });
    edit(root, "src/hooks.ts", (source) => `const = 1;\n${source}`);
    expect(cli(root, ["try", "hi"]).stderr).toContain("src/hooks.ts:1:7: error:");
  });

  test("escape codes in the agent's output stay text", async () => {
    const { stdout } = cli(await puppet(), [
      "try",
      script(text("\x1b[2J\x1b]0;title\x07\rover\x9b"), DONE),
    ]);
    expect(stdout).toContain("reply: \\x1b[2J\\x1b]0;title\\x07\\x0dover\\x9b\n");
  });

  test("Ctrl-C interrupts the turn", async () => {
    const child = spawn(process.execPath, [CLI, "try", script(text("Working"))], {
      cwd: await puppet(),
    });
    let output = "";
    child.stdout.on("data", (chunk) => (output += chunk));
    await vi.waitUntil(() => output.includes("Working"), { timeout: 20_000 });
    child.kill("SIGINT");
    expect([(await once(child, "close"))[0], output]).toEqual([
      130,
      expect.stringContaining("turn interrupted"),
    ]);
  });

  test("a recording holds no variable's value and no path of the user's, and is a test at once", async () => {
    const root = await puppet(true);
    const file = "test/transcripts/told.jsonl";
    const env = { SOME_SETTING: "a-value-of-the-user", PIN: "7x7" };
    expect(
      cli(root, ["try", `tell ${root}/file ${homedir()}/file`, "--record", file], { env }).status,
    ).toBe(0);
    const recording = readFileSync(join(root, file), "utf8");
    for (const secret of [
      "a-value-of-the-user",
      "a-value-of-the-spec",
      "7x7",
      root,
      process.env.PATH,
    ])
      expect(recording).not.toContain(secret);
    expect(recording).toContain("tell /workspace/file /home/user/file");
    const changed = await puppet(true);
    cpSync(join(root, "test/transcripts"), join(changed, "test/transcripts"), { recursive: true });
    edit(changed, "provider.yaml", (spec) => spec.replace("whole: =event.text", "whole: changed"));
    cli(changed, ["generate"]);
    expect(runTests([root, changed], "replay").map(({ failed }) => failed.length)).toEqual([0, 1]);
  });
});

describe("a recording replays to what was seen", () => {
  const endings = (output) => output.match(/^(turn \w+|health: .*|models: .*|resumed)/gm);
  const lark = (more) =>
    createPlugin({
      spec: puppetSpec({ testing: { fakeAgent: "puppet.mjs" }, ...more }),
      files: { "puppet.mjs": readFileSync("test/support/puppet.mjs") },
    });
  function both(root, args, input) {
    const tried = cli(root, ["try", "--force", "--record", "a.jsonl", ...args], { input });
    const replayed = cli(root, ["replay", "a.jsonl"]);
    expect(readFileSync(join(root, "a.jsonl"), "utf8")).not.toContain('"masked"');
    expect([replayed.status, endings(replayed.stdout)]).toEqual([0, endings(tried.stdout)]);
    return replayed.stdout;
  }

  test("with the options that it had, and a grace that ran out", async () => {
    const effort = { $match: "=options.reasoningLevel", high: "deep", $else: "quick" };
    const root = await lark({
      provider: { reasoningLevels: ["low", "high"] },
      agent: { send: { prompt: { type: "prompt", text: "=prompt.text", effort } } },
    });
    const input = `${script({ type: "error", message: "No.", grace: 50 })}\n${script(text("Yes."), DONE)}\n`;
    expect(endings(both(root, ["--reasoning", "high"], input))).toEqual([
      "turn failed",
      "turn completed",
    ]);
  });

  test("with instructions, an image, plan mode, a steer, recipes and a resume", async () => {
    const message = {
      type: "prompt",
      id: "=uid",
      text: "=prompt.text",
      images: "=prompt.images.map((image) => image.base64)",
    };
    const root = await lark({
      provider: { composerActions: ["plan"] },
      agent: {
        args: [
          ["--mode", "=options.promptMode"],
          ["--id", "=session.id"],
          ["--rules", '=files["rules.md"]'],
          ["--has", '=exists("dot.png")'],
        ],
        files: { "rules.md": "=options.instructions" },
        send: { prompt: message, steer: message },
      },
      recipes: {
        health: { versionArgs: ["--prompt", script({ raw: "1.2.3" })] },
        models: { args: ["--prompt", script({ raw: "big\n" })] },
      },
    });
    writeFileSync(join(root, "dot.png"), "An image.");
    const flags = [
      "--plan",
      "--instructions",
      "Be brief.",
      "--attach",
      "dot.png",
      "--health",
      "--models",
    ];
    const later = [
      "--steer",
      script(text("Steered."), DONE),
      "--resume",
      script(text("Back."), DONE),
    ];
    const shown = both(root, [script({ sleep: 1 }), ...flags, ...later]);
    expect(shown).toMatch(
      /health: ready, 1.2.3\nmodels: default, big\n[^]*Steered\.\n[^]*resumed\n[^]*Back\.\n/,
    );
    const recording = readFileSync(join(root, "a.jsonl"), "utf8");
    for (const part of [
      '"--mode","plan"',
      '"rules.md":"Be brief."',
      btoa("An image."),
      '"--has","true"',
    ])
      expect(recording).toContain(part);
    // The id that the bridge has chosen is the way to resume.
    expect(new Set(recording.match(/"--id","[^"]*/g)).size).toBe(1);
    expect(shown).not.toContain("does not remember");
  });

  test("with a call to one of bb's tools", async () => {
    const agent = `export const agent = async function* ({ bbTools }) {
      yield { type: "text", text: (await bbTools.call("notify", { text: "Hi" })).text };
      yield { type: "done" };
    };`;
    const spec = specWith({ agent: { transport: "module", command: undefined, send: undefined } });
    const root = await createPlugin({ spec, files: { "src/agent.ts": agent } });
    expect(both(root, ["go", "--tool", "notify=Sent."])).toContain(
      'tool: bb.notify {"text":"Hi"} [completed]\n  │ Sent.\nreply: Sent.\n',
    );
  });
});

describe("replay", () => {
  const input = [
    { type: "text", text: "Hi" },
    { type: "thinking", text: "Let me see" },
    { type: "thinking", text: " now" },
    { type: "done", usage: { input: 1 } },
  ]
    .map((line) => JSON.stringify(line))
    .join("\n");

  test("of piped lines names each line's row, and what is unmatched, unused or never has a value", async () => {
    const root = await acme();
    const lineOf = (part) =>
      readFileSync(join(root, "provider.yaml"), "utf8")
        .split("\n")
        .findIndex((line) => line.includes(part)) + 1;
    const report = JSON.parse(cli(root, ["replay", "--json"], { input }).stdout);
    expect(report.transcripts[0].lines).toMatchObject([
      { from: 1, rows: [lineOf("when: { type: text }")] },
      { from: 2, to: 3, rows: [] },
      { from: 4 },
    ]);
    expect(report.unmatched).toMatchObject([
      { line: 2, count: 2, row: "- when: { type: thinking }\n  reasoning: { delta: =event.text }" },
    ]);
    expect(report.unusedRows).toHaveLength(6);
    expect(report.emptyExpressions).toMatchObject([
      { path: "dialect[5].usage.output", line: lineOf("event.usage.output") },
    ]);
    expect(cli(root, ["replay"], { input })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/1 {2}provider\.yaml:\d+ [^]*reply: Hi\n[^]*Unused rows/),
    });
  });

  test("reads a transcript as people save it, and names a line that is broken", async () => {
    const root = await acme();
    const clean = readFileSync(join(root, "test/transcripts/command.jsonl"), "utf8");
    const timeline = (content) =>
      JSON.parse(cli(root, ["replay", "-", "--json"], { input: content }).stdout).transcripts[0]
        .timeline;
    expect(timeline(`\uFEFF${clean.replaceAll("\n", "\r\n\r\n")}`)).toEqual(timeline(clean));
    const pretty = JSON.stringify(
      clean
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
      null,
      2,
    );
    expect(cli(root, ["replay"], { input: pretty }).stderr).toContain(
      "stdin:1:1: error: This JSON is spread",
    );
    expect(cli(root, ["replay"], { input: Buffer.alloc(2 ** 28 + 1) }).stderr).toContain(
      "The limit is",
    );
    writeFileSync(join(root, "cut.jsonl"), clean.slice(0, 200));
    expect(cli(root, ["replay", "cut.jsonl"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("cut.jsonl:4:1: error: This line is not JSON"),
    });
  });
});

test("a draft from a recording creates a plugin that replays it, and never replaces a file unasked", async () => {
  const root = await acme();
  const args = [
    "infer",
    "test/transcripts/command.jsonl",
    "test/transcripts/conversation.jsonl",
    "--out",
    "draft.yaml",
  ];
  expect(cli(root, args).status).toBe(0);
  expect(cli(root, args)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("exists already"),
  });
  expect(cli(root, ["drafted", "--spec", "draft.yaml"]).status).toBe(0);
  const { status, stdout } = cli(root, [
    "replay",
    "--spec",
    "drafted/provider.yaml",
    "test/transcripts/command.jsonl",
  ]);
  expect([status, stdout]).toEqual([
    0,
    expect.stringContaining(
      "command: ls [completed, exit 0]\n  │ README.md\n  │ src\nreply: Done.\n",
    ),
  ]);
});

test("infer --run takes the command from its one run, and says when there is nothing to go by", () => {
  const infer = (...command) => cli(scratch(), ["infer", "--run", "--", ...command]);
  const { stdout } = infer(resolve("docs/examples/owl"), "--json", "list the files");
  expect(stdout).toContain("id: owl");
  expect(stdout).toContain("args: [--json, =prompt.text]");
  expect(infer("no-such-agent", "--json")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("was not found"),
  });
  expect(infer("true")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("printed nothing"),
  });
  expect(infer().status).toBe(2);
});
