// What a dialect can say about the agent, as the spec's schema declares it. Most fields are
// `unknown` because they come straight from its output: the engine checks each one.

export interface Decision {
  allowed: boolean;
  /** Nobody has denied it: the turn is over. */
  cancelled?: boolean;
  /** By question id: the chosen values and any free text, joined by commas. */
  answers: Record<string, string>;
  /** The same, as lists. */
  choices: Record<string, string[]>;
}

export type Reply = (decision: Decision) => unknown;

export interface TextFields {
  /** Text under a new id starts a new message. */
  id?: unknown;
  /** The next piece. */
  delta?: unknown;
  /** All of the text so far. */
  snapshot?: unknown;
  /** The final text. It replaces what was streamed and closes the message. */
  whole?: unknown;
  /** True closes the message. */
  close?: unknown;
}

export interface CallFields {
  /** The agent's id for the call. Without ids, results go to the oldest open call. */
  id?: unknown;
  /** The tool's name: a key of `tools`, or any other for a generic row. */
  name?: unknown;
  /** Its arguments, which `tools` reads as `input`. */
  input?: unknown;
  /** With requests: the fields of `input` are laid over the call's, in any order, and an ended call stays ended. `early` shows no row yet, and `update` opens none for an id that an earlier turn has used. */
  patch?: unknown;
}

export interface OutputFields {
  /** The agent's id for the call. Without ids, results go to the oldest open call. */
  id?: unknown;
  /** The next piece. */
  delta?: unknown;
  /** All of the output so far. */
  snapshot?: unknown;
}

export interface ApproveFields {
  /** The call that needs permission. Without it, the request gets a row of its own. */
  id?: unknown;
  /** The tool's name: a key of `tools`, or any other for a generic row. */
  name?: unknown;
  /** Its arguments, which `tools` reads as `input`. */
  input?: unknown;
  /** With requests: the fields of `input` are laid over the call's, in any order, and an ended call stays ended. `early` shows no row yet, and `update` opens none for an id that an earlier turn has used. */
  patch?: unknown;
  /** Why the agent asks. */
  reason?: unknown;
  /** True if it is meant for the user, so that the bridge never allows it unasked. */
  alwaysAsk?: unknown;
  /** True offers to allow it for this session. The bridge then allows that very command or call, or an edit to those files, while the mode stays the same. */
  remember?: unknown;
  /** The message to send back, or the result of a JSON-RPC request. It can read `allowed`, and `cancelled` for a turn that is over. */
  reply: Reply;
}

export interface AskFields {
  /** A list of `{ id, prompt, label, multiple, options: [{ label, value, description }] }`. */
  questions?: unknown;
  /** The message to send back. It can read `allowed`, `answers` and `choices`. */
  reply: Reply;
}

export interface ResultFields {
  /** The agent's id for the call. Without ids, results go to the oldest open call. */
  id?: unknown;
  /** With a name, this also stands for a call that was never announced. */
  name?: unknown;
  /** Its arguments, which `tools` reads as `input`. */
  input?: unknown;
  /** With requests: the fields of `input` are laid over the call's, in any order, and an ended call stays ended. `early` shows no row yet, and `update` opens none for an id that an earlier turn has used. */
  patch?: unknown;
  /** What it returned. By default, what it printed. */
  text?: unknown;
  /** True if it failed. */
  failed?: unknown;
  /** True if it was not allowed to run. */
  denied?: unknown;
  /** A command's exit code. Any but 0 is a failure. */
  exitCode?: unknown;
  /** Anything else, for `tools` to read as `result.data`. */
  data?: unknown;
}

export interface ExtensionFields {
  /** A key of `extensions`. */
  kind: string;
  /** The data, at most 64 KiB. */
  payload?: unknown;
}

export interface UsageFields {
  /** What the numbers cover. By default, the turn. */
  per?: "call" | "turn" | "session";
  /** Input tokens, cached ones included. */
  input?: unknown;
  /** How many of those were read from the cache. */
  cached?: unknown;
  /** How many of those were written to the cache. */
  cacheWrite?: unknown;
  /** Output tokens, reasoning included. */
  output?: unknown;
  /** How many of those were reasoning. */
  reasoning?: unknown;
  /** What it cost, as a number. */
  cost?: unknown;
  /** The cost's currency. By default, USD. */
  currency?: unknown;
  /** Tokens in the context now. With `per: call`, input plus output by default. */
  contextUsed?: unknown;
  /** The size of the context window. */
  contextSize?: unknown;
}

export interface RateLimitFields {
  /** By default, blocked. */
  status?: unknown;
  /** Milliseconds until it resets. */
  resetsInMs?: unknown;
  /** When it resets: an ISO date, or seconds or milliseconds since 1970. */
  resetsAt?: unknown;
  /** Which limit it is. */
  reason?: unknown;
}

export interface WarnFields {
  /** What the user reads. */
  message?: unknown;
  /** More text, shown under it. */
  detail?: unknown;
  /** The kind of error. */
  category?: unknown;
  /** An HTTP status, from which the category follows. */
  status?: unknown;
  /** The agent's own error code. */
  code?: unknown;
  /** True if the agent is trying again. */
  retry?: unknown;
}

export interface FailFields {
  /** What the user reads. */
  message?: unknown;
  /** More text, shown under it. */
  detail?: unknown;
  /** The kind of error. */
  category?: unknown;
  /** An HTTP status, from which the category follows. */
  status?: unknown;
  /** The agent's own error code. */
  code?: unknown;
  /** Milliseconds in which a retry or new content takes the failure back. */
  grace?: unknown;
  /** True ends the agent at once, as when it cannot keep to the mode. */
  fatal?: unknown;
}

export interface Verbs {
  /** The same verbs for work done inside the delegation call with this id. */
  under(parentId: unknown): Verbs;
  /** Remembers values in `vars` until the turn ends. */
  set(values: object): void;
  /** Remembers values in `kept`, which is saved with the session. */
  keep(values: object): void;
  /** The agent's own session id, which becomes `session.resumeId`. */
  session(value: unknown): void;
  /** True ends the handshake. If any row says this, prompts wait for it. */
  ready(value: unknown): void;
  /** A message to send to the agent now. `{ result }` or `{ error }` answers its request. */
  send(value: unknown): void;
  /** A name for the thread. */
  title(value: unknown): void;
  /** An id at which a later fork can start. */
  checkpoint(value: unknown): void;
  /** The agent's reasoning. */
  reasoning(fields: TextFields): void;
  /** The agent's reply. */
  message(fields: TextFields): void;
  /** A tool call starts. Said again for the same id, it updates the call. */
  call(fields: CallFields): void;
  /** A running call prints something. */
  output(fields: OutputFields): void;
  /** The agent waits for permission. */
  approve(fields: ApproveFields): void;
  /** The agent waits for answers. */
  ask(fields: AskFields): void;
  /** A call ends. */
  result(fields: ResultFields): void;
  /** Adds a row of one of the plugin's own kinds. */
  item(fields: ExtensionFields): void;
  /** Replaces one of the plugin's own thread states. */
  state(fields: ExtensionFields): void;
  /** Calls a function in src/hooks.ts, which has these same verbs. */
  hook(name: string, run: () => unknown): void;
  /** True marks that the agent has compacted its context. */
  compacted(value: unknown): void;
  /** Token counts and cost. */
  usage(fields: UsageFields): void;
  /** The state of the quota. */
  rateLimit(fields: RateLimitFields): void;
  /** A notice that ends nothing. */
  warn(fields: WarnFields): void;
  /** The turn fails. With the category `session-lost`, the prompt is run again in a new session. */
  fail(fields: FailFields): void;
  /** The turn ends. The first ending wins. */
  end(value: unknown): void;
}
