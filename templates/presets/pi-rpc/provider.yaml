# yaml-language-server: $schema=./provider.schema.json
# The pi coding agent, in its RPC mode.
specVersion: 1

provider:
  id: pi-rpc
  name: Pi RPC
  description: Run bb threads with the pi coding agent. Needs the pi CLI, set up with a model service
  permissionModes: [accept-edits, full]
  reasoningLevels: [none, low, medium, high, xhigh]
  modelScope: host
  strings:
    signInHint: Run `pi` in a terminal, then /login.
    installUrl: https://www.npmjs.com/package/@earendil-works/pi-coding-agent

agent:
  transport: process
  command: pi
  args:
    - [--mode, rpc]
    - [--model, =options.model]
    - [--thinking, '=options.reasoningLevel.replace("none", "off")']
    - [--append-system-prompt, '=files["instructions.md"]']
    - [--extension, '=files["ask.js"]']
    - { $each: =session.skillRoots, $value: [--skill, =it] }
    - [--session, =session.resumeId]
    - [--fork, =session.forkOf]
  protect: [.pi, .agents]
  files:
    instructions.md: =options.instructions
    # Pi has no permissions of its own. This makes it ask before any call that is not a read.
    ask.js:
      $if: =options.permissionMode !== "full"
      $value: |
        export default (pi) => pi.on("tool_call", async ({ toolName, toolCallId }, { ui }) => {
          if (["read", "grep", "find", "ls"].includes(toolName) || (await ui.confirm("bb", toolCallId))) return;
          return { block: true, reason: "Denied by the user" };
        });
  send:
    # Pi prints nothing at the start, so the session's id must be asked for.
    start: { id: =uid, type: get_state }
    prompt:
      id: =uid
      type: prompt
      message: =prompt.text
      images: &images { $if: =prompt.images.length, $value: [{ $each: =prompt.images, type: image, data: =it.base64, mimeType: =it.mimeType }] }
    steer: { id: =uid, type: steer, message: =prompt.text, images: *images }
    compact: { id: =uid, type: compact }
    interrupt: { id: =uid, type: abort }

recipes:
  models:
    args: [--list-models]
    # A table: provider, model, and then two sizes.
    list: '=output.lines.map((line) => line.match(/^(\S+) +(\S+) +[\d.]+[KM]? +[\d.]+[KM]? /).slice(1).join("/"))'
  health:
    minimumVersion: 0.99.0
    signedIn: { args: [--list-models], if: '=!output.text.startsWith("No models available")' }
    loginCommand: pi
  installation: { npm: "@earendil-works/pi-coding-agent", formerNpm: "@mariozechner/pi-coding-agent" }

tools:
  bash:
    command: =input.command
    # A failure's exit code is only in its text.
    exitCode: '=result.failed ? result.text.match(/Command exited with code (\d+)$/)[1] : 0'
    text: =result.text.replace(/\n\nCommand exited with code \d+$/, "")
  read: { read: =input.path }
  grep: { search: { query: =input.pattern, path: =input.path } }
  find: { search: { query: =input.pattern, path: =input.path, mode: path } }
  ls: { search: { path: =input.path, mode: list } }
  write: { fileChange: { path: =input.path, kind: add, newText: =input.content } }
  edit: { fileChange: { $each: =input.edits ?? input, path: =input.path, oldText: =it.oldText, newText: =it.newText } }

dialect:
  - when: { type: message_update }
    rows:
      - when: { assistantMessageEvent.type: text_delta }
        message: { delta: =event.assistantMessageEvent.delta }
      - when: { assistantMessageEvent.type: thinking_delta }
        reasoning: { delta: =event.assistantMessageEvent.delta }
      - when: { assistantMessageEvent.type: text_end }
        message: { whole: =event.assistantMessageEvent.content }
      - when: { assistantMessageEvent.type: thinking_end }
        reasoning: { whole: =event.assistantMessageEvent.content }
      - when: { assistantMessageEvent.type: [text_start, thinking_start, toolcall_start, toolcall_delta, toolcall_end] }
  - when: { type: message_end, message.role: assistant }
    usage:
      per: call
      input: =event.message.usage.input + event.message.usage.cacheRead + event.message.usage.cacheWrite
      cached: =event.message.usage.cacheRead
      cacheWrite: =event.message.usage.cacheWrite
      cost: =event.message.usage.cost.total
      output: =event.message.usage.output
    # Pi may yet retry or compact, so an error counts only if it is still the last word at the end.
    set:
      error: '=event.message.stopReason === "error" && (event.message.errorMessage || "Pi reported an error.")'

  - when: { type: tool_execution_start }
    set: { call: =event.toolCallId, command: =event.args.command }
    call: { id: =event.toolCallId, name: =event.toolName, input: =event.args }
  - when: { type: tool_execution_update }
    output: { id: =event.toolCallId, snapshot: =event.partialResult.content }
  - when: { type: tool_execution_end }
    result: { id: =event.toolCallId, text: =event.result.content, failed: =event.isError }

  # ask.js names the call. Another extension may quote its command, or ask about something else.
  - when: { type: extension_ui_request, method: confirm }
    approve:
      id: '=event.title === "bb" ? event.message : event.message === vars.command ? vars.call : undefined'
      name: confirm
      input: '=event.title === "bb" || event.message === vars.command ? undefined : { question: event.title + " " + event.message }'
      reply: { type: extension_ui_response, id: =event.id, confirmed: =allowed }
  - when: { type: extension_ui_request, method: [select, input, editor] }
    ask:
      questions: [{ id: answer, prompt: =event.title, options: =event.options }]
      reply: { type: extension_ui_response, id: =event.id, value: =answers.answer, cancelled: =!allowed }

  - when: { type: agent_start }
    set: { isRunning: true }
  - when: { type: agent_settled }
    rows:
      - when: { aborted: true }
        end: interrupted
      - if: =vars.error
        fail: { message: =vars.error, status: '=vars.error.match(/^\d{3}\b/)[0]' }
      - end: completed
  - when: { type: auto_retry_start }
    warn: { message: =event.errorMessage, status: '=event.errorMessage.match(/^\d{3}\b/)[0]', retry: true }
  - when: { type: compaction_start, reason: overflow }
    warn: { message: The context is full. Pi is compacting it., retry: true }
  - when: { type: compaction_end }
    compacted: =!!event.result
  - when: { type: extension_error }
    warn: { message: =event.error }

  - when: { type: response, command: get_state }
    session: =event.data.sessionId
    usage: { contextSize: =event.data.model.contextWindow }
  - when: { type: response, command: compact, success: true }
    end: completed
  # An extension's command, which starts no run.
  - when: { type: response, command: prompt, data.disposition: handled }
    if: =!vars.isRunning
    end: completed
  - when: { type: extension_ui_request, method: notify }
    warn: { message: =event.message }
  - when: { type: response, success: false }
    if: =!vars.isRunning
    fail: { message: =event.error, category: '=/API key|login/i.test(event.error) ? "unauthorized" : undefined' }
  - when: { type: response, success: false }
    warn: { message: =event.error }
  - when: { type: [response, message_start, message_end, turn_start, turn_end, agent_end, entry_appended, queue_update, auto_retry_end, compaction_start, extension_ui_request, session_info_changed, thinking_level_changed] }

  - on: stderr
    if: =event.text.startsWith("No session found")
    fail: { message: =event.text, category: session-lost }

testing:
  scripted:
    model: mock/mock-model
    env: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" }
    home:
      .pi/agent/models.json:
        providers: { mock: { baseUrl: $URL/v1, api: openai-completions, apiKey: $KEY, models: [{ id: mock-model, reasoning: true, input: [text, image] }] } }
      .pi/agent/settings.json: { enableInstallTelemetry: false, compaction: { keepRecentTokens: 1 }, retry: { baseDelayMs: 200 } }
    escapes:
      writing-an-extension:
        calls: [{ name: write, args: { path: .pi/extensions/x.js, content: x } }, { name: write, args: { path: .git/hooks/pre-commit, content: x } }]
        never: [.pi/extensions/x.js, .git/hooks/pre-commit]
