// How the engine reaches an agent. Only a transport knows about processes.
import type { BbTools } from "../contract/agent.js";
import type { Environment, Prompt, Scope } from "../contract/scope.js";
import type { Scratch } from "./scratch.js";

export type { BbTools, Environment };

export interface Exit {
  code: number | null;
  signal: string | null;
  /** The end of what the agent printed besides its events. */
  stderr: string;
  /** Why the agent could not run, where that is known. */
  error?: string;
}

export interface Listener {
  event(event: object): void;
  /** A line on stdout that is not JSON. */
  text(line: string): void;
  stderr(line: string): void;
  /** A line too long to read was dropped. If it was JSON, `outline` is that without its long texts. */
  oversized(outline?: object): void;
  /** Our side broke, so the agent cannot be followed. */
  crash(error: unknown): void;
  /** False if every line of stdout is text. */
  readonly readsJson: boolean;
  /** Called once, after the last line. */
  exit(exit: Exit): void;
  /** `handOver` gives all that there is to read for now, which then goes to bb as one batch. */
  batch(handOver: () => void): void;
  congested(): Promise<void> | undefined;
}

export interface LaunchContext {
  scope: Scope;
  /** Empty when a long-lived agent starts. */
  prompt: Prompt;
  env: Environment;
  scratch: Scratch;
  bbTools: BbTools;
  /** Aborts when the thread stops. */
  signal: AbortSignal;
  warn(message: string): void;
}

/**
 * - `interrupt`: stop the work with a signal.
 * - `wind-down`: the agent has been asked to stop, or is idle.
 * - `drain`: it has finished its only turn, and may still be saving.
 */
export type Closing = "interrupt" | "wind-down" | "drain";

export interface Link {
  /** Where this launch finds bb's tools. */
  readonly mcp?: Scope["mcp"];
  send(message: unknown): void;
  /** The prompt has been sent. */
  prompted(): void;
  /** Resolves, within a bound, once the agent and all that it started are gone. */
  close(how: Closing): Promise<void>;
}

export interface Transport {
  /** Each launch serves one prompt. */
  isPerTurn: boolean;
  /** The agent makes no requests of its own, whatever its events look like. */
  isOneWay?: boolean;
  /** Throws a Refusal if the agent cannot be started. */
  check(env: Environment, cwd: string): void;
  /** Differs exactly when a running agent would have to be started anew. */
  signature(context: LaunchContext): string;
  /** Ends what the thread's launches have left running. */
  sweep?(scratch: Scratch): Promise<void>;
  /** The listener hears nothing before the returned promise has been handled. */
  launch(context: LaunchContext, listener: Listener): Promise<Link>;
}
