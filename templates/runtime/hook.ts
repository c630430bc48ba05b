import type { Scope } from "./contract/scope.js";
import type { Verbs } from "./contract/verbs.js";
import { within } from "./deadline.js";
import { messageOf } from "./values.js";
import type { Dictionary, Loose } from "./values.js";

export type Awaitable<T> = T | Promise<T>;

export interface RowContext<Event = Loose> {
  event: Event;
  /** The element, inside a row with `each`. */
  it?: Loose;
  say: Verbs;
  scope: Scope;
}

export interface ToolContext {
  threadId: string;
  projectId: string;
  signal: AbortSignal;
  /** Secret ones included. */
  settings: Dictionary;
}

export interface HostContext {
  experimental_paths: { dataDir: string };
}

/** Below the 30 seconds that bb waits for an answer. */
const HOOK_TIMEOUT_MS = 25_000;

export function hookError(name: string, cause: unknown): Error {
  return new Error(`Hook "${name}" failed: ${messageOf(cause)}`, { cause });
}

/** Gives one of the author's functions a time limit, and its name to any error. */
export function hook<Args extends unknown[], Result>(
  name: string,
  run: (...args: Args) => Awaitable<Result>,
): (...args: Args) => Promise<Result> {
  return async (...args) => {
    try {
      const boxed = Promise.resolve(run(...args)).then((result) => ({ result }));
      const finished = await within(HOOK_TIMEOUT_MS, boxed);
      if (!finished) throw new Error(`no result after ${HOOK_TIMEOUT_MS / 1000} s`);
      return finished.result;
    } catch (error) {
      throw hookError(name, error);
    }
  };
}
