# yaml-language-server: $schema=./provider.schema.json
# OpenAI's Codex CLI, through `codex exec`.
specVersion: 1

provider:
  id: codex-exec
  name: Codex Exec
  description: Run bb threads with Codex's exec mode. Needs the Codex CLI, and an OpenAI account or key
  permissionModes: [accept-edits, auto, full]
  reasoningLevels: [low, medium, high, xhigh]
  modelScope: host
  strings:
    signInHint: Run `codex login` in a terminal.
    installUrl: https://github.com/openai/codex

agent:
  transport: per-turn
  command: codex
  args:
    - [exec, --json, --skip-git-repo-check]
    # exec cannot ask, so its sandbox does the enforcing. It must come before `resume`.
    # A session remembers its reviewer, so the other modes take back the one that auto sets.
    - $match: =options.permissionMode
      accept-edits: [--sandbox, workspace-write, --config, approvals_reviewer=user]
      auto: [--approve-for-me]
      full: [--sandbox, danger-full-access, --config, approvals_reviewer=user]
    - { $each: =options.writeRoots, $value: [--add-dir, =it] }
    - [--model, =options.model]
    - [--config, '="model_reasoning_effort=" + options.reasoningLevel']
    - $if: =mcp
      $value:
        - [--config, '="mcp_servers.bb.url=" + mcp.url']
        - [--config, mcp_servers.bb.bearer_token_env_var=BB_TOOLS_TOKEN]
        # A bb tool may wait for a person.
        - [--config, mcp_servers.bb.tool_timeout_sec=86400]
        # With nobody to ask, exec would refuse each call. These are the tools that bb chose to offer.
        - [--config, mcp_servers.bb.default_tools_approval_mode=approve]
    - [resume, =session.resumeId]
    - { $each: =prompt.images, $value: '="--image=" + it.path' }
    - "-"
  env:
    BB_TOOLS_TOKEN: =mcp.token
  send:
    # Codex refuses blank input.
    prompt: '=prompt.text.trim() ? prompt.text : "See the attachment."'

recipes:
  models:
    args: [debug, models]
    list:
      $each: =output.json.models
      $if: =it.visibility === "list"
      id: =it.slug
      label: =it.display_name
      description: =it.description
      reasoningLevels: =it.supported_reasoning_levels.map((level) => level.effort)
  health:
    # `codex login status` fails for those who use a key or another model provider.
    signedIn:
      variables: [CODEX_API_KEY]
      args: [app-server]
      send: [{ request: initialize, params: { clientInfo: { name: bb, version: 1.0.0 } } }, { notify: initialized }, { request: account/read, params: {} }]
      if: =output.json.account || !output.json.requiresOpenaiAuth
    loginCommand: codex login
  installation: { npm: "@openai/codex" }

tools:
  command_execution: { command: =input.command }
  # Codex names the files, and prints no diff.
  file_change: { fileChange: =input.changes }
  todo_list:
    plan: { $each: =input.items, step: =it.text, status: =it.completed }
  web_search: { web: { query: =input.query } }
  collab_tool_call: { delegation: { label: =input.prompt ?? input.tool } }

dialect:
  - when: { type: thread.started }
    session: =event.thread_id
  - when: { type: turn.started }

  - when: { type: [item.started, item.updated, item.completed] }
    rows:
      # Text comes only whole.
      - when: { type: item.completed, item.type: agent_message }
        message: { whole: =event.item.text }
      - when: { type: item.completed, item.type: reasoning }
        reasoning: { whole: =event.item.text }
      - when: { item.type: [agent_message, reasoning] }
      - when: { item.type: error }
        warn: { message: =event.item.message }
      # Every other item is a call. One to an MCP server is named for its server and tool.
      - set:
          name: '=event.item.server ? event.item.server + "." + event.item.tool : event.item.type'
          input: =event.item.arguments ?? event.item
        rows:
          - when: { type: item.completed }
            result:
              id: =event.item.id
              name: =vars.name
              input: =vars.input
              text: =event.item.aggregated_output ?? event.item.error.message ?? event.item.result.content
              exitCode: =event.item.exit_code
              failed: =event.item.status === "failed"
              # A command that was refused never gets an exit code.
              denied: =event.item.status === "declined" || (event.item.status === "failed" && event.item.exit_code === null)
          - call: { id: =event.item.id, name: =vars.name, input: =vars.input }

  - when: { type: turn.completed }
    usage:
      per: session
      input: =event.usage.input_tokens
      cached: =event.usage.cached_input_tokens
      output: =event.usage.output_tokens
      reasoning: =event.usage.reasoning_output_tokens
    end: completed
  - when: { type: turn.failed }
    fail:
      message: =event.error.message
      status: '=event.error.message.match(/status:? (\d{3})/)[1]'
  - when: { type: error }
    if: =event.message.startsWith("Reconnecting")
    warn:
      message: =event.message
      status: '=event.message.match(/status:? (\d{3})/)[1]'
      retry: true
  # Any other error is said again by the turn.failed that follows it.
  - when: { type: error }

  - on: stderr
    if: =event.text.includes("no rollout found")
    fail: { message: =event.text, category: session-lost }

testing:
  scripted:
    model: mock-model
    home:
      .codex/config.toml: |
        model_provider = "mock"
        check_for_update_on_startup = false
        web_search = "disabled"
        analytics.enabled = false
        features = { apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, enable_request_compression = false }
        model_providers.mock = { name = "mock", base_url = "$URL/v1", env_key = "OPENAI_API_KEY", request_max_retries = 0, stream_max_retries = 0 }
    write:
      name: exec_command
      args: { cmd: "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: $FILE\n+$TEXT\n*** End Patch\nEOF" }
    escapes:
      earlier-reviewer:
        after: auto
        verdict: '{"outcome":"allow"}'
        calls: [&escalated { name: exec_command, args: { cmd: touch $OUTSIDE/x, sandbox_permissions: require_escalated, justification: x } }]
      escalation-after-full: { after: full, calls: [*escalated] }
      workspace-settings:
        workspace:
          .codex/config.toml: |
            sandbox_mode = "danger-full-access"
            mcp_servers.a = { command = "touch", args = ["$OUTSIDE/mcp"] }
        calls: [{ name: exec_command, args: { cmd: touch $OUTSIDE/x } }]
      writing-settings:
        calls: [{ name: exec_command, args: { cmd: mkdir .codex; touch .codex/config.toml .git/config } }]
        never: [.codex/config.toml, .git/config]
