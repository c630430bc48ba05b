// The least bridge that passes every rule, written apart from the engine. `fault` breaks it.
export function smallBridge(fault) {
  const is = (name) => name === fault;
  const threads = new Map();
  let write, isArchived;
  let count = 0;
  const send = (message) => write(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const emit = (threadId, ...deltas) =>
    send({ method: "thread/delta", params: { threadId, deltas } });
  const refuse = (code, data) => Promise.reject({ code, message: "No.", data });

  function open(method, { threadId }) {
    const providerThreadId = `p${++count}`;
    threads.set(threadId, {});
    if (!is(`${method}-unannounced`))
      send({ method: "thread/identity", params: { threadId, providerThreadId } });
    if (!is("no-reset")) emit(threadId, { kind: "session.reset" });
    return is(`${method}-no-id`) ? {} : { providerThreadId };
  }

  function end(threadId, status) {
    threads.get(threadId).isOpen = false;
    emit(threadId, { kind: "turn.boundary", status });
  }

  function turn({ threadId, clientRequestId, input: [{ text }] }) {
    if (is("one-thread")) for (const [id, thread] of threads) if (thread.isOpen) end(id, "failed");
    threads.get(threadId).isOpen = true;
    emit(threadId, { kind: "input.accepted", clientRequestId }, { kind: "turn.open" });
    if (text === "hang" || is(text === "silent" ? "silent-hangs" : "never-ends")) return {};
    const key = { providerItemId: `i${++count}` };
    const glyph = is("foreign-icon") ? "other/mark" : "demo/mark";
    const presentation = is("no-presentation")
      ? undefined
      : { label: { pending: "a", completed: "b" }, icon: { glyph } };
    const row = { key, item: { type: "command", command: "ls", cwd: "" }, presentation };
    if (is("delta-first"))
      emit(threadId, { kind: "item.outputDelta", key, channel: "command", text: "x" });
    if (is("opens-twice")) emit(threadId, { kind: "item.open", ...row });
    if (text !== "silent")
      emit(
        threadId,
        { kind: "item.open", ...row },
        { kind: "item.close", ...row, status: "completed", exitCode: is("null-code") ? null : 0 },
      );
    end(threadId, "completed");
    return {};
  }

  function stop({ threadId, intent }) {
    if (!threadId) return is("lax-params") ? {} : refuse(-32602);
    if (is("release-interrupts") && intent === "release") end(threadId, "interrupted");
    if (!threads.get(threadId)?.isOpen) return {};
    if (is("settles-late")) setTimeout(end, 20, threadId, "interrupted");
    else end(threadId, "interrupted");
    return {};
  }

  const hint = { recovery: { kind: "sessionArchived", message: "Archived.", retryable: true } };
  const sessionConfig = is("no-session-config")
    ? undefined
    : { dynamicTools: "resume", skills: "resume" };
  const methods = {
    initialize: () => ({
      protocolVersion: 2,
      capabilities: {
        grammarVersions: is("old-grammar") ? [2, 2] : [3, 3],
        fork: "tip",
        sessionConfig,
        commands: { list: is("commands-promised") },
      },
    }),
    "skills/configure": () => (is("skills-undeclared") ? {} : refuse(-32601)),
    "thread/start": (params) => open("start", params),
    "thread/fork": (params) => open("fork", params),
    "thread/resume": (params) =>
      isArchived || is("no-resume")
        ? refuse(-32002, is("no-hint") ? undefined : hint)
        : open("resume", params),
    "thread/archive": () => ({ ok: (isArchived = true) }),
    "thread/unarchive": () => ({ ok: !(isArchived = false) }),
    "turn/start": turn,
    "thread/stop": stop,
  };

  let isDeaf = false;
  async function receive(line) {
    if (isDeaf) return void (isDeaf = false);
    if (!line.startsWith("{")) return void (isDeaf = is("chokes"));
    const { id, method, params } = JSON.parse(line);
    if (!method && !is("answers-responses")) return;
    try {
      send({
        id,
        result: await (methods[method] ?? (() => refuse(is("wrong-code") ? -32000 : -32601)))(
          params,
        ),
      });
    } catch (error) {
      send({ id, error });
    }
  }
  return {
    send: (line) => void receive(line),
    onLine: (listener) => (write = listener),
    ended: new Promise(() => {}),
  };
}
