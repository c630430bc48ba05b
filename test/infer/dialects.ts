// Made-up agents, each of a shape that no preset has. In each, the agent runs `ls` and then
// replies "There are two files."
export const out = (...events) => events.map((event) => ({ out: JSON.stringify(event) }));
export const sent = (message) => ({ in: JSON.stringify(message) });
export const oneShot = (argv, ...events) => [
  { spawn: argv },
  { eof: true },
  ...out(...events),
  { exit: 0 },
];
const PIECES = ["There are", " two", " files."];
const REPLY = PIECES.join("");
const rpc = (fields) => ({ jsonrpc: "2.0", ...fields });
const update = (fields) =>
  rpc({ method: "chat/update", params: { sessionId: "s-81", update: fields } });

export const dialects = {
  "JSON-RPC with a handshake": [
    { spawn: ["otter", "serve"] },
    sent(rpc({ id: 1, method: "initialize", params: { version: 1 } })),
    ...out(rpc({ id: 1, result: { version: 1 } })),
    sent(rpc({ id: 2, method: "chat/new", params: { cwd: "/workspace" } })),
    ...out(rpc({ id: 2, result: { sessionId: "s-81" } })),
    sent(
      rpc({
        id: 3,
        method: "chat/prompt",
        params: { sessionId: "s-81", prompt: [{ type: "text", text: "List the files" }] },
      }),
    ),
    ...out(
      update({
        sessionUpdate: "agent_thought_chunk",
        content: { type: "text", text: "I should look." },
      }),
      update({
        sessionUpdate: "tool_call",
        toolCallId: "t1",
        title: "List files",
        kind: "execute",
        status: "pending",
        rawInput: { command: "ls" },
      }),
      update({
        sessionUpdate: "tool_call_update",
        toolCallId: "t1",
        status: "completed",
        rawOutput: "a\nb\n",
      }),
      ...PIECES.map((text) =>
        update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
      ),
      rpc({ id: 3, result: { stopReason: "end_turn" } }),
    ),
    { eof: true },
    { exit: 0 },
  ],
  "steps with parts": oneShot(
    ["stepper", "run", "--format", "json", "List the files"],
    { type: "step_start", sessionID: "ses_1", part: { id: "p1", type: "step-start" } },
    {
      type: "tool_use",
      sessionID: "ses_1",
      part: {
        id: "p2",
        type: "tool",
        callID: "c1",
        tool: "bash",
        state: { status: "completed", input: { command: "ls" }, output: "a\nb\n" },
      },
    },
    {
      type: "step_finish",
      sessionID: "ses_1",
      part: {
        id: "p3",
        type: "step-finish",
        reason: "tool-calls",
        tokens: { input: 9, output: 4 },
      },
    },
    { type: "step_start", sessionID: "ses_1", part: { id: "p4", type: "step-start" } },
    { type: "text", sessionID: "ses_1", part: { id: "p5", type: "text", text: REPLY } },
    {
      type: "step_finish",
      sessionID: "ses_1",
      part: { id: "p6", type: "step-finish", reason: "stop", tokens: { input: 19, output: 6 } },
    },
  ),
  "tagged by key": oneShot(
    ["tagger", "-p", "List the files"],
    { Started: { conversation_id: "c-42" } },
    { ToolBegin: { id: 7, name: "shell", args: { cmd: "ls" } } },
    { ToolEnd: { id: 7, stdout: "a\nb\n", code: 0 } },
    ...PIECES.map((text) => ({ TextDelta: text })),
    { Finished: { answer: REPLY, usage: { prompt_tokens: 9, completion_tokens: 4 } } },
  ),
  "chat messages, ended by exit": oneShot(
    ["chatter", "--print", "List the files"],
    {
      role: "assistant",
      content: "",
      tool_calls: [
        { id: "c1", type: "function", function: { name: "Shell", arguments: '{"command":"ls"}' } },
      ],
    },
    { role: "tool", tool_call_id: "c1", content: "a\nb\n" },
    { role: "assistant", content: REPLY },
  ),
  "terse keys and raw prompts": [
    { spawn: ["terse"] },
    { in: "List the files" },
    ...out(
      { e: "hi", sid: "x9" },
      { e: "run", n: 1, cmd: "ls" },
      { e: "ran", n: 1, out: "a\nb\n", rc: 0 },
      ...PIECES.map((v) => ({ e: "tok", v })),
      { e: "fin", in: 9, out: 4 },
    ),
    { eof: true },
    { exit: 0 },
  ],
  "calls wrapped in their name": oneShot(
    ["wrapper", "--output-format", "stream-json", "List the files"],
    {
      type: "user",
      message: { role: "user", content: [{ type: "text", text: "List the files" }] },
    },
    {
      type: "tool_call",
      subtype: "started",
      call_id: "c1",
      tool_call: { shellToolCall: { args: { command: "ls" } } },
    },
    {
      type: "tool_call",
      subtype: "completed",
      call_id: "c1",
      tool_call: {
        shellToolCall: {
          args: { command: "ls" },
          result: { success: { stdout: "a\nb\n", exitCode: 0 } },
        },
      },
    },
    { type: "assistant", message: { role: "assistant", content: [{ type: "text", text: REPLY }] } },
    { type: "result", subtype: "success", is_error: false, result: REPLY },
  ),
  "capitals, with streamed arguments": oneShot(
    ["shouter", "List the files"],
    { type: "RUN_STARTED", threadId: "t-1", runId: "r-1" },
    { type: "TOOL_CALL_START", toolCallId: "c1", toolCallName: "list_files" },
    { type: "TOOL_CALL_ARGS", toolCallId: "c1", delta: '{"dir":"."}' },
    { type: "TOOL_CALL_END", toolCallId: "c1" },
    { type: "TOOL_CALL_RESULT", toolCallId: "c1", messageId: "m1", content: "a\nb\n" },
    { type: "TEXT_MESSAGE_START", messageId: "m2", role: "assistant" },
    ...PIECES.map((delta) => ({ type: "TEXT_MESSAGE_CONTENT", messageId: "m2", delta })),
    { type: "TEXT_MESSAGE_END", messageId: "m2" },
    { type: "RUN_FINISHED", threadId: "t-1", runId: "r-1" },
  ),
  "an envelope with an id on every line": oneShot(
    ["mailer", "--prompt", "List the files"],
    ...[
      ["user.message", { content: "List the files" }],
      ["assistant.turn_start", { turnId: "0" }],
      [
        "assistant.message",
        {
          messageId: "m1",
          content: "",
          toolRequests: [{ toolCallId: "c1", name: "bash", arguments: { command: "ls" } }],
        },
      ],
      [
        "tool.execution_start",
        { toolCallId: "c1", toolName: "bash", arguments: { command: "ls" } },
      ],
      [
        "tool.execution_complete",
        { toolCallId: "c1", success: true, result: { content: "a\nb\n" } },
      ],
      ["assistant.turn_end", { turnId: "0" }],
      ["assistant.turn_start", { turnId: "1" }],
      ...PIECES.map((deltaContent) => [
        "assistant.message_delta",
        { messageId: "m2", deltaContent },
      ]),
      ["assistant.message", { messageId: "m2", content: REPLY, toolRequests: [] }],
      ["assistant.turn_end", { turnId: "1" }],
      ["session.idle", {}],
    ].map(([event, data], index) => ({ id: `e${index}`, event, data })),
  ),
  "growing text and a flag": oneShot(
    ["grower", "List the files"],
    { action: { tool: "shell", input: { command: "ls" } }, done: false },
    { observation: { output: "a\nb\n", exit_code: 0 }, done: false },
    ...PIECES.map((_, index) => ({ answer: PIECES.slice(0, index + 1).join(""), done: false })),
    { answer: REPLY, done: true },
  ),
};
