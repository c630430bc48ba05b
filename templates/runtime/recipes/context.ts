import type { ProbeRecord } from "../trace.js";
import type { Environment } from "../transport/transport.js";

export interface ProbeContext {
  cwd: string;
  /** The environment that the agent would get. */
  env: Environment;
  /** For installation: what the user chose, and whether the network may be asked. */
  action?: "install" | "update";
  checkUpdates?: boolean;
  /** The agent's key was refused, and no turn has succeeded since. */
  isSignedOut?: boolean;
  /** In a replay: the answers that requests had. */
  recorded?: ProbeRecord[];
}

export interface SessionContext extends ProbeContext {
  /** The agent's own id. */
  sessionId: string;
  checkpoint?: string;
  title?: string;
}

export type Recipe<Result, Context = ProbeContext> = (context: Context) => Promise<Result>;
