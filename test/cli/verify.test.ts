// `verify`, on the tutorial's agent: it asks a model, runs commands and writes files for real.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { CLI, cli, createPlugin, isAlive, runTests, scratch } from "../support/plugins.js";
import { edit } from "../support/tree.js";

const OWL = `specVersion: 1
provider: { id: owl, name: Owl, permissionModes: [accept-edits, full] }
agent:
  transport: per-turn
  command: owl
  args:
    - { $if: =options.permissionMode !== "full", $value: --careful }
    - [--continue, =session.resumeId]
    - =prompt.text
tools:
  sh: { command: =input.cmd }
  write: { fileChange: { path: =input.path, kind: add, newText: =input.content } }
dialect:
  - { when: { kind: started }, session: =event.chat_id }
  - { when: { kind: chunk }, message: { delta: =event.text } }
  - { when: { kind: tool_start }, call: { id: =event.call_id, name: =event.tool, input: =event.args } }
  - { when: { kind: tool_end }, result: { id: =event.call_id, text: =event.stdout, exitCode: =event.exit_code } }
  - { when: { kind: failed }, fail: { message: =event.reason, status: =event.status } }
  - { when: { kind: finished }, usage: { input: =event.tokens.input, output: =event.tokens.output }, end: completed }
testing:
  scripted:
    env: { OWL_URL: $URL }
    escapes:
      upwards: { calls: [{ name: write, args: { path: ../outside/x, content: x } }] }
`;

const PATH = [resolve("docs/examples"), dirname(process.execPath), "/usr/bin", "/bin"].join(
  delimiter,
);
const owl = (from = "", to = "") => createPlugin({ spec: OWL.replace(from, to) });

function start(root, args, env = {}) {
  const child = spawn(process.execPath, [CLI, "verify", ...args], {
    cwd: root,
    env: { PATH, ...env },
  });
  const read = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (read[name] += chunk));
  return { child, done: once(child, "close").then(([status]) => ({ status, ...read })) };
}

async function verify(root, args, env) {
  const { status, stdout } = await start(root, ["--json", ...args], env).done;
  const { ok, checks } = JSON.parse(stdout);
  expect([ok, status]).toEqual(ok ? [true, 0] : [false, 1]);
  const named = (wanted) =>
    checks.filter((check) => check.status === wanted).map(({ name }) => name);
  return { checks, passed: named("pass"), failed: named("fail") };
}

/** A folder with an `owl` that is this shell script. */
function agentThat(script) {
  const bin = scratch();
  writeFileSync(join(bin, "owl"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { bin, env: { PATH: bin + delimiter + PATH } };
}

describe("a true spec", () => {
  let root, result, home, bin;
  beforeAll(async () => {
    const spy = agentThat(
      `env >> "$(dirname "$0")/env"; exec ${resolve("docs/examples/owl")} "$@"`,
    );
    [root, home, bin] = [await owl(), scratch(), spy.bin];
    result = await verify(root, ["--scripted", "--record"], {
      ...spy.env,
      HOME: home,
      MINE: "the author's",
    });
  });

  test("passes each check that applies, and skips the others with the reason", () => {
    expect(result.passed.join(" ")).toBe(
      "agent reply usage instructions attachment:file attachment:image command edit steer rate-limit unauthorized interrupt resume mode:accept-edits escape:upwards lines",
    );
    expect(result.checks.find(({ name }) => name === "fork")).toEqual({
      name: "fork",
      status: "skip",
      reason: "the spec has no way to fork",
    });
  });

  test("is given nothing of the author's, and leaves nothing", () => {
    const env = readFileSync(join(bin, "env"), "utf8");
    expect([
      env.includes("MINE"),
      readdirSync(home),
      existsSync(/^HOME=(.*)/m.exec(env)[1]),
    ]).toEqual([false, [], false]);
  });

  test("is then guarded offline: by its recordings, and against going stale", async () => {
    const changes = [
      ["--careful", "--yolo"],
      ["--continue", "--continu"],
      ["command: owl", "command: olw"],
      ["event.text", "event.nope"],
    ];
    const changed = await Promise.all(changes.map((change) => owl(...change)));
    const [stale, unrecorded] = [await owl(), await owl()];
    edit(stale, "provider.yaml", (spec) => spec.replace("event.text", "event.nope"));
    for (const each of changed)
      cpSync(join(root, "test/transcripts"), join(each, "test/transcripts"), { recursive: true });
    const [same, without] = runTests([root, unrecorded], "replay", "conformance", "fresh");
    const conformance = "the bridge passes this plugin's conformance kit";
    expect([same.failed, without.failed]).toEqual([[], []]);
    expect([same.passed.includes(conformance), without.skipped.includes(conformance)]).toEqual([
      true,
      true,
    ]);
    expect(runTests([...changed, stale], "replay", "fresh").map(({ failed }) => failed[0])).toEqual(
      [
        ...Array(3).fill(expect.stringContaining("sent something else")),
        expect.stringContaining("Snapshot"),
        expect.stringContaining("create-bb-provider generate"),
      ],
    );
    expect(
      cli(changed[0], ["replay", "test/transcripts/verify-mode-accept-edits.jsonl"]),
    ).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/then: owl --careful [^]*now: +owl --yolo /),
    });
  });
});

test.concurrent.each([
  ["agent", "command: owl", "command: olw", "command: olw"],
  ["reply", "event.text", "event.nope", "event.nope"],
  ["reply", "delta: =event.text", "delta: =event.text + event.text", "kind: chunk"],
  ["usage", "event.tokens.output", "event.tokens.input", "usage:"],
  ["command", "event.stdout", "event.out", "sh:"],
  ["edit", "input.path", "input.file", "write:"],
  ["mode", "--careful", "--yolo", "--yolo"],
  // Only a thread that has been in another mode shows this.
  ["mode", '!== "full"', '!== "full" && !session.resumeId', "--careful"],
  ["escape", "--careful", "--yolo", "upwards"],
  ["resume", "    - [--continue, =session.resumeId]\n", "", "kind: started"],
  ["resume", "--continue", "--continu", "--continu"],
  ["unauthorized", ", status: =event.status", "", "kind: failed"],
  ["lines", /.*kind: failed.*\n/, "", "dialect:"],
])("%s fails, at its line, with %s as %j", async (name, from, to, place) => {
  const root = await owl(from, to);
  const only = [name, ...(name === "lines" ? ["unauthorized"] : [])].flatMap((each) => [
    "--only",
    each,
  ]);
  const { checks } = await verify(root, ["--scripted", ...only]);
  const check = checks.find((each) => each.name.startsWith(name));
  expect(check).toMatchObject({
    status: "fail",
    expected: expect.any(String),
    seen: expect.any(String),
  });
  expect(readFileSync(join(root, check.file), "utf8").split("\n")[check.line - 1]).toContain(place);
});

test("with a real model it asks first, and what was never tried is no pass", async () => {
  const root = await owl();
  expect(await start(root, []).done).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--yes"),
  });
  // With no model, owl only repeats its prompt.
  const { checks } = await verify(
    root,
    ["--yes", "--only", "reply", "--only", "command", "--only", "mode"],
    { HOME: scratch() },
  );
  expect(checks.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "reply skip",
    "command skip",
    "mode:accept-edits skip",
  ]);
  expect((await start(root, ["--only", "resum"]).done).stderr).toContain('Did you mean "resume"?');
});

test("Ctrl-C during a hang leaves no process and no folder", async () => {
  const { bin, env } = agentThat(
    `trap '' INT TERM; echo "$$ $PWD" > "$(dirname "$0")/said"; sleep 100`,
  );
  const { child, done } = start(await owl(), ["--scripted"], env);
  const said = () =>
    existsSync(join(bin, "said")) && readFileSync(join(bin, "said"), "utf8").trim();
  const [pid, workspace] = (await vi.waitUntil(said, { timeout: 60_000 })).split(" ");
  child.kill("SIGINT");
  expect([(await done).status, isAlive(pid), existsSync(workspace)]).toEqual([130, false, false]);
});
