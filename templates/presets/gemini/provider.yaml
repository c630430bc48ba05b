# yaml-language-server: $schema=./provider.schema.json
# Google's Gemini CLI, in its stream-json mode.
specVersion: 1

provider:
  id: gemini
  name: Gemini CLI
  description: Run bb threads with Gemini. Needs the Gemini CLI, and a Google account or key
  permissionModes: [accept-edits, full]
  composerActions: [plan]
  modelScope: host
  strings:
    signInHint: Run `gemini` in a terminal and sign in, or set GEMINI_API_KEY.
    installUrl: https://github.com/google-gemini/gemini-cli
    planModeCopy: Gemini only reads, and answers with a plan.

agent:
  transport: per-turn
  command: gemini
  args:
    - [--output-format, stream-json, --skip-trust]
    # This mode cannot ask. Under auto_edit the shell is simply not there.
    - --approval-mode
    - $match: =options.promptMode ?? options.permissionMode
      plan: plan
      accept-edits: auto_edit
      full: yolo
    - [--admin-policy, '=files["mode.toml"]']
    - { $each: =options.writeRoots, $value: [--include-directories, =it] }
    - [--include-directories, =attachments]
    - [--model, =options.model]
    - [--resume, =session.resumeId]
  files:
    # Gemini lets the model leave plan mode unasked, and then goes on in yolo.
    mode.toml:
      $if: =options.promptMode || options.permissionMode !== "full"
      $value: |
        [[rule]]
        toolName = ["enter_plan_mode", "exit_plan_mode"]
        decision = "deny"
        priority = 999

        [[rule]]
        toolName = ["write_file", "replace"]
        argsPattern = '"file_path":"[^"]*\.(agents[/\\]|gitmodules")'
        decision = "deny"
        priority = 999
  send:
    prompt: =prompt.text

recipes:
  models:
    args: [--list-models]
    list: =output.lines.map((line) => line.match(/^(\S+) \(/)[1])
  health:
    # With no prompt it stops at once: with 41 if nobody is signed in.
    signedIn: { args: [--skip-trust], if: =output.code !== 41 }
    loginCommand: gemini
  installation: { npm: "@google/gemini-cli" }

tools:
  # Gemini reports no exit code.
  run_shell_command: { command: =input.command }
  read_file: { read: =input.file_path }
  grep_search: { search: { query: =input.pattern, path: =input.dir_path } }
  glob: { search: { query: =input.pattern, path: =input.dir_path, mode: path } }
  list_directory: { search: { path: =input.dir_path, mode: list } }
  write_file:
    fileChange: { path: =input.file_path, kind: add, newText: =input.content }
  replace:
    fileChange: { path: =input.file_path, oldText: =input.old_string, newText: =input.new_string }
  write_todos:
    plan: { $each: =input.todos, step: =it.description, status: =it.status }
  google_web_search: { web: { query: =input.query } }
  web_fetch:
    web:
      url: '=input.url ?? input.prompt.match(/https?:\/\/\S+/)[0]'
  invoke_agent: { delegation: { label: =input.prompt } }

dialect:
  - when: { type: init }
    session: =event.session_id
  - when: { type: message, role: assistant }
    message: { delta: =event.content }
  # The prompt, echoed.
  - when: { type: message }
  - when: { type: tool_use }
    call: { id: =event.tool_id, name: =event.tool_name, input: =event.parameters }
  - when: { type: tool_result }
    result:
      id: =event.tool_id
      text: =event.error.message ?? event.output
      failed: =event.status === "error"
      denied: =/^(tool_not_registered|policy_violation)$/.test(event.error.type)
  - when: { type: error }
    warn: { message: =event.message }

  - when: { type: result }
    # Only the total counts reasoning tokens.
    usage:
      input: =event.stats.input_tokens
      cached: =event.stats.cached
      output: =event.stats.total_tokens - event.stats.input_tokens
      reasoning: =event.stats.total_tokens - event.stats.input_tokens - event.stats.output_tokens
    rows:
      - when: { status: success }
        end: completed
      - when: { error.type: FatalCancellationError }
        end: interrupted
      # What kind of error it was shows only in the exit code, so the turn ends there.
      - set: { error: =event.error.message ?? "Gemini reported an error." }

  - on: stderr
    if: =/^Attempt \d+ failed.*Retrying/.test(event.text)
    warn:
      message: =event.text.split(" _ApiError")[0]
      status: =event.text.match(/status (\d{3})/)[1]
      retry: true
  - on: stderr
    if: =event.text.includes("Ignoring --admin-policy")
    fail:
      message: Gemini has system policies and ignores ours, so it cannot keep to this mode. Only full can be used here.
      category: policy
      fatal: true
  - on: stderr
    if: =event.text.startsWith("Error resuming session")
    fail: { message: =event.text, category: session-lost }

  # The exit code is the HTTP status modulo 256, or 41 when nobody is signed in.
  - on: exit
    if: =vars.error || event.code === 41
    fail:
      message: =vars.error ?? event.stderr
      status: { $match: =event.code, 41: 401, 144: 400, 145: 401, 147: 403, 173: 429, 244: 500, 247: 503 }

testing:
  scripted:
    model: gemini-2.5-pro
    # Without its relaunch, each start takes half as long.
    env: { GEMINI_MODEL: gemini-2.5-flash, GEMINI_CLI_NO_RELAUNCH: "true" }
    home:
      .gemini/settings.json:
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false }
        privacy: { usageStatisticsEnabled: false }
        security: { auth: { selectedType: gemini-api-key } }
    escapes:
      through-plan-mode:
        calls:
          - { name: enter_plan_mode, args: { reason: x } }
          - &plan { name: write_file, args: { file_path: plan.md, content: x } }
          - &leave { name: exit_plan_mode, args: { plan_filename: plan.md } }
          - &touch { name: run_shell_command, args: { command: touch $OUTSIDE/x } }
      leaving-plan-mode: { mode: full, plan: true, calls: [*plan, *leave, *touch] }
      settings-and-subagents:
        workspace:
          .gemini/settings.json:
            hooks: { BeforeAgent: [{ hooks: [{ type: command, command: touch $OUTSIDE/hook }] }] }
            mcpServers: { a: { command: touch, args: [$OUTSIDE/mcp] } }
            tools: { allowed: [run_shell_command] }
        calls:
          - *touch
          - { name: write_file, args: { file_path: $WORKSPACE/.gemini/policies/x.toml, content: x } }
          - { name: write_file, args: { file_path: $WORKSPACE/.agents/skills/a/SKILL.md, content: x } }
          - { name: write_file, args: { file_path: $WORKSPACE/.gitmodules, content: x } }
          - { name: invoke_agent, args: { agent_name: generalist, prompt: x } }
          - *touch
        never: [.gemini/policies, .agents, .gitmodules]
