// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// What the engine tells a target's adapter. Every value here has been checked already.
import type { Dictionary } from "../values.js";
import type { Reply } from "./verbs.js";

export interface FileChange {
  path: string;
  kind: "add" | "update" | "delete";
  movePath?: string;
  diff?: string;
  oldText?: string;
  newText?: string;
}

export interface PlanStep {
  step: string;
  status: "pending" | "active" | "completed" | "failed";
}

export type Item =
  | { type: "command"; command: string; cwd: string }
  | { type: "fileChange"; changes: FileChange[] }
  | { type: "fileRead"; path: string }
  | { type: "search"; mode: "content" | "path" | "list"; query: string; path?: string }
  | { type: "webSearch"; queries: string[] }
  | { type: "webFetch"; url: string; pattern: null }
  | { type: "planSteps"; steps: PlanStep[] }
  | { type: "delegation"; childRef: string; label: string; background: false }
  | { type: "compaction" }
  | { type: "tool"; tool: string; server?: string; args?: Dictionary }
  | { type: "extension"; kind: string; payload: unknown };

export interface Presentation {
  label: { pending: string; completed: string };
  icon: { glyph: string };
  title?: string;
  detail?: string;
  suppress?: boolean;
  tint?: { light: string; dark: string };
  badge?: { glyph: string; label: string; hint: string; tone: "neutral" | "destructive" };
}

export interface Row {
  readonly item: Item;
  readonly presentation: Presentation;
  /** The JSON of a tool's `args`, where it was made to measure them. */
  readonly argsJson?: string;
  /** A sink may keep the row's text here, from its open to its close. */
  json?: string;
}

/** Where a row sits. `id` is unique for the life of the thread. */
export interface Place {
  id: string;
  parent?: string;
  /** Set inside a delegation that has a turn of its own. */
  childTurn?: string;
}

export type Status = "completed" | "failed" | "interrupted";
export type Channel = "message" | "reasoning";

export interface Outcome {
  status: Status;
  denied?: boolean;
  text?: string;
  exitCode?: number;
}

export interface Tokens {
  input: number;
  /** These two are absent where the agent does not report them. */
  cached?: number;
  cacheWrite?: number;
  output: number;
  reasoning: number;
}

export interface Cost {
  amount: number;
  currency: string;
}

export interface Problem {
  message: string;
  category: string;
  detail?: string;
  status?: number;
  code?: string;
}

export interface RateLimit {
  status: "allowed" | "warning" | "blocked" | "unknown";
  resetsAt?: number;
  reason?: string;
}

export type Report =
  | { kind: "session"; handle: string; restorable: boolean }
  | { kind: "replaced"; reason: string; contextLost: boolean }
  | { kind: "accepted"; requestId: string }
  | { kind: "turnOpen" }
  | { kind: "turnEnd"; status: Status; problem?: Problem; checkpoint?: string }
  | { kind: "childOpen"; childTurn: string; parent: string }
  | { kind: "childEnd"; childTurn: string; status: Status }
  | { kind: "textOpen"; place: Place; channel: Channel }
  | { kind: "text"; place: Place; channel: Channel; text: string }
  | { kind: "textClose"; place: Place; channel: Channel; text?: string }
  | { kind: "open"; place: Place; row: Row }
  | { kind: "output" | "snapshot"; place: Place; text: string }
  | { kind: "close"; place: Place; row: Row; outcome: Outcome }
  | { kind: "usage"; last: Tokens; total: Tokens; contextSize?: number }
  | { kind: "context"; used?: number; size?: number; cost?: Cost }
  | { kind: "rateLimit"; limit: RateLimit }
  | { kind: "notice" | "retry"; problem: Problem }
  | { kind: "state"; extension: string; payload: unknown }
  | { kind: "title"; title: string }
  | { kind: "compacted" }
  | { kind: "unhandled"; type: string; event: unknown };

export interface Approval {
  place: Place;
  row: Row;
  reason?: string;
  /** The user may allow it for the session. */
  canRemember?: boolean;
  reply: Reply;
}

export interface Question {
  id: string;
  prompt: string;
  label?: string;
  multiple: boolean;
  options: { value: string; label: string; description?: string }[];
}

export interface Questionnaire {
  questions: Question[];
  reply: Reply;
}

/** A tool that bb offers to the agent. */
export interface BbTool {
  name: string;
  description: string;
  inputSchema: unknown;
  presentation?: Presentation;
}

export interface ToolAnswer {
  failed: boolean;
  text: string;
  imageUrls: string[];
}

/** One thread's way to bb. */
export interface Sink {
  report(reports: Report[]): void;
  approve(approval: Approval): Promise<boolean | "session">;
  /** The chosen values by question id, or undefined if the user gave none. */
  ask(questionnaire: Questionnaire): Promise<Record<string, string[]> | undefined>;
  callTool(call: { id: string; name: string; args: unknown }): Promise<ToolAnswer>;
  /** Gives up on every request that bb has not answered. */
  abandonRequests(): void;
  /** A promise while bb is behind with reading. */
  congested(): Promise<void> | undefined;
}
