// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { isRecord } from "../values.js";
import type { Dictionary } from "../values.js";

export type RefusalKind =
  | "unknown-method"
  | "invalid-params"
  | "missing-executable"
  | "signed-out"
  | "stale-turn"
  | "unrestorable"
  | "no-checkpoints"
  | "failed";

/** A request that the bridge turns down. Each target has its own error codes for the kinds. */
export class Refusal extends Error {
  readonly kind: RefusalKind;

  constructor(kind: RefusalKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function invalid(name: string, expected: string): Refusal {
  return new Refusal("invalid-params", `Invalid params: ${name} must be ${expected}.`);
}

export function requireText(params: Dictionary, name: string): string {
  const value = params[name];
  if (typeof value !== "string" || value === "") throw invalid(name, "a non-empty string");
  return value;
}

export function requireParts(params: Dictionary): Dictionary[] {
  const { input } = params;
  if (!Array.isArray(input) || !input.every(isRecord)) throw invalid("input", "a list of parts");
  return input;
}
