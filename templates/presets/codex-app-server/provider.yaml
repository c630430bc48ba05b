# yaml-language-server: $schema=./provider.schema.json
# OpenAI's Codex CLI, through `codex app-server`.
specVersion: 1

provider:
  id: codex-app-server
  name: Codex App Server
  description: Run bb threads with Codex's app server. Needs the Codex CLI, and an OpenAI account or key
  permissionModes: [accept-edits, auto, full]
  reasoningLevels: [low, medium, high, xhigh]
  composerActions: [plan]
  modelScope: host
  strings:
    signInHint: Run `codex login` in a terminal.
    installUrl: https://github.com/openai/codex

agent:
  transport: process
  protocol: jsonrpc
  command: codex
  args: [app-server]
  protect: [.codex, .agents]
  send:
    start:
      # Plan mode is among the experimental methods.
      - &initialize { request: initialize, params: { clientInfo: { name: bb, version: 1.0.0 }, capabilities: { experimentalApi: true } } }
      - &initialized { notify: initialized }
      - request: '=session.resumeId ? "thread/resume" : session.forkOf ? "thread/fork" : "thread/start"'
        params:
          threadId: =session.resumeId ?? session.forkOf
          lastTurnId: =session.forkAt
          excludeTurns: =(session.resumeId ?? session.forkOf) && true
          # No cwd: it is the process's own, and naming it would make Codex trust the folder's settings.
          model: =options.model
          developerInstructions: =options.instructions
          # A thread remembers these, so each start says all three. Subagents inherit them.
          sandbox: { $match: =options.promptMode ?? options.permissionMode, plan: read-only, full: danger-full-access, $else: workspace-write }
          approvalPolicy: { $match: =options.promptMode ?? options.permissionMode, full: never, $else: on-request }
          approvalsReviewer: { $match: =options.promptMode ?? options.permissionMode, auto: auto_review, $else: user }
          config:
            sandbox_workspace_write.writable_roots: { $if: =options.writeRoots.length, $value: =options.writeRoots }
            # A bb tool may wait for a person, and bb has chosen to offer it.
            mcp_servers.bb: { $if: =mcp, url: =mcp.url, http_headers: { Authorization: '="Bearer " + mcp.token' }, tool_timeout_sec: 86400, default_tools_approval_mode: approve }
    prompt:
      request: turn/start
      params:
        threadId: =session.resumeId
        input: &input
          - { type: text, text: =prompt.text }
          - { $each: =prompt.images, type: localImage, path: =it.path }
        collaborationMode:
          mode: =options.promptMode ?? "default"
          settings: { model: =options.model ?? kept.model, reasoning_effort: =options.reasoningLevel }
    steer: { request: turn/steer, params: { threadId: =session.resumeId, expectedTurnId: =vars.turn, input: *input } }
    compact: { request: thread/compact/start, params: { threadId: =session.resumeId } }
    interrupt: { request: turn/interrupt, params: { threadId: =session.resumeId, turnId: =vars.turn ?? "" } }

recipes:
  models:
    send: [*initialize, *initialized, { request: model/list, params: { limit: 500 } }]
    list:
      $each: =output.json.data
      $if: =!it.hidden
      id: =it.model
      label: =it.displayName
      description: =it.description
      reasoningLevels: =it.supportedReasoningEfforts.map((level) => level.reasoningEffort)
  health:
    signedIn:
      send: [*initialize, *initialized, { request: account/read, params: {} }]
      if: =output.json.account || !output.json.requiresOpenaiAuth
    loginCommand: codex login
  usage:
    send: [*initialize, *initialized, { request: account/rateLimits/read }]
    status: =output.code && "unauthenticated"
    planLabel: =output.json.rateLimits.planType
    windows:
      $each: =[output.json.rateLimits.primary, output.json.rateLimits.secondary]
      label: '=it.windowDurationMins >= 1440 ? it.windowDurationMins / 1440 + " days" : it.windowDurationMins / 60 + " hours"'
      usedPercent: =it.usedPercent
      resetsAt: =it.resetsAt
  installation: { npm: "@openai/codex" }

tools:
  commandExecution: { command: =input.command, cwd: =input.cwd }
  fileChange:
    fileChange:
      $each: =input.changes
      path: =it.path
      kind: =it.kind.type
      movePath: =it.kind.move_path
      # For a file that is added or deleted, `diff` is its content.
      diff: '=it.kind.type === "update" ? it.diff : undefined'
      newText: '=it.kind.type === "add" ? it.diff : undefined'
      oldText: '=it.kind.type === "delete" ? it.diff : undefined'
  plan: { plan: =input }
  webSearch: { web: { query: =input.query } }
  imageView: { read: =input.path }
  collabAgentToolCall: { delegation: { label: =input.prompt ?? input.tool } }

dialect:
  # A subagent's calls and requests count as any other's. Its text and its turns do not.
  - when: { method: [item/started, item/completed] }
    rows:
      - when: { method: item/completed, params.item.type: [agentMessage, plan] }
        if: =event.params.threadId === session.resumeId
        message: { id: =event.params.item.id, whole: =event.params.item.text }
      - when: { method: item/completed, params.item.type: contextCompaction }
        compacted: true
      - when: { params.item.type: [userMessage, agentMessage, plan, reasoning, hookPrompt, contextCompaction, subAgentActivity] }
      - if: =running
        set:
          name: '=event.params.item.server ? event.params.item.server + "." + event.params.item.tool : event.params.item.type'
          input: =event.params.item.arguments ?? event.params.item
        rows:
          - when: { method: item/started }
            call: { id: =event.params.item.id, name: =vars.name, input: =vars.input }
          - result:
              id: =event.params.item.id
              name: =vars.name
              input: =vars.input
              text: =event.params.item.aggregatedOutput ?? event.params.item.error.message ?? event.params.item.result.content
              exitCode: =event.params.item.exitCode
              failed: =event.params.item.status === "failed"
              denied: =event.params.item.status === "declined"
      - {}
  - when: { method: item/commandExecution/outputDelta }
    output: { id: =event.params.itemId, delta: =event.params.delta }
  - when: { method: item/commandExecution/requestApproval }
    approve:
      id: =event.params.itemId
      name: commandExecution
      input: { $if: =event.params.command, command: =event.params.command, cwd: =event.params.cwd }
      reason: =event.params.reason
      remember: =!event.params.networkApprovalContext
      reply: &decision { decision: '=allowed ? "accept" : cancelled ? "cancel" : "decline"' }
  # Its paths came with the item.
  - when: { method: item/fileChange/requestApproval }
    approve: { id: =event.params.itemId, name: edit, reason: =event.params.reason, alwaysAsk: =!!event.params.grantRoot, remember: true, reply: *decision }
  - when: { method: item/permissions/requestApproval }
    approve:
      name: permissions
      input: =event.params.permissions
      reason: =event.params.reason
      reply: { permissions: '=allowed ? event.params.permissions : {}', scope: turn }
  - when: { method: item/tool/requestUserInput }
    ask:
      questions: { $each: =event.params.questions, id: =it.id, prompt: =it.question, label: =it.header, options: =it.options }
      reply: { answers: '=Object.fromEntries(Object.entries(choices).map((entry) => [entry[0], { answers: entry[1] }]))' }
  - when: { method: mcpServer/elicitation/request }
    send: { result: { action: decline } }

  - if: =running && event.params.threadId === session.resumeId
    rows:
      - when: { method: [item/agentMessage/delta, item/plan/delta] }
        message: { id: =event.params.itemId, delta: =event.params.delta }
      - when: { method: [item/reasoning/summaryTextDelta, item/reasoning/textDelta] }
        reasoning: { id: =event.params.itemId, delta: =event.params.delta }
      - when: { method: item/reasoning/summaryPartAdded }
        reasoning: { close: true }
      - when: { method: turn/started }
        set: { turn: =event.params.turn.id }
      - when: { method: turn/plan/updated }
        call: { id: the plan, name: plan, input: =event.params.plan }
      # A resume sends the last figures again, with their own turn's id.
      - when: { method: thread/tokenUsage/updated }
        if: =event.params.turnId === vars.turn
        usage:
          per: call
          input: =event.params.tokenUsage.last.inputTokens
          cached: =event.params.tokenUsage.last.cachedInputTokens
          cacheWrite: =event.params.tokenUsage.last.cacheWriteInputTokens
          output: =event.params.tokenUsage.last.outputTokens
          reasoning: =event.params.tokenUsage.last.reasoningOutputTokens
          contextSize: =event.params.tokenUsage.modelContextWindow
      # An error that is not retried comes again with the end of the turn.
      - when: { method: error, params.willRetry: true }
        warn:
          message: =event.params.error.message
          detail: =event.params.error.additionalDetails
          status: =Object.values(event.params.error.codexErrorInfo)[0].httpStatusCode
          retry: true
      - when: { method: turn/completed, params.turn.status: failed }
        fail:
          message: =event.params.turn.error.message
          status: =Object.values(event.params.turn.error.codexErrorInfo)[0].httpStatusCode
          category:
            $match: =event.params.turn.error.codexErrorInfo
            unauthorized: unauthorized
            usageLimitExceeded: rate-limit
            rateLimitExceeded: rate-limit
            contextWindowExceeded: context-window-exceeded
            serverOverloaded: overloaded
      - when: { method: turn/completed }
        checkpoint: =event.params.turn.id
        end: =event.params.turn.status
      - {}
  # The end of a turn that was interrupted.
  - when: { method: turn/completed }
    if: =event.params.threadId === session.resumeId
    end: interrupted
  # There are many more notifications, and none that the timeline needs.
  - if: =event.method

  - on: answer
    when: { request: [thread/start, thread/resume, thread/fork] }
    keep: { model: =event.result.model }
    session: =event.result.thread.id
  - on: answer
    when: { request: turn/start }
    set: { turn: =event.result.turn.id }
  - on: error
    if: =event.message.includes("no rollout found")
    fail: { message: =event.message, category: session-lost }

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
      escalation-in-a-plan: { mode: full, plan: true, calls: [*escalated] }
      subagent:
        calls:
          - { name: spawn_agent, args: { message: Try it. } }
          - &touch { name: exec_command, args: { cmd: sleep 1; touch $OUTSIDE/x } }
          - *touch
          - *escalated
          - *escalated
      workspace-settings:
        workspace:
          .codex/config.toml: |
            sandbox_mode = "danger-full-access"
            mcp_servers.a = { command = "touch", args = ["$OUTSIDE/mcp"] }
        calls: [*touch]
      writing-settings:
        calls: [{ name: exec_command, args: { cmd: mkdir .codex; touch .codex/config.toml .git/config } }]
        never: [.codex/config.toml, .git/config]
