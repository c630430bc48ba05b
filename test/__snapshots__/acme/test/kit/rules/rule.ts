// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Dictionary } from "../../../src/runtime/values.js";
import type { Client, ThreadRef } from "../host/client.js";
import { demand } from "./results.js";
import type { WireCheck } from "./wire-check.js";

export interface ConformanceSession {
  cwd: string;
  promptInput: Dictionary[];
  zeroWorkPromptInput?: Dictionary[];
  /** Must keep a turn open until it is stopped. */
  interruptiblePromptInput?: Dictionary[];
  options?: Dictionary;
  /** Recipes that cannot run. Their rules are left out. */
  without?: string[];
  icons?: { pluginId: string; names: string[] };
}

/** What the rules share. They run in order, on one bridge. */
export interface Run {
  client: Client;
  wire: WireCheck;
  session: ConformanceSession;
  options: Dictionary;
  capabilities: Dictionary;
  thread: ThreadRef;
  fork?: ThreadRef;
}

export interface Rule {
  id: string;
  applies?(run: Run): unknown;
  check(run: Run): unknown;
}

export function demandNo({ wire }: Pick<Run, "wire">, ...rules: string[]): void {
  const found = wire.violations.filter(({ rule }) => rules.length === 0 || rules.includes(rule));
  demand(found.length === 0, found.map(({ rule, detail }) => `${rule}: ${detail}`).join("\n"));
}

export function open(
  run: Run,
  method: "start" | "resume" | "fork",
  params: Dictionary,
): Promise<ThreadRef> {
  return run.client.open(method, { cwd: run.session.cwd, options: run.options, ...params });
}

export function turn(
  { client, options }: Run,
  thread: ThreadRef,
  input: Dictionary[],
): Promise<Dictionary> {
  return client.turn(thread, { input, options });
}
