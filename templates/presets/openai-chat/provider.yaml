# yaml-language-server: $schema=./provider.schema.json
# Any streaming Chat Completions endpoint, from a module.
specVersion: 1

provider:
  id: openai-chat
  name: OpenAI Chat
  description: Talk to a Chat Completions endpoint in bb threads. Needs that service's API key
  permissionModes: [accept-edits, auto, full]
  modesKeptBy: The model has no shell and no files, only the tools that bb offers.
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

# The client in src/chat yields chunks in OpenAI's own shape, and events that have a type.
dialect:
  - when: { type: retry }
    warn: { message: =event.message, status: =event.status, retry: true }
  - when: { type: notice }
    warn: { message: =event.message }
  - when: { type: error, code: content_filter }
    fail: { message: =event.message, category: policy }
  - when: { type: error, status: 429 }
    if: =event.waitMs !== undefined
    rateLimit: { resetsInMs: =event.waitMs, reason: =event.message }
    fail: { message: =event.message, status: =event.status, code: =event.code }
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
