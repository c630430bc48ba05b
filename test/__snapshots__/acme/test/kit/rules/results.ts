// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { messageOf } from "../../../src/runtime/values.js";

export interface RuleResult {
  id: string;
  status: "pass" | "fail" | "skipped";
  detail?: string;
}

export interface ConformanceReport {
  /** A skipped rule fails the run too. */
  passed: boolean;
  results: RuleResult[];
}

/** A check passes by returning and fails by throwing. By returning this, it gives no result. */
export const NO_RESULT: unique symbol = Symbol("no result");

class Skip extends Error {}

export function skip(reason: unknown): never {
  throw new Skip(messageOf(reason));
}

export function demand(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

/** Runs checks one after the other. */
export async function runChecks(
  checks: [id: string, check: () => unknown][],
): Promise<ConformanceReport> {
  const results: RuleResult[] = [];
  for (const [id, check] of checks) {
    try {
      if ((await check()) !== NO_RESULT) results.push({ id, status: "pass" });
    } catch (error) {
      results.push({
        id,
        status: error instanceof Skip ? "skipped" : "fail",
        detail: messageOf(error),
      });
    }
  }
  return { passed: results.every(({ status }) => status === "pass"), results };
}
