// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// What the server half of a plugin needs besides bb's API.
import { toLabel } from "./values.js";
import type { Dictionary } from "./values.js";

/** bb fails the whole request if provider options hold an `undefined`. */
export function plainJson(options: object): Dictionary {
  return JSON.parse(JSON.stringify(options));
}

/** The variables that have a value, as text. */
export function variables(values: Dictionary): Record<string, string> {
  const entries = Object.entries(values).map(([name, value]) => [name, toLabel(value)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function contributions(
  values: Dictionary,
): { name: string; value: string; reason: string }[] {
  return Object.entries(variables(values)).map(([name, value]) => ({
    name,
    value,
    reason: "Plugin setting",
  }));
}
