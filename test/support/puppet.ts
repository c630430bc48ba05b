import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { Chat } from "../../templates/testing/chat.js";
import { Sandbox } from "../../templates/testing/sandbox.js";
import { createPlugin, scratch, specWith } from "./plugins.js";

const problem = { message: "=event.message", status: "=event.status" };
const call = { id: "=event.id", name: "=event.name", input: "=event.input" };
const reply = { type: "decision", id: "=event.id", allowed: "=allowed" };

/** Every verb has a line, whose fields have the verb's own names. */
const PUPPET_DIALECT = [
  { when: { type: "session" }, session: "=event.id" },
  { when: { type: "text" }, parent: "=event.parent", message: { delta: "=event.text" } },
  { when: { type: "whole" }, message: { whole: "=event.text" } },
  { when: { type: "think" }, reasoning: { delta: "=event.text" } },
  { when: { type: "call" }, parent: "=event.parent", call },
  {
    when: { type: "output" },
    output: { id: "=event.id", delta: "=event.text", snapshot: "=event.all" },
  },
  { when: { type: "result" }, result: { ...call, text: "=event.text", exitCode: "=event.code" } },
  { when: { type: "approve" }, approve: { ...call, reply } },
  {
    when: { type: "ask" },
    ask: { questions: "=event.questions", reply: { ...reply, answers: "=answers" } },
  },
  { when: { type: "retry" }, warn: { ...problem, retry: true } },
  { when: { type: "error" }, fail: { ...problem, grace: "=event.grace" } },
  {
    when: { type: "done" },
    usage: { input: "=event.input", output: "=event.output" },
    end: "completed",
  },
  {
    on: "stderr",
    if: '=event.text === "no such session"',
    fail: { message: "=event.text", category: "session-lost" },
  },
];

export function puppetSpec(
  { provider, agent, dialect = [], ...rest } = {},
  usual = PUPPET_DIALECT,
) {
  return specWith({
    provider: { permissionModes: ["accept-edits", "auto", "full"], ...provider },
    agent: {
      command: "puppet",
      args: [
        ["--model", "=options.model"],
        ["--resume", "=session.resumeId"],
      ],
      ...agent,
    },
    tools: {
      shell: { command: "=input.command" },
      edit: { fileChange: { path: "=input.path", newText: "new" } },
      plan: { plan: "=input" },
      agent: { delegation: { label: "=input", childTurn: true } },
    },
    dialect: [...dialect, ...usual],
    ...rest,
  });
}

export const script = (...steps) => JSON.stringify(steps);
export const DONE = { type: "done" };
export const text = (value) => ({ type: "text", text: value });
export const shell = (id, command = "ls", type = "call") => ({
  type,
  id,
  name: "shell",
  input: { command },
});

/** A message with bb's mention of one of its own commands. */
export function command(name, message) {
  const start = message.indexOf(`/${name}`);
  const resource = { kind: "command", name, source: "command", origin: "builtin" };
  return [
    { type: "text", text: message, mentions: [{ start, end: start + name.length + 1, resource }] },
  ];
}

/** What the puppet says of itself, from the last reply of a turn. */
export async function told(chat, prompt = "tell") {
  const timeline = await chat.say(prompt);
  return JSON.parse(
    timeline.match(/^reply: (\{.*)/m)?.[1] ?? `{"timeline":${JSON.stringify(timeline)}}`,
  );
}

/** For a test file: a plugin around the puppet. After each test, its wire must have been clean. */
export function usePuppet(changes, files, usual) {
  const chats = [];
  const stage = {
    async start(options) {
      chats.push(await Chat.start(stage.sandbox, { timeoutMs: 30_000, ...options }));
      return chats.at(-1);
    },
  };
  beforeAll(async () => {
    stage.root = await createPlugin({ spec: puppetSpec(changes, usual), files });
    const fixture = {
      command: "puppet",
      fakeAgent: resolve("test/support/puppet.mjs"),
      prompts: {},
    };
    stage.sandbox = await Sandbox.open({ root: stage.root, fixture });
    stage.env = { ...process.env, ...stage.sandbox.fakes.env };
    // With no shell in between, which would mend the environment.
    const bin = scratch();
    const source = `#!${process.execPath}\nimport(${JSON.stringify(fixture.fakeAgent)});`;
    writeFileSync(join(bin, "puppet"), source, { mode: 0o755 });
    stage.directEnv = { ...process.env, PATH: bin + delimiter + process.env.PATH };
  });
  afterEach(async () =>
    expect((await Promise.all(chats.splice(0).map((chat) => chat.close()))).flat()).toEqual([]),
  );
  afterAll(() => stage.sandbox.close());
  return stage;
}

/** The most memory that a process has held, in MiB. Linux only. */
export function peakMemory(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

export const onLinux = process.platform === "linux";
