import { channel } from "node:diagnostics_channel";
import type { Channel } from "node:diagnostics_channel";
import type { Dictionary, Loose } from "./values.js";

export interface SpawnRecord {
  spawn: string[];
  /** The content of the spec's `files`, by name. */
  files?: Record<string, string>;
  /** A hash of each of the spec's variables. */
  variables?: Record<string, string>;
  /** Tells a recorder what to mask, and is never saved. */
  env?: Record<string, string | undefined>;
}

/** What crosses to and from the agent. */
export type AgentRecord =
  | SpawnRecord
  | { in: string }
  | { eof: true }
  | { out: string }
  | { err: string }
  /** The connection to it has broken, and why. */
  | { broken: string }
  | { signal: string; group?: boolean }
  | { exit: number | null; killedBy?: string };

/** What bb asks and answers. */
export type BbRecord =
  | { bb: "start" | "resume"; threadId: string; handle: string; options: Loose }
  | { bb: "fork"; threadId: string; handle: string; options: Loose; from: string; at?: string }
  | { bb: "prompt" | "steer"; input: Dictionary[]; options: Loose }
  | { bb: "stop" }
  | { bb: "decision"; answer?: Loose }
  /** The agent calls one of bb's tools, and bb answers. */
  | { bb: "call"; id: string; name: string; args?: unknown }
  | { bb: "result"; id: string; answer: Loose }
  /** The answer to a request that needs no thread, such as `health`, or a fork recipe's id. */
  | { bb: "recipe"; name: string; result: Loose; command?: string; env?: Record<string, string> };

/** A command that a recipe has run. */
export interface ProbeRecord {
  probe: string[];
  stdout: string;
  stderr: string;
  code: number | null;
  /** It stands for the launch before it, which a recorder leaves out. */
  isLaunch?: true;
}

/** One line of a transcript. */
export type TraceRecord =
  | AgentRecord
  | BbRecord
  | ProbeRecord
  /** `exists` has found this path. */
  | { found: string }
  /** A time limit has run out. */
  | { silence: true };

const traffic: Channel = channel("bb-provider:agent");

export function isTraced(): boolean {
  return traffic.hasSubscribers;
}

/** Lets a recorder in this process see both sides. In bb, nothing listens. */
export function trace(record: TraceRecord): void {
  traffic.publish(record);
}
