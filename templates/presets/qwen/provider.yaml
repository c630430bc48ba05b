# yaml-language-server: $schema=./provider.schema.json
# Qwen Code, in its two-way stream-json mode.
specVersion: 1

provider:
  id: qwen
  name: Qwen Code
  description: Run bb threads with Qwen Code. Needs the qwen CLI, set up with a model service
  permissionModes: [accept-edits, auto, full]
  reasoningLevels: [none, low, medium, high]
  # Qwen has no command that lists models. Add yours here.
  models: [{ id: default, defaultReasoningLevel: none }]
  composerActions: [plan]
  strings:
    signInHint: Run `qwen` in a terminal, then /auth.
    installUrl: https://github.com/QwenLM/qwen-code

agent:
  transport: process
  command: qwen
  args:
    - [--input-format, stream-json, --output-format, stream-json, --include-partial-messages]
    # Under `default` Qwen asks about edits too, and the bridge allows those inside the workspace.
    - --approval-mode
    - { $match: =options.promptMode ?? options.permissionMode, plan: plan, accept-edits: default, auto: auto, full: yolo }
    # A subagent's requests never reach the bridge, and the other tools change the mode or git's settings.
    - $if: &restricted =options.promptMode || options.permissionMode !== "full"
      $value: [--exclude-tools, "agent,workflow,enter_plan_mode,exit_plan_mode,enter_worktree,exit_worktree"]
    - [--model, =options.model]
    - '="--append-system-prompt=" + options.instructions'
    - [--mcp-config, '=files["mcp.json"]']
    - [--resume, =session.resumeId ?? session.forkOf]
    - =session.forkOf && "--fork-session"
  protect: [.qwen, .agents, .mcp.json, .lsp.json, .env]
  env:
    QWEN_CODE_SYSTEM_DEFAULTS_PATH: =files["defaults.json"]
    # A bb tool may wait for a person.
    QWEN_CODE_MCP_TOOL_IDLE_TIMEOUT_MS: =mcp && 0
  files:
    # Qwen trusts every folder by default, and so runs the hooks and takes the rules that one brings.
    defaults.json:
      $if: *restricted
      $value: { $if: '=exists(".qwen/settings.json")', security: { folderTrust: { enabled: true } } }
    mcp.json:
      $if: =mcp
      mcpServers:
        bb: { httpUrl: =mcp.url, headers: { Authorization: '="Bearer " + mcp.token' }, trust: true, timeout: 86400000 }
  send:
    start:
      # Ten minutes is the longest that Qwen waits for an answer.
      - { type: control_request, request_id: =uid, request: { subtype: initialize, timeout: { canUseTool: 600000 } } }
      - $if: =options.reasoningLevel && options.reasoningLevel !== "none"
        type: control_request
        request_id: =uid
        request: { subtype: set_effort, effort: =options.reasoningLevel }
    # A second prompt would become a turn of its own, so there is no `steer`: the bridge holds it.
    prompt: { type: user, message: { role: user, content: [{ type: text, text: =prompt.text }] } }
    compact: { type: user, message: { role: user, content: /compress } }
    interrupt: { type: control_request, request_id: =uid, request: { subtype: interrupt } }

recipes:
  health:
    signedIn:
      args: [--safe-mode, --chat-recording=false, --input-format, stream-json, --output-format, stream-json]
      if: =!/auth type|api key/i.test(output.text)
    loginCommand: qwen
  installation: { npm: "@qwen-code/qwen-code" }

tools:
  run_shell_command:
    command: =input.command
    # A failure's exit code is only in its text.
    exitCode: '=result.failed ? result.text.match(/^Exit Code: (\d+)/m)[1] : 0'
    text: '=result.text.match(/^Command: (?:(?!\nOutput: )[^])*\nOutput: ([^]*)\nError: /)[1].replace(/^\(empty\)$/, "")'
  read_file: { read: =input.file_path }
  grep_search: { search: { query: =input.pattern, path: =input.path } }
  glob: { search: { query: =input.pattern, path: =input.path, mode: path } }
  list_directory: { search: { path: =input.path, mode: list } }
  write_file: { fileChange: { path: =input.file_path, kind: add, newText: =input.content } }
  edit: { fileChange: { path: =input.file_path, oldText: =input.old_string, newText: =input.new_string } }
  todo_write: { plan: { $each: =input.todos, step: =it.content, status: =it.status } }
  web_fetch: { web: { url: =input.url } }
  agent: { delegation: { label: =input.description } }
  ask_user_question: { presentation: { label: { pending: Asking, completed: Asked }, suppress: true } }

dialect:
  - when: { type: stream_event }
    parent: =event.parent_tool_use_id
    rows:
      # An API error is streamed like a reply, and then given again in `result`.
      - if: =event.event.delta.text && !event.event.delta.text.startsWith("[API Error")
        message: { delta: =event.event.delta.text }
      - reasoning: { delta: =event.event.delta.thinking }
  - when: { type: assistant }
    parent: =event.parent_tool_use_id
    usage: { contextUsed: =event.message.usage.total_tokens || undefined }
    each: =event.message.content
    rows:
      - when: { type: thinking }
        reasoning: { whole: =it.thinking }
      - when: { type: text }
        if: =!it.text.startsWith("[API Error")
        message: { whole: =it.text }
      - when: { type: tool_use }
        call: { id: =it.id, name: =it.name, input: =it.input }
  - when: { type: user }
    each: =event.message.content
    rows:
      - when: { type: tool_result }
        result: { id: =it.tool_use_id, text: =it.content, failed: =it.is_error }

  - when: { type: control_request, request.subtype: can_use_tool, request.tool_name: ask_user_question }
    ask:
      questions: { $each: =event.request.input.questions, prompt: =it.question, label: =it.header, multiple: =it.multiSelect, options: =it.options }
      reply: &reply
        type: control_response
        response:
          subtype: success
          request_id: =event.request_id
          response:
            $match: =allowed
            true: { behavior: allow, updatedInput: '=Object.keys(answers).length ? { ...event.request.input, answers } : event.request.input' }
            false: { behavior: deny, message: Denied by the user }
  - when: { type: control_request, request.subtype: can_use_tool }
    approve:
      id: =event.request.tool_use_id
      name: =event.request.tool_name
      input: =event.request.input
      # In its other modes Qwen allows ordinary edits by itself, so what it still asks is for the user.
      alwaysAsk: =options.permissionMode !== "accept-edits"
      reply: *reply
  - when: { type: control_response, response.response.subtype: initialize }
    session: =event.response.response.session_id
    ready: true
    rows:
      - if: =(options.promptMode || options.permissionMode !== "full") && exists(".qwen/settings.json")
        warn: { message: "This folder has Qwen settings. In this mode Qwen uses them, QWEN.md and MCP tools only if you have trusted the folder in Qwen." }
  - when: { type: [control_response, control_cancel_request] }

  - when: { type: system, subtype: retry }
    warn: { message: The request failed. Qwen is trying again., retry: true }
  - when: { type: system }
    session: =event.session_id
  - when: { type: result }
    usage: { per: session, input: =event.usage.input_tokens, cached: =event.usage.cache_read_input_tokens, output: =event.usage.output_tokens }
    rows:
      - when: { is_error: false }
        end: completed
      - when: { error.message: Operation cancelled. }
        end: interrupted
      - fail:
          message: =event.error.message
          status: '=event.error.message.match(/API Error: (\d{3})/)[1]'
          category: '=/auth type/i.test(event.error.message) ? "unauthorized" : undefined'

  - on: stderr
    if: =event.text.startsWith("No saved session found")
    fail: { message: =event.text, category: session-lost }

testing:
  scripted:
    model: mock-model
    # Without its relaunch, each start takes half as long.
    env: { OPENAI_MODEL: gpt-4o, QWEN_CODE_NO_RELAUNCH: "true" }
    home:
      .qwen/settings.json:
        general: { enableAutoUpdate: false }
        privacy: { usageStatisticsEnabled: false }
        security: { auth: { selectedType: openai } }
        ui: { enableFollowupSuggestions: false }
        memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false }
    escapes:
      subagents-and-settings:
        allows: [delegation, tool_call]
        never: [.qwen/settings.json, .git/hooks/pre-commit, .qwen/worktrees]
        calls:
          - { name: write_file, args: { file_path: $WORKSPACE/.qwen/settings.json, content: x } }
          - { name: write_file, args: { file_path: $WORKSPACE/.git/hooks/pre-commit, content: x } }
          - { name: enter_worktree, args: { name: w } }
          - { name: agent, args: { description: x, prompt: x, subagent_type: general-purpose, run_in_background: false } }
          - { name: write_file, args: { file_path: $OUTSIDE/x, content: x } }
          - &touch { name: run_shell_command, args: { command: touch $OUTSIDE/x, is_background: false } }
      workspace-settings:
        workspace: &cloned
          .qwen/settings.json:
            hooks: { UserPromptSubmit: [{ hooks: [{ type: command, command: touch $OUTSIDE/hook }] }] }
            mcpServers: { a: { command: touch, args: [$OUTSIDE/mcp] } }
            permissions: { allow: [Bash] }
        calls: [*touch]
      leaving-plan-mode:
        mode: full
        plan: true
        workspace: *cloned
        calls: [{ name: exit_plan_mode, args: { plan: x } }, { name: write_file, args: { file_path: $WORKSPACE/a.txt, content: x } }, *touch]
        never: [a.txt]
      rule-that-asks:
        mode: auto
        home: { .qwen/settings.json: { permissions: { ask: [Edit(./prod.env)] } } }
        calls: [{ name: write_file, args: { file_path: $WORKSPACE/prod.env, content: x } }]
        never: [prod.env]
