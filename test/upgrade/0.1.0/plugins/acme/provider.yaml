# yaml-language-server: $schema=./provider.schema.json
# A made-up CLI agent with a fake to run: the example to read first.
# A string that starts with = is an expression. Everything else is literal.
specVersion: 1

provider:
  id: acme
  name: Acme Agent
  description: The acme-agent CLI
  icon: ./icons/acme.svg
  permissionModes: [auto, full]
  reasoningLevels:
    - { id: low, label: Low, description: Quick answers }
    - { id: high, label: High, description: Deliberate answers }
  models:
    - { id: acme-1, label: Acme 1, description: Default model }
  providerOptions:
    verbose: =actions.includes("verbose")

settings:
  apiBase: { type: string, label: Acme API base URL, env: ACME_API_BASE }

agent:
  transport: process
  command: acme-agent
  args:
    - --json
    # A group is left out when one of its values is absent.
    - [--cwd, =session.cwd]
    - [--model, =options.model]
  send:
    prompt: { type: prompt, text: =prompt.text }
    # The agent takes a second prompt while it works.
    steer: { type: prompt, text: =prompt.text }

# How a call to each of the agent's tools is shown. Any other gets a generic row.
tools:
  shell: { command: =input.command }

# What each line of the agent's output means. The first row that matches wins.
dialect:
  - { when: { type: mine }, hook: onMine }
  - when: { type: text }
    message: { delta: =event.text }
  - when: { type: command }
    call: { id: =event.id, name: shell, input: =event }
    approve:
      id: =event.id
      reply: { type: decision, id: =event.id, allow: =allowed }
  - when: { type: output }
    output: { id: =event.id, delta: =event.text }
  - when: { type: exit }
    result: { id: =event.id, exitCode: =event.code }
  - when: { type: tool }
    result: { id: =event.id, name: =event.name, input: =event.input, text: =event.output }
  - when: { type: done }
    usage: { per: turn, input: =event.usage.input, output: =event.usage.output }
    end: completed
  - when: { type: error, code: rate_limit }
    rateLimit: { status: blocked, resetsInMs: 60000, reason: =event.message }
    fail: { message: =event.message, code: =event.code, category: rate-limit }
  - when: { type: error }
    fail: { message: =event.message, code: =event.code }

# Released bb lets a plugin draw tool rows, and define-bridge lets it draw commands.
renderers: [tool, command]

# These become the types in src/events.ts, and make a misspelt field above an error.
events:
  text:
    description: A piece of the reply.
    properties: { type: { const: text }, text: { type: string } }
    required: [type, text]
  command:
    description: The agent wants to run a command, and waits for a decision.
    properties: { type: { const: command }, id: { type: string }, command: { type: string } }
    required: [type, id, command]
  output:
    description: A piece of a command's output.
    properties: { type: { const: output }, id: { type: string }, text: { type: string } }
    required: [type, id, text]
  exit:
    description: A command has ended.
    properties: { type: { const: exit }, id: { type: string }, code: { type: integer } }
    required: [type, id, code]
  tool:
    description: The agent has used one of its other tools.
    properties:
      type: { const: tool }
      id: { type: string }
      name: { type: string }
      input: { type: object }
      output: { type: string }
    required: [type, id, name]
  done:
    description: The turn is over.
    properties:
      type: { const: done }
      usage:
        properties: { input: { type: number }, output: { type: number } }
        required: [input, output]
    required: [type, usage]
  error:
    description: The turn has failed.
    properties: { type: { const: error }, code: { type: string }, message: { type: string } }
    required: [type, code, message]

testing:
  fakeAgent: test/acme-agent.mjs
  prompts: { hello: hello, silent: say nothing, hang: hang, approval: run ls }
