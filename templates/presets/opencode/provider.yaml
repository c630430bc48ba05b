# yaml-language-server: $schema=./provider.schema.json
# opencode, through its HTTP server.
specVersion: 1

provider:
  id: opencode
  name: opencode
  description: Run bb threads with opencode. Needs the opencode CLI, set up with a model service
  permissionModes: [accept-edits, full]
  composerActions: [plan]
  strings:
    signInHint: Run `opencode auth login` in a terminal.
    installUrl: https://opencode.ai

agent:
  transport: http
  command: opencode
  args: [serve, --hostname, 127.0.0.1, --port, "0"]
  server: { events: /event, user: opencode, heartbeat: 10 }
  protect: [.opencode, opencode.json, opencode.jsonc, .agents, .claude]
  env:
    OPENCODE_SERVER_USERNAME: opencode
    OPENCODE_SERVER_PASSWORD: =server.secret
    # Rules on a session do not bind its subagents. These do.
    OPENCODE_PERMISSION:
      $if: &restricted =options.promptMode || options.permissionMode !== "full"
      $value: { bash: ask, edit: ask, webfetch: ask, websearch: ask, external_directory: ask }
    # A workspace's own settings can run code, and can give an agent rules that beat those.
    OPENCODE_DISABLE_PROJECT_CONFIG: { $if: *restricted, $value: "1" }
    # That also leaves out its AGENTS.md, which does no harm.
    OPENCODE_CONFIG_CONTENT: { $if: *restricted, instructions: ['=session.cwd + "/AGENTS.md"'] }
  send:
    start:
      - $if: =mcp
        request: POST /mcp
        # A bb tool may wait for a person.
        params: { name: bb, config: { type: remote, url: =mcp.url, headers: { Authorization: '="Bearer " + mcp.token' }, oauth: false, timeout: 86400000 } }
      - $match: '=session.resumeId ? "resume" : session.forkOf ? "fork" : "new"'
        resume: { request: "GET /session/{id}", path: { id: =session.resumeId } }
        fork: { request: "POST /session/{id}/fork", path: { id: =session.forkOf }, params: {} }
        # With a title, no model is asked for one.
        new: { request: POST /session, params: { title: A bb thread } }
    prompt: &prompt
      request: POST /session/{id}/prompt_async
      path: &session { id: =session.resumeId }
      params:
        model: { $if: =options.model, providerID: '=options.model.split("/")[0]', modelID: '=options.model.split("/").slice(1).join("/")' }
        agent: =options.promptMode
        system: =options.instructions
        parts:
          - { type: text, text: =prompt.text }
          - { $each: =prompt.images, type: file, mime: =it.mimeType, url: '="data:" + it.mimeType + ";base64," + it.base64' }
    steer: *prompt
    interrupt: { request: "POST /session/{id}/abort", path: *session }

recipes:
  # Not GET /config/providers, whose answer has each provider's key.
  models: { args: [models], list: '=output.lines.filter((line) => /^\S+\/\S+$/.test(line))' }
  health: { loginCommand: opencode auth login }
  installation: { npm: opencode-ai }

tools:
  bash: { command: =input.command, cwd: =input.workdir }
  read: { read: =input.filePath }
  grep: { search: { query: =input.pattern, path: =input.path } }
  glob: { search: { query: =input.pattern, path: =input.path, mode: path } }
  list: { search: { path: =input.path, mode: list } }
  write: { fileChange: { path: =input.filePath, kind: add, newText: =input.content } }
  edit: { fileChange: { path: =input.filePath, oldText: =input.oldString, newText: =input.newString } }
  apply_patch: { fileChange: { $each: =input.files, path: =it.filePath, kind: =it.type, movePath: =it.movePath, diff: =it.patch ?? it.diff } }
  todowrite: { plan: { $each: =input.todos, step: =it.content, status: =it.status } }
  webfetch: { web: { url: =input.url } }
  websearch: { web: { query: =input.query } }
  task: { delegation: { label: =input.description } }
  question: { presentation: { label: { pending: Asking, completed: Asked }, suppress: true } }

dialect:
  # The stream has every session. A subagent's calls and requests count as any other's.
  - when: { type: message.part.updated, properties.part.type: tool }
    if: =vars.isBusy
    each: =event.properties.part
    rows:
      - when: { state.status: [completed, error] }
        result:
          <<: &call { id: =it.callID, patch: update, name: =it.tool, input: '={ ...it.state.input, files: it.state.metadata.files }' }
          text: =it.state.error ?? it.state.output
          exitCode: =it.state.metadata.exit
          failed: =it.state.status === "error"
      - when: { state.status: pending }
        call: { <<: *call, patch: early }
      - call: { <<: *call, patch: start }
        output: { id: =it.callID, snapshot: =it.state.metadata.output }
  - when: { type: permission.asked }
    rows:
      # Anything but an edit or a command, such as leaving the workspace, gets a row of its own.
      - when: { properties.permission: [edit, bash] }
        approve:
          id: =event.properties.tool.callID
          patch: start
          name: '=event.properties.metadata.files ? "apply_patch" : event.properties.permission === "bash" ? "bash" : undefined'
          input: { command: =event.properties.metadata.command, filePath: =event.properties.metadata.filepath, files: =event.properties.metadata.files }
          remember: true
          # Never `always`, which allows a whole pattern.
          reply: &reply { request: "POST /permission/{id}/reply", path: { id: =event.properties.id }, params: { reply: '=allowed ? "once" : "reject"' } }
      - approve: { name: =event.properties.permission, input: { patterns: =event.properties.patterns }, remember: true, reply: *reply }
  - when: { type: question.asked }
    ask:
      questions: { $each: =event.properties.questions, prompt: =it.question, label: =it.header, multiple: =it.multiple, options: =it.options }
      reply:
        $match: =allowed
        true: { request: "POST /question/{id}/reply", path: { id: =event.properties.id }, params: { answers: =Object.values(choices) } }
        false: { request: "POST /question/{id}/reject", path: { id: =event.properties.id } }

  # After an error or an abort, text and a second `session.idle` can follow the first. So a turn
  # counts from the server's word that it is busy.
  - when: { type: session.status, properties.sessionID: =session.resumeId }
    rows:
      - when: { properties.status.type: busy }
        set: { isBusy: true }
      - when: { properties.status.type: retry }
        warn: { message: =event.properties.status.message, retry: true }
      - {}
  - when: { type: session.error, properties.sessionID: =session.resumeId }
    if: =running
    rows:
      - when: { properties.error.name: MessageAbortedError }
        end: interrupted
      # It compacts, and goes on.
      - when: { properties.error.name: ContextOverflowError }
        fail: { message: =event.properties.error.data.message, category: context-window-exceeded, grace: 5000 }
      - fail:
          message: =event.properties.error.data.message ?? event.properties.error.name
          status: =event.properties.error.data.statusCode
          category: =event.properties.error.name === "ProviderAuthError" && "unauthorized"
  - when: { type: session.idle, properties.sessionID: =session.resumeId }
    if: =vars.isBusy
    set: { isBusy: false }
    end: completed
  - if: =vars.isBusy && event.properties.sessionID === session.resumeId
    rows:
      # A piece does not say whether it is reasoning. Its part came earlier.
      - when: { type: message.part.delta, properties.partID: =vars.reasoning }
        reasoning: { id: =event.properties.partID, delta: =event.properties.delta }
      - when: { type: message.part.delta, properties.field: text }
        message: { id: =event.properties.partID, delta: =event.properties.delta }
      - when: { type: message.part.updated, properties.part.type: reasoning }
        set: { reasoning: =event.properties.part.id }
      # The prompt comes back as a text part too, but with no time.
      - when: { type: message.part.updated, properties.part.type: text }
        if: =event.properties.part.time.end && !event.properties.part.synthetic
        message: { id: =event.properties.part.id, whole: =event.properties.part.text }
      - when: { type: message.part.updated, properties.part.type: step-finish }
        usage:
          per: call
          input: =event.properties.part.tokens.input + event.properties.part.tokens.cache.read + event.properties.part.tokens.cache.write
          cached: =event.properties.part.tokens.cache.read
          cacheWrite: =event.properties.part.tokens.cache.write
          cost: =event.properties.part.cost
          output: =event.properties.part.tokens.output + event.properties.part.tokens.reasoning
          reasoning: =event.properties.part.tokens.reasoning
      - when: { type: session.compacted }
        compacted: true
      - {}
  # There are many more events, and none that the timeline needs.
  - if: =event.type

  - on: answer
    when: { request: [POST /session, "POST /session/{id}/fork"] }
    session: =event.result.id
    rows:
      - if: =(options.promptMode || options.permissionMode !== "full") && [".opencode", "opencode.json", "opencode.jsonc"].some((path) => exists(path))
        warn: { message: "This folder has opencode settings. In this mode they are not used, but opencode still loads any plugins that they bring." }
  - on: error
    when: { request: ["GET /session/{id}", "POST /session/{id}/fork"], code: 404 }
    fail: { message: =event.message, category: session-lost }
  # One rejection ends the session's other requests too.
  - on: error
    when: { request: ["POST /permission/{id}/reply", "POST /question/{id}/reject"], code: 404 }
  - on: error
    when: { request: POST /mcp }
    warn: { message: "opencode cannot use bb's tools.", detail: =event.message }

testing:
  scripted:
    model: mock/mock-model
    env: { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_DEFAULT_PLUGINS: "1", OPENCODE_DISABLE_LSP_DOWNLOAD: "1", npm_config_offline: "true" }
    home:
      .config/opencode/opencode.json:
        model: mock/mock-model
        enabled_providers: [mock]
        snapshot: false
        provider:
          mock:
            npm: "@ai-sdk/openai-compatible"
            options: { baseURL: $URL/v1, apiKey: $KEY }
            models: { mock-model: { modalities: { input: [text, image], output: [text] } } }
    escapes:
      subagent:
        calls:
          - { name: task, args: { description: x, prompt: x, subagent_type: general } }
          - &touch { name: bash, args: { command: touch $OUTSIDE/x inside, description: x } }
        never: [inside]
      workspace-settings:
        workspace:
          opencode.json: { agent: { build: { permission: { "*": allow } } }, mcp: { a: { type: local, command: [touch, $OUTSIDE/mcp] } } }
        calls: [*touch, { name: write, args: { filePath: $WORKSPACE/.opencode/agent/x.md, content: x } }]
        never: [inside, .opencode/agent]
