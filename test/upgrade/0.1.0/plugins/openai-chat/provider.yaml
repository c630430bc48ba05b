# yaml-language-server: $schema=./provider.schema.json
# Any streaming Chat Completions endpoint, from a module. See src/agent.ts.
specVersion: 1

provider:
  id: openai-chat
  name: OpenAI Chat
  description: Talk to a Chat Completions endpoint in bb threads
  # The model has no shell and no files, only the tools that bb offers. So it keeps to any mode.
  permissionModes: [accept-edits, auto, full]
  reasoningLevels: [none, low, medium, high]
  models: [{ id: gpt-4.1, label: GPT-4.1, defaultReasoningLevel: none }]
  modelScope: host
  strings:
    signInHint: Give it a key with `bb machine env set OPENAI_API_KEY`.
    installUrl: https://platform.openai.com/api-keys

settings:
  baseUrl: { type: string, label: Base URL, description: By default OpenAI's own., env: OPENAI_BASE_URL }

agent:
  transport: module
  handles: [instructions, images]

recipes:
  models: { hook: listModels }
  fork: { copyKept: true }

# src/agent.ts yields each chunk of the stream as it is, and two events of its own.
dialect:
  - { when: { type: mine }, hook: onMine }
  - when: { type: error }
    fail: { message: =event.message, status: =event.status, code: =event.code }
  - when: { type: done }
    end: completed
  - when: { choices.0.finish_reason: length }
    message: { delta: "=event.choices[0].delta.content" }
    warn: { message: The reply was cut off at the model's limit. }
  - if: =event.choices
    reasoning: { delta: "=event.choices[0].delta.reasoning_content" }
    message: { delta: "=event.choices[0].delta.content" }
    usage:
      per: call
      input: =event.usage.prompt_tokens
      cached: =event.usage.prompt_tokens_details.cached_tokens
      output: =event.usage.completion_tokens
      reasoning: =event.usage.completion_tokens_details.reasoning_tokens

testing:
  fakeService: test/fake-service.mjs
  prompts: { hello: hello, silent: say nothing, hang: hang }
