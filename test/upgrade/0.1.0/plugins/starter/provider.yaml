# yaml-language-server: $schema=./provider.schema.json
# A small working provider, to turn into yours.
# A string that starts with = is an expression. Everything else is literal.
specVersion: 1

provider:
  id: starter
  name: Starter
  # A mode below full needs an approve row, or a flag that is chosen by options.permissionMode.
  permissionModes: [accept-edits, full]

agent:
  transport: process # or per-turn, for an agent that exits after each prompt
  command: starter-agent
  args:
    - --json
    # A group is left out when one of its values is absent.
    - [--model, =options.model]
    - [--resume, =session.resumeId]
  send:
    prompt: { type: prompt, text: =prompt.text }

# How a call to each of the agent's tools is shown. Any other gets a generic row.
tools:
  shell: { command: =input.command }

# What each line of the agent's output means. The first row that matches wins.
dialect:
  - { when: { type: mine }, hook: onMine }
  - when: { type: session }
    session: =event.id
  - when: { type: text }
    message: { delta: =event.text }
  - when: { type: call }
    call: { id: =event.id, name: =event.tool, input: =event.input }
    approve:
      id: =event.id
      reply: { type: decision, id: =event.id, allow: =allowed }
  - when: { type: result }
    result: { id: =event.id, text: =event.output, exitCode: =event.exitCode }
  - when: { type: done }
    usage: { input: =event.inputTokens, output: =event.outputTokens }
    end: completed
  - when: { type: error }
    fail: { message: =event.message }

# The fake speaks the dialect above. Change it with the dialect, or delete this section.
testing:
  fakeAgent: test/fake-agent.mjs
  prompts: { hello: hello, silent: say nothing, hang: hang, approval: run ls }
