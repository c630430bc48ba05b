# yaml-language-server: $schema=./provider.schema.json
# An offline agent in a module, which uses every surface that a provider has.
specVersion: 1

provider:
  id: echo
  name: Echo
  description: An offline agent that repeats what it hears
  icon: Zap
  # Echo runs nothing, so it keeps to any mode.
  permissionModes: [accept-edits, auto, full]
  reasoningLevels:
    - { id: low, label: Whisper }
    - { id: medium, label: Speak }
    - { id: high, label: Shout }
  serviceTiers: [default, fast]
  composerActions: [plan]
  models: [{ id: echo-1, label: Echo 1, description: Says it back }]
  strings:
    signInHint: Echo needs no account.
    installUrl: https://github.com/get-bb/bb
    brandPrefix: "Echo "
    planModeCopy: Echo says the plan back, and does none of it.
    iconTint: { light: "#b45309", dark: "#fcd34d" }
  envPassthrough: [BB_ECHO_PROVIDER_GREETING]
  skillRoots: { project: [.echo/skills] }
  providerOptions:
    model: =model
    promptMode: =promptMode ?? null

settings:
  shout: { type: boolean, label: Shout, description: Answer in capitals., default: false }

icons:
  receipt: icons/receipt.svg

# The agent is the generator in src/agent.ts.
agent:
  transport: module
  # Echo has no use for bb's instructions, and must not repeat them.
  handles: [instructions]

recipes:
  health: { hook: health }

tools:
  shell: { command: =input.command }
  read: { read: =input.path }
  search: { search: { query: =input.query, path: =input.path } }
  delegate: { delegation: { label: =input.task, childTurn: true } }
  plan: { plan: =input.steps }
  echo_noop:
    presentation: { label: { pending: Taking a breath, completed: Took a breath }, suppress: true }

dialect:
  - { when: { type: mine }, hook: onMine }
  - when: { type: call }
    call: { id: =event.id, name: =event.name, input: =event.input }
  - when: { type: output }
    output: { id: =event.id, delta: =event.text }
  - when: { type: result }
    result: { id: =event.id, text: =event.text, exitCode: =event.exitCode }
  - when: { type: text }
    parent: =event.parent
    message: { delta: =event.text }
  - when: { type: receipt }
    keep: { turns: =kept.turns + 1 }
    item: { kind: receipt, payload: =event.receipt }
    state:
      kind: mood
      payload: { mood: '=kept.turns > 3 ? "bored" : "cheerful"', turnsEchoed: =kept.turns }
  - when: { type: done }
    keep: { tokens: =kept.tokens + event.input + event.output }
    usage: { input: =event.input, output: =event.output, contextUsed: =kept.tokens, contextSize: 8192 }
    end: completed

extensions:
  receipt:
    item:
      type: object
      properties:
        prompt: { type: string }
        itemCount: { type: integer, minimum: 0 }
        shouted: { type: boolean }
      required: [prompt, itemCount, shouted]
    presentation:
      label: { pending: Printing a receipt, completed: Printed a receipt }
      icon: receipt
      title: =payload.prompt
      detail: '=payload.itemCount + (payload.shouted ? " rows, in capitals." : " rows.")'
      tint: { light: "#047857", dark: "#6ee7b7" }
  mood:
    state:
      type: object
      properties:
        mood: { enum: [cheerful, bored] }
        turnsEchoed: { type: integer, minimum: 0 }
      required: [mood, turnsEchoed]

renderers: [receipt]

bbTools:
  echo_stamp:
    description: Puts Echo's stamp on some text.
    parameters: { type: object, properties: { text: { type: string } }, required: [text] }
    presentation: { label: { pending: Stamping, completed: Stamped }, icon: Check }
    result: '="stamped: " + input.text'

hostRpc:
  hostGreeting:
    input: { type: object, additionalProperties: false }
    output:
      type: object
      properties: { platform: { type: string }, dataDir: { type: string } }
      required: [platform, dataDir]

testing:
  prompts: { hello: hello, silent: /noop, hang: /wait }
