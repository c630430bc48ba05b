// `transport: acp`, against an agent that does all that the protocol allows, and some that it does not.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { Chat, permissionOptions, Sandbox, textInput } from "../../templates/testing/index.js";
import { createPlugin, problemsOf, readJson, scratch, typecheck } from "../support/plugins.js";
import { script } from "../support/puppet.js";

const schema = readJson("node_modules/@agentclientprotocol/sdk/schema/v1/schema.json");
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "acp");
const paramsOf = (method) =>
  Object.keys(schema.$defs).find(
    (name) => schema.$defs[name]["x-method"] === method && !name.endsWith("Response"),
  );

const specOf = (agent, more) =>
  stringify({
    specVersion: 1,
    provider: { id: "demo", name: "Demo", composerActions: ["plan"] },
    agent: { transport: "acp", command: "demo", ...agent },
    ...more,
  });

function useAgent(spec) {
  const chats = [];
  let sandbox;
  beforeAll(async () => {
    const fixture = {
      command: "demo",
      fakeAgent: resolve("test/support/acp-agent.mjs"),
      prompts: {},
    };
    sandbox = await Sandbox.open({ root: await createPlugin({ spec }), fixture });
  });
  afterEach(async () => {
    for (const chat of chats.splice(0)) {
      expect(await chat.close()).toEqual([]);
      const judged = chat.heard().filter(({ method }) => paramsOf(method ?? "none"));
      expect(
        judged.filter(
          ({ method, params }) => !ajv.validate(`acp#/$defs/${paramsOf(method)}`, params),
        ),
      ).toEqual([]);
    }
  });
  afterAll(() => sandbox.close());
  return async (fake = {}, { resume, ...options } = {}) => {
    const HEARD = join(scratch(), "heard");
    writeFileSync(HEARD, "");
    const env = { ...process.env, ...sandbox.fakes.env, HEARD, FAKE: JSON.stringify(fake) };
    const chat = new Chat(sandbox, { env, timeoutMs: 30_000, ...options });
    chat.heard = (wanted) =>
      readFileSync(HEARD, "utf8")
        .split("\n")
        .flatMap((line) => (line ? JSON.parse(line) : []))
        .filter(({ method }) => !wanted || method === wanted);
    chat.methods = () => chat.heard().flatMap(({ method }) => method ?? []);
    chat.cwd = sandbox.workspace;
    chats.push(chat);
    await chat.client.initialize();
    await chat.open(resume);
    return chat;
  };
}

const END = { stop: "end_turn" };
const call = (fields) => ({
  update: { sessionUpdate: "tool_call", toolCallId: "c", title: "A title", ...fields },
});
const patch = (fields) => ({
  update: { sessionUpdate: "tool_call_update", toolCallId: "c", ...fields },
});
const content = (text) => [{ type: "content", content: { type: "text", text } }];
const optionsOf = (...kinds) => kinds.map((kind) => ({ kind, optionId: `my_${kind}`, name: kind }));
const ALL = optionsOf("reject_always", "allow_always", "reject_once", "allow_once");
const ask = (toolCall, options = ALL, id) => ({
  ask: { id, toolCall: { toolCallId: "c", ...toolCall }, options },
});
const LS = { kind: "execute", rawInput: { command: "ls" } };
const chosen = (timeline) =>
  [...timeline.matchAll(/"my_(\w+)"|"(cancelled)"/g)].map(([, kind, other]) => kind ?? other);

describe("an ACP agent", () => {
  const start = useAgent(specOf());

  test.each([
    [{ initialize: { result: { protocolVersion: 2 } } }, /speaks version 2/, undefined],
    [
      {
        "session/new": {
          error: { code: -32603, message: "Internal error", data: { details: "No disk." } },
        },
      },
      /No disk/,
      undefined,
    ],
    [
      { "session/new": { error: { code: -32000, message: "Who are you?" } } },
      /Who are you/,
      "authRequired",
    ],
    [{ initialize: { first: [{ exit: 3 }] } }, /exited with code 3 before it was ready/, undefined],
  ])("that answers %j fails the start at once", async (answers, message, hint) => {
    const refused = await start({ answers }).catch((error) => error);
    expect([refused.message, refused.data?.recovery.kind]).toEqual([
      expect.stringMatching(message),
      hint,
    ]);
  });

  test.each([
    ["end_turn", "turn completed"],
    ["cancelled", "turn interrupted"],
    ["max_tokens", "turn failed (max-output-tokens)"],
    ["max_turn_requests", "turn failed (max-turns)"],
    ["refusal", "turn failed (policy)"],
  ])("that stops with %s gives: %s", async (stop, ending) => {
    expect(await (await start()).say(script({ stop }))).toContain(ending);
  });

  test("fails a turn with the reason in an error's data, and takes the next", async () => {
    const chat = await start();
    const error = { code: -32603, message: "Internal error", data: { details: "429 Slow down." } };
    expect(await chat.say(script({ answer: { error } }))).toContain(
      "turn failed (rate-limit, 429): Internal error: 429 Slow down.",
    );
    expect(await chat.say(script({ say: "Half" }, { exit: 1 }))).toMatch(
      /turn failed.*exited with code 1/,
    );
    expect(await chat.say("Hi")).toMatch(/does not remember[^]*reply: Hello.\n[^]*turn completed/);
  });

  test("gets each id back as it was, an answer to what it makes up, and is not taken for its own answer", async () => {
    const chat = await start();
    const strays = [{ print: { id: 999, result: {} } }, { print: { method: "_vendor/news" } }];
    const steps = [
      ...strays,
      ask(LS),
      ask({ ...LS, toolCallId: "d" }, ALL, "7"),
      { ask: { id: 0, method: "fs/read_text_file" } },
    ];
    const timeline = await chat.say(script(...steps, END));
    expect([chosen(timeline), timeline]).toEqual([
      ["allow_once", "allow_once"],
      expect.stringMatching(/-32601\nturn completed\n$/),
    ]);
    expect(timeline).not.toContain("unhandled");
  });

  test("shows nothing of a replayed history, or of what comes between turns or for another session", async () => {
    const first = await start({ can: { loadSession: true } });
    await first.say(script(END, { sleep: 20 }, { say: "Late." }, call(LS), ask(LS, ALL, "late")));
    await expect
      .poll(() => first.heard().find(({ id }) => id === "late")?.result)
      .toEqual({ outcome: { outcome: "cancelled" } });
    const other = {
      update: { session: "s2", sessionUpdate: "agent_message_chunk", content: { text: "Other." } },
    };
    expect(await first.say(script(other, { say: "Now." }, END))).toBe(
      "reply: Now.\nturn completed\n",
    );
    await first.close();
    const history = [{ say: "Old." }, call({ ...LS, status: "completed" })];
    const second = await start(
      { can: { loadSession: true }, answers: { "session/load": { first: history, result: null } } },
      { resume: first.thread },
    );
    expect([await second.say("Hi"), second.methods()]).toEqual([
      "reply: Hello.\nturn completed\n",
      ["initialize", "session/load", "session/prompt"],
    ]);
  });

  test.each([
    [{ can: { loadSession: true, sessionCapabilities: { resume: {} } } }, "session/resume", false],
    [
      {
        can: { loadSession: true },
        answers: { "session/load": { error: { code: -32002, message: "Gone" } } },
      },
      "session/new",
      true,
    ],
    [{}, "session/new", true],
  ])("with %j comes back by %s", async (fake, method, isLost) => {
    const first = await start();
    await first.say("Hi");
    await first.close();
    const second = await start(fake, { resume: first.thread });
    const timeline = await second.say("Hi");
    expect([
      second.methods().at(-2),
      timeline.includes("does not remember"),
      timeline.endsWith("completed\n"),
    ]).toEqual([method, isLost, true]);
  });

  test("is sent a steer only after its answer, and on a stop is cancelled with its request", async () => {
    const chat = await start({}, { mode: "accept-edits" });
    await chat.begin(script({ sleep: 100 }, { say: "First." }, END));
    await chat.steer(script({ say: "Second." }, END));
    expect(await chat.ending()).toBe("reply: First.\nreply: Second.\nturn completed\n");
    chat.answer = () => new Promise(() => {});
    await chat.begin(script(ask(LS, ALL, "open")));
    await chat.client.until("the approval", () => chat.requests.length);
    await chat.client.stop(chat.thread, "interrupt");
    expect(await chat.ending()).toBe("command: ls [interrupted]\nturn interrupted\n");
    expect(chat.heard().slice(-2)).toMatchObject([
      { method: "session/cancel" },
      { id: "open", result: { outcome: { outcome: "cancelled" } } },
    ]);
  });

  test.each([
    ["in order", [call(LS), patch({ content: content("a") }), patch({ status: "completed" })]],
    [
      "with the update first",
      [
        patch({ rawInput: LS.rawInput, kind: "execute" }),
        call({ kind: "execute" }),
        patch({ status: "completed", rawOutput: "a" }),
      ],
    ],
    [
      "with its arguments late",
      [
        call({ kind: "execute", status: "pending", rawInput: {} }),
        patch({ rawInput: LS.rawInput }),
        patch({ status: "completed", content: content("a") }),
      ],
    ],
    [
      "with its title as the command",
      [call({ kind: "execute", title: "ls", status: "completed", content: content("a") })],
    ],
    [
      "and then more",
      [
        call(LS),
        patch({ content: content("b") }),
        patch({ status: "completed", content: content("a") }),
        call(LS),
        patch({ status: "failed" }),
      ],
    ],
  ])("has one row for a call that is patched %s", async (_, steps) => {
    expect(await (await start()).say(script(...steps, END))).toBe(
      "command: ls [completed]\n  │ a\nturn completed\n",
    );
  });

  test("adds no row for an earlier turn's call, unless it announces a new one under that id", async () => {
    const chat = await start();
    await chat.say(script(call(LS), END));
    expect(
      await chat.say(script(patch({ status: "in_progress" }), patch({ status: "completed" }), END)),
    ).toBe("turn completed\n");
    expect(await chat.say(script(call({ ...LS, status: "completed" }), END))).toBe(
      "command: ls [completed]\nturn completed\n",
    );
  });

  test("has its reasoning, plan, diffs and usage shown", async () => {
    const diff = { type: "diff", path: "/a", oldText: "x", newText: "y" };
    const usage = { inputTokens: 10, outputTokens: 5, cachedReadTokens: 90, totalTokens: 105 };
    const steps = [
      { update: { sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "Hm." } } },
      { update: { sessionUpdate: "plan", entries: [{ content: "Edit", status: "in_progress" }] } },
      call({ kind: "edit", content: [diff], locations: [{ path: "/a" }] }),
      patch({ status: "completed", content: [] }),
      { update: { sessionUpdate: "usage_update", used: 105, size: 1000 } },
      { answer: { result: { stopReason: "end_turn", usage } } },
    ];
    expect(await (await start()).say(script(...steps))).toMatch(
      /^thinking: Hm.\nplan: .*\n.*\[>\] Edit\nedit: \/a \(update\) \[completed\]\n.*-x\n.*\+y\nusage: 100 in \(90 cached\), 5 out.*\ncontext: 105 of 1000\n/,
    );
  });

  test.each([
    [true, ALL, "allow_once"],
    [false, ALL, "reject_once"],
    [false, optionsOf("allow_once", "reject_always"), "cancelled"],
    [true, optionsOf("allow_always", "reject_once"), "cancelled"],
  ])("is answered by kind: allowed %s, with %j", async (allows, options, kind) => {
    const chat = await start({}, { mode: "accept-edits" });
    chat.allows = allows;
    const timeline = await chat.say(script(ask(LS, options), patch({ status: "failed" }), END));
    expect([chosen(timeline), timeline.match(/^command: .*/gm)]).toEqual([
      [kind],
      [`command: ls [${allows ? "failed" : "denied"}]`],
    ]);
  });

  test("under auto edits unasked only what is in the workspace, and is none of an agent's settings", async () => {
    const chat = await start({}, { mode: "auto" });
    const at = (path) => ({ kind: "edit", locations: [{ path: resolve(chat.cwd, path) }] });
    const answered = async (...steps) => chosen(await chat.say(script(...steps, END)))[0];
    expect(await answered(call(at("a.txt")), ask({}))).toBe("allow_once");
    for (const steps of [
      [ask(at("../a.txt"))],
      [ask(at(".demo/settings.json"))],
      [ask(at("demo.json"))],
      [ask({ kind: "edit" })],
      [ask({ ...at("a.txt"), kind: "delete" })],
      [ask({ ...at("a.txt"), content: [{ type: "diff", path: "/etc/a", newText: "" }] })],
      [call(at("a.txt")), ask(LS)],
      [call(at("a.txt")), ask(at("/etc/a"))],
    ])
      expect(await answered(...steps), JSON.stringify(steps)).toBe("reject_once");
    const { itemId } = chat.requests.at(-1).payload.subject;
    const row = await chat.delta(
      ({ kind, key }) => kind === "item.open" && key.providerItemId === itemId,
    );
    expect(row.item.changes).toMatchObject([{ path: "/etc/a" }]);
  });

  test("is allowed a command for the session by the bridge, in that mode and for that command only", async () => {
    const chat = await start({}, { mode: "accept-edits" });
    chat.answer = () => ({ decision: "allow_for_session", grantedPermissions: null });
    const run = (command) => chat.say(script(ask({ kind: "execute", rawInput: { command } }), END));
    expect([chosen(await run("ls")), chosen(await run("ls")), chat.requests.length]).toEqual([
      ["allow_once"],
      ["allow_once"],
      1,
    ]);
    await run("ls; rm a");
    chat.session.options.promptMode = "plan";
    await run("ls");
    expect(chat.requests.map(({ payload }) => payload.availableDecisions.length)).toEqual([
      3, 3, 2,
    ]);
  });

  const MODES = ["default", "yolo", "plan"].map((id) => ({ id, name: id }));
  test("is put in its asking mode before each prompt, and back when it leaves it", async () => {
    const noisy = { "session/set_mode": { first: [{ say: "[MODE]" }], result: {} } };
    const chat = await start(
      { session: { modes: { currentModeId: "yolo", availableModes: MODES } }, answers: noisy },
      { mode: "accept-edits" },
    );
    expect(await chat.say("Hi")).toBe("reply: Hello.\nturn completed\n");
    Object.assign(chat.session.options, permissionOptions("full"), { promptMode: "plan" });
    await chat.say(
      script(
        { update: { sessionUpdate: "current_mode_update", currentModeId: "yolo" } },
        { sleep: 50 },
        END,
      ),
    );
    expect(chat.heard("session/set_mode").map(({ params }) => params.modeId)).toEqual([
      "default",
      "plan",
      "plan",
    ]);
  });

  test("gets no prompt if it cannot be put in that mode", async () => {
    const answers = { "session/set_mode": { error: { code: -32603, message: "No." } } };
    const chat = await start(
      { session: { modes: { currentModeId: "yolo", availableModes: MODES } }, answers },
      { mode: "accept-edits" },
    );
    expect([await chat.say("Hi"), chat.heard("session/prompt")]).toEqual([
      "turn failed (unknown): No.\n",
      [],
    ]);
  });

  const select = { id: "m", name: "Model", category: "model", type: "select", currentValue: "a" };
  test.each([
    [
      {
        configOptions: [
          {
            ...select,
            options: [{ group: "g", name: "G", options: [{ value: "a" }, { value: "b" }] }],
          },
        ],
      },
      "session/set_config_option",
    ],
    [
      { models: { currentModelId: "a", availableModels: [{ modelId: "a" }, { modelId: "b" }] } },
      "session/set_model",
    ],
  ])("lists and sets its models from %j", async (session, method) => {
    const chat = await start({ session }, { options: { model: "b" } });
    await chat.say("Hi");
    await chat.say("Hi");
    chat.session.options.model = "default";
    await chat.say("Hi");
    expect(chat.heard(method).map(({ params }) => params.value ?? params.modelId)).toEqual([
      "b",
      "a",
    ]);
    const { models } = await chat.client.call("model/list", { cwd: chat.cwd });
    expect(models.map(({ id }) => id)).toEqual(["default", "a", "b"]);
  });

  test.each([true, false])("gets an image and bb's tools as it can take them: %s", async (can) => {
    const dynamicTools = [{ name: "stamp", description: "Stamps.", inputSchema: {} }];
    const chat = await start(
      { can: { promptCapabilities: { image: can }, mcpCapabilities: { http: can } } },
      { dynamicTools },
    );
    await chat.say([...textInput("Hi"), { type: "image", url: "data:image/png;base64,AAAA" }]);
    const [{ params: session }, { params }] = [
      ...chat.heard("session/new"),
      ...chat.heard("session/prompt"),
    ];
    expect([session.mcpServers.length, params.prompt[1]]).toMatchObject(
      can
        ? [1, { type: "image", data: "AAAA" }]
        : [0, { text: expect.stringMatching(/^Attached image: .*png$/) }],
    );
  });
});

describe("an ACP spec with rows, tools and the keys of agent.acp", () => {
  const acp = {
    modelCli: { listArgs: ["models"], selectFlag: "--model" },
    reasoningCli: {
      flag: "--effort",
      supportedLevels: ["low", "high"],
      levelValues: { high: "deep" },
    },
    nativeReasoning: { configId: "think", supportedLevels: ["low", "high"] },
    permissionCli: { full: ["--yolo"], workspaceWrite: ["--careful"], insertAfterArgs: 1 },
  };
  const own = {
    tools: { execute: { command: '="$ " + input.title' } },
    dialect: [{ when: { method: "_vendor/ping" }, send: { result: { outcome: "pong" } } }],
  };
  const start = useAgent(specOf({ args: ["acp", 2], acp }, own));

  test("uses each", async () => {
    const chat = await start({}, { options: { model: "big", reasoningLevel: "high" } });
    const timeline = await chat.say(script(call(LS), { ask: { method: "_vendor/ping" } }, END));
    expect(timeline).toMatch(/^command: \$ A title .*\nreply: "pong"\n/);
    expect(chat.heard()[0].args.join(" ")).toBe("--model big --effort deep acp --yolo 2");
    expect(chat.heard("session/set_config_option")).toMatchObject([
      { params: { configId: "think", value: "high" } },
    ]);
  });

  test("is warned of a key that has no effect, at its line", () => {
    expect(problemsOf(specOf({ acp: { cwd: "/a", dialect: "cursor" } }))).toMatchObject([
      { severity: "warning", source: "    cwd: /a" },
      { severity: "warning", source: "    dialect: cursor" },
    ]);
  });
});

test("an ACP plugin needs no SDK, and type-checks on the other target too", async () => {
  const [root, other] = await Promise.all(
    ["bb", "define-bridge"].map((target) => createPlugin({ preset: "acp-agent", target })),
  );
  expect([Object.keys(readJson(root, "package.json").dependencies), typecheck(other)]).toEqual([
    ["@modelcontextprotocol/sdk"],
    "",
  ]);
});
