import type { Scope } from "./contract/scope.js";
import type { Verbs } from "./contract/verbs.js";
import { cutOffAfter, within } from "./deadline.js";
import { masked } from "./secrets.js";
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

/** For code that never yields, and so holds up every thread. */
export const BUSY_LIMIT_MS = 3000;

function logStray(error: unknown): void {
  console.error(
    masked(`Nothing handled this error: ${error instanceof Error ? error.stack : error}`),
  );
}

/** One process serves every thread, so an error that nobody catches must not end it. */
export function surviveStrayErrors(): void {
  for (const name of ["uncaughtException", "unhandledRejection"])
    process.off(name, logStray).on(name, logStray);
  // Or else a log that cannot be written would be a stray error itself, for ever.
  process.stderr.off("error", ignore).on("error", ignore);
}

function ignore(): void {}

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
      const boxed = Promise.resolve(cutOffAfter(BUSY_LIMIT_MS, "It", () => run(...args))).then(
        (result) => ({ result }),
      );
      const finished = await within(HOOK_TIMEOUT_MS, boxed);
      if (!finished) throw new Error(`no result after ${HOOK_TIMEOUT_MS / 1000} s`);
      return finished.result;
    } catch (error) {
      throw hookError(name, error);
    }
  };
}
