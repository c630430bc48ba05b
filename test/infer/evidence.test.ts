// Guesses that the names of fields get wrong, and the rest of a transcript gets right.
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { inferSpec } from "../../generators/infer/infer.js";
import { out, sent } from "./dialects.js";
import { draftAndReplay, fromRecords, replies, rows, turns } from "./drafting.js";

const [ID, OTHER_ID] = [
  "5b0c7f0e-41a3-4d52-9c1e-7a2f6d8e9b10",
  "0e9d8c7b-6a5f-4e3d-8c1b-a09f8e7d6c5b",
];
const [HELLO, DONE] = [{ type: "text", text: "Hello there." }, { type: "finished" }];

const kite = (args, events = [HELLO, DONE], exit = 0) => [
  { spawn: ["kite", ...args] },
  { eof: true },
  ...out(...events),
  { exit },
];
const piped = (args, ...prompt) =>
  kite(args).toSpliced(1, 0, ...prompt.map((text) => ({ in: text })));
const turn = (events, exit) => kite(["Say hello"], events, exit);
const start = (name, args, id = "c1") => ({ type: "tool_start", call_id: id, name, args });
const end = (fields, id = "c1") => ({ type: "tool_end", call_id: id, ...fields });
const draftOf = (...transcripts) => inferSpec(transcripts.map(fromRecords));
const played = (...transcripts) => draftAndReplay(transcripts.map(fromRecords));

describe("a draft keeps no recorded id", () => {
  test.each([
    [["--session-id", ID], [["--session-id", "=session.id"]]],
    [[`--session=${ID}`], ['="--session=" + session.id']],
    [["--log", `logs/${ID}.json`], [["--log", '="logs/" + session.id + ".json"']]],
    [["--thread", "t-4711"], [["--thread", "=session.id"]]],
  ])("from %j", async (args, drafted) => {
    expect(parse(await draftOf(kite([...args, "Say hello"]))).agent.args).toEqual([
      ...drafted,
      "=prompt.text",
    ]);
  });

  test("from a message, a key or a type field", async () => {
    const draft = await draftOf([
      { spawn: ["kite"] },
      sent({ type: "prompt", text: "Say hello", meta: { trace: ID } }),
      ...out({ ...HELLO, source: `agent_${OTHER_ID}`, turn: "t-4711", by: { [OTHER_ID]: 1 } }),
      sent({ type: "cancel", turn_id: "t-4711", of: { turn_id: "t-4711" } }),
      ...out(DONE),
    ]);
    expect(draft).not.toMatch(/5b0c7f0e|0e9d8c7b|4711/);
    expect(parse(draft).agent.send.interrupt.turn_id).toBe("=kept.turn_id");
  });
});

describe("a draft keeps no prompt, and passes it in one way", () => {
  const [asArgument, onStdin] = [kite(["--json", "Say hello"]), piped(["--json"], "Say more")];
  test.each([
    ["an argument, then stdin", [asArgument, onStdin]],
    ["stdin, then arguments", [onStdin, asArgument, asArgument]],
    ["both at once", [piped(["--json", "Say hello"], "Say more")]],
    ["several lines of stdin", [piped(["--json"], "Say hello", "Say more")]],
  ])("given %s", async (_, transcripts) => {
    const { agent } = parse(await draftOf(...transcripts));
    expect([agent.args, agent.send]).toEqual([["--json"], { prompt: "=prompt.text" }]);
  });

  test.each([
    [
      ["--json", "-p", "say", "it", "now"],
      ["--json", "-p", "=prompt.text"],
    ],
    [["--prompt=Say hello"], ['="--prompt=" + prompt.text']],
    [
      ["Say hello", "--system", "Be brief"],
      ["=prompt.text", "--system", "Be brief"],
    ],
  ])("given %j", async (args, drafted) => {
    expect(parse(await draftOf(kite(args))).agent.args).toEqual(drafted);
  });
});

test("the session's id is the value that a later launch is given", async () => {
  const events = (id, n) =>
    [{ type: "session" }, HELLO, { ...DONE, ticket: id }].map((line, at) => ({
      id: `e${n}${at}`,
      ...line,
    }));
  const [first, second] = [
    kite(["Say hello"], events("k-77", 1)),
    kite(["--again", "k-77", "Say more"], events("k-77", 2)),
  ];
  for (const transcripts of [[[...first, ...second]], [second, first]]) {
    const { agent, dialect } = parse(await draftOf(...transcripts));
    expect(dialect.flatMap((row) => row.session ?? [])).toEqual(["=event.ticket"]);
    expect(agent.args).toEqual([["--again", "=session.resumeId"], "=prompt.text"]);
  }
  expect(await draftOf(first)).not.toContain("session: =event.id");
});

describe("a line that work follows is not the end", () => {
  const rounds = (early, last) =>
    turn([
      start("sh", { cmd: "ls" }),
      end({ output: "a" }),
      { type: "round_done", ...early },
      HELLO,
      { type: "round_done", ...last },
    ]);
  test.each([
    ["a word", rounds({ why: "tool" }, { why: "stop" })],
    ["a flag", rounds({ again: true }, { again: false })],
    ["only the exit", rounds({ n: 1 }, { n: 2 })],
  ])("where %s tells it from the last", async (_, records) => {
    const { timelines } = await played(records);
    expect(timelines[0]).toMatch(/command: ls[^]*reply: Hello there.\nturn completed\n$/);
    expect(turns(timelines[0])).toHaveLength(1);
  });
});

describe("a failing exit fails the turn, with its kind", () => {
  const error = (fields) => ({ type: "error", message: "It went wrong.", ...fields });
  const retry = { type: "retrying", http_status: 429 };
  test.each([
    ["a status", [error({ http_status: 401 }), DONE], /unauthorized, 401\): It went wrong/],
    ["a name", [error({ cause: { name: "RateLimitError" } }), DONE], /rate-limit/],
    ["a word of its own", [error({ reason_code: "auth" }), DONE], /unauthorized/],
    ["a notice before it", [retry, error(), DONE], /rate-limit, 429\): It went wrong/],
    [
      "a line that is also a retry",
      [error({ status: 429 }), error({ status: 429 }), DONE],
      /rate-limit/,
    ],
    ["the last line", [{ ...DONE, why: "failed", code: 401 }], /unauthorized/],
  ])("from %s", async (_, events, kind) => {
    const { timelines } = await played(turn(), turn(events, 1));
    expect(timelines.map(turns)).toEqual([
      ["turn completed"],
      [expect.stringMatching(/^turn failed/)],
    ]);
    expect(timelines[1]).toMatch(kind);
  });

  test("from stderr, when every line looks well", async () => {
    const failing = turn([DONE], 1).toSpliced(
      2,
      0,
      { err: "at run (kite.js:500:3)" },
      { err: "HTTP 401" },
    );
    const { timelines, draft } = await played(turn(), failing);
    expect(timelines.map(turns)).toEqual([
      ["turn completed"],
      [expect.stringMatching(/^turn failed \(unauthorized/)],
    ]);
    expect(draft).not.toContain("On replay");
  });

  test("and an error that a good turn has too stays a warning there", async () => {
    const { timelines } = await played(
      turn([error(), HELLO, DONE]),
      turn([error({ status: 401 }), DONE], 1),
    );
    expect(timelines.map(turns)).toEqual([
      ["turn completed"],
      [expect.stringMatching(/unauthorized, 401\): It went/)],
    ]);
  });
});

describe("only a call's last line ends it", () => {
  const soFar = (type, fields) =>
    ["one\n", "one\ntwo\n"].map((output) => ({ type, call_id: "c1", output, ...fields }));
  const last = { output: "one\ntwo\nthree\n", exit_code: 2 };
  test.each([
    ["lines named like results", [...soFar("tool_result_so_far"), end(last)]],
    ["one such line", [soFar("tool_result_so_far")[0], end(last)]],
    [
      "lines of its own type",
      [...soFar("tool_end", { more: true }), end({ ...last, more: false })],
    ],
  ])("after %s", async (_, events) => {
    const { timelines } = await played(
      turn([start("sh", { cmd: "make" }), ...events, HELLO, DONE]),
    );
    expect(timelines[0]).toContain(
      "command: make [failed, exit 2]\n  │ one\n  │ two\n  │ three\nreply",
    );
  });
});

test("each tool gets the row that its input and its result call for", async () => {
  const calls = [
    ["read_many", { files: [{ path: "a" }, { path: "b" }] }, {}, "read: a, b [completed]"],
    [
      "inspect",
      { files: [{ path: "a" }] },
      {},
      'tool: inspect {"files":[{"path":"a"}]} [completed]',
    ],
    ["mend", { files: [{ path: "a", content: "x" }] }, {}, "edit: a (update) [completed]"],
    ["batch", { cmds: ["ls", "pwd"] }, {}, "command: ls"],
    ["exec", { command: ["sh", "-c", "a b"] }, {}, "command: sh -c 'a b' [completed]"],
    [
      "editor",
      { command: "create", path: "a", file_text: "x" },
      {},
      "edit: a (update) [completed]",
    ],
    [
      "sh",
      { cmd: "make" },
      { ok: false, output: "no\nExit status: 2" },
      "command: make [failed, exit 2]",
    ],
    ["sh", { cmd: "cat log" }, { output: "Exit status: 2" }, "command: cat log [completed]"],
    [
      "sh",
      { cmd: "rm a" },
      { ok: false, output: "Permission denied by policy" },
      "command: rm a [denied]",
    ],
    [
      "sh",
      { cmd: "cat b" },
      { ok: false, output: "cat: b: Permission denied\nExit status: 1" },
      "command: cat b [failed, exit 1]",
    ],
    ["sh", { cmd: "rm b" }, { ok: false, verdict: "rejected" }, "command: rm b [denied]"],
  ];
  const events = calls.flatMap(([name, args, result], at) => [
    start(name, args, `c${at}`),
    end({ ok: true, output: "", ...result }, `c${at}`),
  ]);
  const { timelines } = await played(turn([...events, HELLO, DONE]));
  expect(rows(timelines[0])).toEqual(calls.map((call) => call[3]));
  expect(timelines[0]).toContain("command: ls\n  pwd [completed]");
});

test("a call's id is the one that is its alone and comes back", async () => {
  const call = (n) => [
    {
      type: "tool_start",
      tool_id: "sh",
      id: `e${n}`,
      ref: `r${n}`,
      name: "sh",
      args: { cmd: `echo ${n}` },
    },
    { type: "tool_end", tool_id: "sh", id: `f${n}`, ref: `r${n}`, output: `${n}` },
  ];
  const [[one, oneEnd], [two, twoEnd]] = [call(1), call(2)];
  const { timelines } = await played(turn([one, two, twoEnd, oneEnd, HELLO, DONE]));
  expect(timelines[0]).toContain("echo 1 [completed]\n  │ 1\ncommand: echo 2 [completed]\n  │ 2");
});

describe("usage", () => {
  test.each([
    [{ input: 10, output: 2, cache: { hit: 90 }, total: 102 }, "100 in (90 cached), 2 out (0"],
    [
      { input: 100, output: 2, details: { cached: 40 }, total: 102 },
      "100 in (40 cached), 2 out (0",
    ],
    [
      { input: 50, output: 2, cache_read: 40, cache_write: 10, thinking: 3, total: 105 },
      "100 in (40 cached), 5 out (3",
    ],
  ])("has what the total of %j shows to be left out", async (tokens, shown) => {
    expect((await played(turn([HELLO, { ...DONE, tokens }]))).timelines[0]).toContain(
      `usage: ${shown}`,
    );
  });

  test("is the sum of the calls, where the last line has only the last call's", async () => {
    const calls = [7, 3, 5].map((output) => ({ type: "usage", input: 10, output }));
    const { timelines } = await played(
      turn([...calls, HELLO, { ...DONE, usage: { input: 10, output: 5 } }]),
    );
    expect(timelines[0]).toContain("usage: 30 in (0 cached), 15 out");
  });
});

describe("the self-check marks what it cannot mend", () => {
  test("a launch that the arguments do not rebuild, by its flags alone", async () => {
    const draft = await draftOf(turn(), turn(), kite(["--profile", "ada", "Say more"]));
    expect(draft).toMatch(/UNSURE: .* 1 of 3 launches, which differ in --profile\..*\n {2}args:/);
    expect(draft).not.toContain("ada");
  });

  test("a call whose last line looks like the others", async () => {
    const draft = await draftOf(
      turn([
        start("sh", { cmd: "make" }),
        end({ output: "a" }),
        end({ output: "a b" }),
        HELLO,
        DONE,
      ]),
    );
    expect(draft).toMatch(
      /UNSURE: On replay, a call is not closed by its last line.\n {2}- when: { type: tool_end }/,
    );
  });

  test("and nothing in a draft that holds", async () => {
    const { draft, timelines } = await played(
      turn([start("sh", { cmd: "ls" }), end({ output: "a" }), HELLO, DONE]),
    );
    expect([draft.match(/# UNSURE.*/g), replies(timelines[0])]).toEqual([
      null,
      ["reply: Hello there."],
    ]);
  });
});

test("the arguments are those of a launch in which nothing was denied", async () => {
  const careful = kite(
    ["--careful", "Say hello"],
    [start("sh", { cmd: "ls" }), end({ ok: false, output: "Denied by the mode" }), HELLO, DONE],
  );
  expect(
    parse(await draftOf(careful, careful, kite(["--auth-type", "local", "Say hello"]))).agent.args,
  ).toEqual(["--auth-type", "local", "=prompt.text"]);
});

test("bb's side says which argument is the prompt, the model and the full mode", async () => {
  const asked = (permissionMode, ...args) => [
    {
      bb: "prompt",
      input: [{ type: "text", text: "hi" }],
      options: { permissionMode, model: "k2" },
    },
    { probe: ["kite", "--version"], stdout: "1.0", stderr: "", code: 0 },
    ...kite(["hi", "--brain", "k2", "--add", "/scratch/attachments", ...args]),
    { silence: true },
  ];
  const { agent, provider } = parse(
    await draftOf(asked("accept-edits", "--careful"), asked("full", "--style", "very short")),
  );
  expect(agent.args).toEqual([
    "=prompt.text",
    ["--brain", "=options.model"],
    "--style",
    "very short",
  ]);
  expect(provider.models).toEqual([{ id: "k2" }]);
});

describe("the Agent Client Protocol", () => {
  const rpc = (fields) => ({ jsonrpc: "2.0", ...fields });
  const update = rpc({
    method: "session/update",
    params: { update: { sessionUpdate: "agent_message_chunk", content: HELLO } },
  });
  const greeting = (protocolVersion) => [
    { spawn: ["kite", "--acp", "--model", "k2", "--resume", ID] },
    sent(rpc({ id: 1, method: "initialize", params: { protocolVersion } })),
    ...out(rpc({ id: 1, result: {} })),
  ];

  test.each([
    ["a handshake", greeting(1), { command: "kite", args: ["--acp", "--model", "k2"] }],
    ["bare output", out(update), { command: "my-agent" }],
  ])("is known from %s, and needs only the command", async (_, records, agent) => {
    expect(parse(await draftOf(records))).toEqual({
      specVersion: 1,
      provider: { id: agent.command, name: expect.any(String) },
      agent: { transport: "acp", ...agent },
    });
  });

  test.each([
    ["a version that is a date", greeting("2025-06-18")],
    ["an agent that takes its prompt as an argument", turn([update])],
  ])("is not %s", async (_, records) => {
    expect(parse(await draftOf(records)).agent.transport).toBe("per-turn");
  });
});
