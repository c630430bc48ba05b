// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// What a dialect can say about the agent. Fields are `unknown` because they come straight from
// its output: the engine checks each one, so a wrong type never reaches bb.

export interface TextFields {
  /** Text under a new id starts a new message. */
  id?: unknown;
  delta?: unknown;
  /** All of the text so far. */
  snapshot?: unknown;
  /** The final text: it replaces what was streamed, and closes the message. */
  whole?: unknown;
  close?: unknown;
}

export interface CallFields {
  id?: unknown;
  name?: unknown;
  input?: unknown;
}

export interface OutputFields {
  id?: unknown;
  delta?: unknown;
  snapshot?: unknown;
}

/** With `name`, a result also stands for a call that was never announced. */
export interface ResultFields extends CallFields {
  text?: unknown;
  failed?: unknown;
  denied?: unknown;
  exitCode?: unknown;
  /** Anything else that the call's entry in the tool table needs. */
  data?: unknown;
}

export interface Decision {
  allowed: boolean;
  /** By question id: the chosen values and any free text, joined by commas. */
  answers: Record<string, string>;
  /** The same, as lists. */
  choices: Record<string, string[]>;
}

export type Reply = (decision: Decision) => unknown;

export interface ApproveFields extends CallFields {
  reason?: unknown;
  /** The request is meant for the user, whatever the mode. */
  alwaysAsk?: unknown;
  reply: Reply;
}

export interface AskFields {
  /** A list of `{ id, prompt, label, multiple, options: [{ label, value, description }] }`. */
  questions?: unknown;
  reply: Reply;
}

export interface ExtensionFields {
  kind: string;
  payload?: unknown;
}

export interface UsageFields {
  per?: "call" | "turn" | "session";
  /** Cached tokens included. */
  input?: unknown;
  cached?: unknown;
  /** Reasoning tokens included. */
  output?: unknown;
  reasoning?: unknown;
  contextUsed?: unknown;
  contextSize?: unknown;
}

export interface RateLimitFields {
  status?: unknown;
  resetsInMs?: unknown;
  /** An ISO date, or seconds or milliseconds since 1970. */
  resetsAt?: unknown;
  reason?: unknown;
}

export interface ProblemFields {
  message?: unknown;
  detail?: unknown;
  category?: unknown;
  /** An HTTP status. It gives the category when there is none. */
  status?: unknown;
  code?: unknown;
}

export interface WarnFields extends ProblemFields {
  retry?: unknown;
}

export interface FailFields extends ProblemFields {
  /** Milliseconds in which a retry or new content takes the failure back. */
  grace?: unknown;
  /** The agent must not go on: it is ended at once. */
  fatal?: unknown;
}

export interface Verbs {
  /** The same verbs for work done inside the delegation call with this id. */
  under(parentId: unknown): Verbs;
  session(id: unknown): void;
  ready(isReady: unknown): void;
  send(message: unknown): void;
  title(text: unknown): void;
  checkpoint(id: unknown): void;
  reasoning(fields: TextFields): void;
  message(fields: TextFields): void;
  call(fields: CallFields): void;
  output(fields: OutputFields): void;
  approve(fields: ApproveFields): void;
  ask(fields: AskFields): void;
  result(fields: ResultFields): void;
  item(fields: ExtensionFields): void;
  state(fields: ExtensionFields): void;
  hook(name: string, run: () => unknown): void;
  compacted(isCompacted: unknown): void;
  usage(fields: UsageFields): void;
  rateLimit(fields: RateLimitFields): void;
  warn(fields: WarnFields): void;
  fail(fields: FailFields): void;
  end(status: unknown): void;
}
