# Version 1 of the Agent Client Protocol. `transport: acp` lays a spec over this one.
specVersion: 1

provider:
  family: acp
  permissionModes: [accept-edits, full]
  modelScope: host

agent:
  # The protocol does not say where an agent loads its settings from.
  protect: [".*"]
  send:
    start:
      # With no fs or terminal on offer, the agent does its own reading and running.
      - &initialize
        request: initialize
        params: { protocolVersion: 1, clientCapabilities: {}, clientInfo: { name: bb, version: 1.0.0 } }
      - request: '=!session.resumeId ? "session/new" : kept.can.resume ? "session/resume" : "session/load"'
        params:
          sessionId: =session.resumeId
          cwd: =session.cwd
          additionalDirectories: { $if: =kept.can.addFolders && options.writeRoots.length, $value: =options.writeRoots }
          mcpServers:
            - $if: =mcp && kept.can.mcp
              type: http
              name: bb
              url: =mcp.url
              headers: [{ name: Authorization, value: '="Bearer " + mcp.token' }]
    prompt:
      # The agent is kept in its asking mode, and the bridge decides what the user is asked.
      - &setMode
        $if: =(options.promptMode ?? kept.askingMode) && (options.promptMode ?? kept.askingMode) !== kept.mode
        request: '=kept.modeOption ? "session/set_config_option" : "session/set_mode"'
        params:
          sessionId: =session.resumeId
          configId: =kept.modeOption
          value: '=kept.modeOption ? options.promptMode ?? kept.askingMode : undefined'
          modeId: '=kept.modeOption ? undefined : options.promptMode ?? kept.askingMode'
      - $if: =kept.model && (options.model ?? kept.usualModel) !== kept.model
        request: '=kept.modelOption ? "session/set_config_option" : "session/set_model"'
        params:
          sessionId: =session.resumeId
          configId: =kept.modelOption
          value: '=kept.modelOption ? options.model ?? kept.usualModel : undefined'
          modelId: '=kept.modelOption ? undefined : options.model ?? kept.usualModel'
      - $if: =options.reasoningLevel !== "none" && kept.levels.includes(options.reasoningLevel)
        request: session/set_config_option
        params: { sessionId: =session.resumeId, configId: =kept.levelOption, value: =options.reasoningLevel }
      # There is no steer: a second prompt would end the first.
      - request: session/prompt
        params:
          sessionId: =session.resumeId
          prompt:
            - { type: text, text: =prompt.text }
            - $each: =prompt.images
              $match: =!!kept.can.image
              true: { type: image, mimeType: =it.mimeType, data: =it.base64 }
              false: { type: text, text: '="Attached image: " + it.path' }
    interrupt: { notify: session/cancel, params: { sessionId: =session.resumeId } }

recipes:
  models:
    send: &newSession [*initialize, { request: session/new, params: { cwd: =cwd, mcpServers: [] } }]
    list:
      $each: '=output.json.configOptions.find((option) => option.category === "model").options.flatMap((entry) => entry.options ?? entry) ?? output.json.models.availableModels'
      id: =it.value ?? it.modelId
      label: =it.name
      description: =it.description
  health:
    # The protocol has no flag for the version.
    versionArgs: []
    signedIn: { send: *newSession, if: =output.code !== -32000 }

# By the call's kind. `input` has its title, rawInput, rawOutput, locations and diffs.
tools:
  execute:
    command: '=input.rawInput.command ?? input.rawInput.cmd ?? input.title'
    exitCode: =input.rawOutput.exitCode ?? input.rawOutput.exit_code ?? input.rawOutput.metadata.exit
  read: { read: '=input.locations[0].path ?? input.rawInput.file_path ?? input.rawInput.filePath ?? input.rawInput.path' }
  search:
    search: { query: =input.rawInput.pattern ?? input.rawInput.query ?? input.title, path: =input.rawInput.path }
  edit:
    # Every file that it names, so that none is written unseen.
    fileChange:
      - { $each: =input.diffs, path: =it.path, kind: '=it.oldText ? "update" : "add"', oldText: =it.oldText, newText: =it.newText }
      - { $each: =input.locations, $if: '=!input.diffs.some((diff) => diff.path === it.path)', path: =it.path }
  delete: { presentation: { label: { pending: Deleting, completed: Deleted }, title: =input.title } }
  move: { presentation: { label: { pending: Moving, completed: Moved }, title: =input.title } }
  fetch: { web: { url: =input.rawInput.url, query: =input.rawInput.query } }
  plan: { plan: { $each: =input, step: =it.content, status: =it.status } }

dialect:
  # `session/load` replays the history first, and updates also come between turns.
  - when: { method: session/update }
    if: =running && event.params.sessionId === session.resumeId
    rows:
      - when: { params.update.sessionUpdate: agent_message_chunk }
        message:
          id: =event.params.update.messageId ?? undefined
          delta: =event.params.update.content.text ?? event.params.update.content.resource.text ?? event.params.update.content.uri
        rows:
          - if: =event.params.update._meta.usage
            usage:
              per: call
              input: =event.params.update._meta.usage.inputTokens
              cached: =event.params.update._meta.usage.cachedReadTokens
              output: =event.params.update._meta.usage.outputTokens
              reasoning: =event.params.update._meta.usage.thoughtTokens
      - when: { params.update.sessionUpdate: agent_thought_chunk }
        reasoning: { id: =event.params.update.messageId ?? undefined, delta: =event.params.update.content.text }
      - when: { params.update.sessionUpdate: [tool_call, tool_call_update] }
        each: =event.params.update
        rows:
          - when: { status: [completed, failed] }
            result:
              <<: &call
                id: =it.toolCallId
                # With an empty rawInput, its arguments are still being written.
                patch: '=it.sessionUpdate === "tool_call_update" ? "update" : it.status === "pending" && JSON.stringify(it.rawInput) === "{}" ? "early" : "start"'
                name: '=/^(execute|read|search|edit|delete|move|fetch)$/.test(it.kind) ? it.kind : it.kind || it.sessionUpdate === "tool_call" ? it.name ?? it._meta.toolName ?? it.title : undefined'
                input:
                  title: =it.title
                  rawInput: =it.rawInput
                  rawOutput: =it.rawOutput
                  locations: =it.locations
                  diffs: '=it.content.some((block) => block.type === "diff") ? it.content.filter((block) => block.type === "diff") : undefined'
              text: '=it.content.map((block) => block.content.text).filter(Boolean).join("\n") || (it.rawOutput.output ?? it.rawOutput.stdout ?? (typeof it.rawOutput === "string" ? it.rawOutput : undefined))'
              failed: =it.status === "failed"
          - call: *call
            rows:
              - when: { sessionUpdate: tool_call_update }
                output: { id: =it.toolCallId, snapshot: '=it.content.map((block) => block.content.text).filter(Boolean).join("\n")' }
      - when: { params.update.sessionUpdate: plan }
        call: { id: the plan, name: plan, input: =event.params.update.entries }
      - when: { params.update.sessionUpdate: usage_update }
        usage:
          per: session
          contextUsed: =event.params.update.used
          contextSize: =event.params.update.size
          cost: =event.params.update.cost.amount
          currency: =event.params.update.cost.currency
      - when: { params.update.sessionUpdate: session_info_update }
        title: =event.params.update.title
      # The agent has left the mode that it was put in.
      - when: { params.update.sessionUpdate: current_mode_update }
        keep: { mode: =event.params.update.currentModeId }
        send: *setMode
      - {}

  - when: { method: session/request_permission }
    if: =!running
    send: { result: { outcome: { outcome: cancelled } } }
  - when: { method: session/request_permission }
    each: =event.params.toolCall ?? {}
    approve:
      <<: *call
      remember: true
      # Never allow_always, which can outlive the thread and its mode.
      reply:
        outcome:
          $match: '=!cancelled && event.params.options.some((option) => option.kind === (allowed ? "allow_once" : "reject_once"))'
          true: { outcome: selected, optionId: '=event.params.options.find((option) => option.kind === (allowed ? "allow_once" : "reject_once")).optionId' }
          $else: { outcome: cancelled }
  # Any other request is answered with "method not found".
  - if: =event.method

  - on: answer
    when: { request: initialize }
    keep:
      can:
        load: =event.result.agentCapabilities.loadSession
        resume: =!!event.result.agentCapabilities.sessionCapabilities.resume
        addFolders: =!!event.result.agentCapabilities.sessionCapabilities.additionalDirectories
        image: =event.result.agentCapabilities.promptCapabilities.image
        mcp: =event.result.agentCapabilities.mcpCapabilities.http
    rows:
      - if: =event.result.protocolVersion !== 1
        fail: { message: '="The agent speaks version " + (event.result.protocolVersion ?? "?") + " of the Agent Client Protocol, and this plugin only version 1."' }
      - if: =session.resumeId && !kept.can.load && !kept.can.resume
        fail: { message: The agent cannot load a session., category: session-lost }
  - on: answer
    when: { request: [session/new, session/load, session/resume] }
    set:
      mode: '=event.result.modes ? undefined : event.result.configOptions.find((option) => option.category === "mode")'
      modes: '=event.result.modes.availableModes ?? vars.mode.options.flatMap((entry) => entry.options ?? entry)'
      asking: '=vars.modes.find((mode) => (mode.id ?? mode.value) === "default") ?? vars.modes.find((mode) => /permission|approv/i.test(mode.description) && !/auto|bypass|without|skip|never|\ball\b/i.test(mode.description))'
      model: '=event.result.configOptions.find((option) => option.category === "model")'
      level: '=event.result.configOptions.find((option) => option.category === "thought_level")'
    keep:
      mode: =event.result.modes.currentModeId ?? vars.mode.currentValue
      modeOption: =vars.mode.id
      askingMode: '=options.provider.askingMode ?? vars.asking.id ?? vars.asking.value ?? (vars.modes ? kept.askingMode ?? kept.mode : undefined)'
      model: =vars.model.currentValue ?? event.result.models.currentModelId
      modelOption: =vars.model.id
      usualModel: =kept.usualModel ?? kept.model
      levelOption: =vars.level.id
      levels: =vars.level.options.flatMap((entry) => entry.options ?? entry).map((entry) => entry.value)
    session: =event.result.sessionId
    rows:
      - if: =!session.resumeId
        fail: { message: The agent gave its new session no id. }
  - on: answer
    if: =event.params.modeId || (kept.modeOption && event.params.configId === kept.modeOption)
    keep: { mode: =event.params.modeId ?? event.params.value }
  - on: answer
    if: =event.params.modelId || (kept.modelOption && event.params.configId === kept.modelOption)
    keep: { model: =event.params.modelId ?? event.params.value }
  - on: answer
    when: { request: session/prompt }
    # An agent can change its mode without a word, so the next prompt sets it again.
    keep: { mode: null }
    # Agents count the cache and reasoning in different ways, and the total shows which.
    usage:
      input: '=Math.max(event.result.usage.inputTokens, (event.result.usage.totalTokens ?? 0) - event.result.usage.outputTokens - (event.result.usage.thoughtTokens ?? 0))'
      cached: =event.result.usage.cachedReadTokens
      cacheWrite: =event.result.usage.cachedWriteTokens
      output: =event.result.usage.outputTokens + event.result.usage.thoughtTokens
      reasoning: =event.result.usage.thoughtTokens
    rows:
      - when: { result.stopReason: cancelled }
        end: interrupted
      - when: { result.stopReason: max_tokens }
        fail: { message: The reply was cut off at the model's limit., category: max-output-tokens }
      - when: { result.stopReason: max_turn_requests }
        fail: { message: The agent has reached its limit of model requests for one turn., category: max-turns }
      - when: { result.stopReason: refusal }
        fail: { message: The model refused to go on., category: policy }
      - end: completed

  - on: error
    when: { code: -32000 }
    if: =event.request !== "session/prompt" || /auth|log.?in|sign.?in|key/i.test(event.message)
    fail: { message: =event.message, category: unauthorized }
  - on: error
    when: { request: [session/load, session/resume] }
    fail: { message: =event.message, category: session-lost }
  # An agent with no plan mode is held to a plan by its requests, as none is approved unasked.
  - on: error
    if: =(event.params.modeId ?? event.params.value) === "plan"
  # It may not take the request at all, or it may be in that mode already.
  - on: error
    when: { request: session/set_mode, code: -32601 }
    if: =!kept.mode
