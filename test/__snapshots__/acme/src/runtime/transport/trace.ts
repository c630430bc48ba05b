// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { channel } from "node:diagnostics_channel";
import type { Channel } from "node:diagnostics_channel";

/** One line of a transcript. */
export type TraceRecord =
  // `env` tells a recorder what to mask, and is never saved.
  | { spawn: string[]; env?: Record<string, string | undefined> }
  | { in: string }
  | { eof: true }
  | { out: string }
  | { err: string }
  | { signal: string; group?: boolean }
  | { exit: number | null; killedBy?: string };

const traffic: Channel = channel("bb-provider:agent");

export function isTraced(): boolean {
  return traffic.hasSubscribers;
}

/** Lets a recorder in this process see the agent's traffic. In bb, nothing listens. */
export function trace(record: TraceRecord): void {
  traffic.publish(record);
}
