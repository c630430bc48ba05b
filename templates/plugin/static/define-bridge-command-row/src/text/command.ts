// Yours to edit. A command row as data and as plain text, with no React, for logs and the renderer.
import { isRecord } from "../runtime/app/index.js";

export interface CommandView {
  command: string;
  /** "exit 3", or the row's status until there is an exit code. */
  outcome: string;
  output?: string;
  hasFailed: boolean;
}

/** Undefined for a row of any other shape. */
export function readCommand(row: unknown): CommandView | undefined {
  if (!isRecord(row) || typeof row.status !== "string" || typeof row.payload?.command !== "string")
    return undefined;
  const { command, exitCode, output } = row.payload;
  return {
    command,
    outcome: typeof exitCode === "number" ? `exit ${exitCode}` : row.status,
    output: typeof output === "string" ? output : undefined,
    hasFailed: row.status === "failed",
  };
}

export function commandText(row: unknown): string | undefined {
  const view = readCommand(row);
  return view && `$ ${view.command} (${view.outcome})`;
}
