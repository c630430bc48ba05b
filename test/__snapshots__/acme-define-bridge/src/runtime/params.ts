// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Checks on what bb sends, shared by the targets.
import { Refusal } from "./refusal.js";
import { isRecord } from "./values.js";
import type { Dictionary } from "./values.js";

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
