// Expressions that YAML reads differently from how they look.
import type { Scalar } from "yaml";
import { parses } from "../expressions/parse.js";
import { LIMITS } from "../limits.js";

export interface Trap {
  message: string;
  hint: string;
}

const MAX_GUESSES = 100;

export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function findTrap(scalar: Scalar, text: string): Trap | undefined {
  const { value, range, type } = scalar;
  if (typeof value !== "string" || !value.startsWith("=") || !range) return undefined;
  const [start, end] = range;
  if (type === "PLAIN")
    return cutShort(value, text.slice(start, start + LIMITS.expressionLength), end - start);
  return type === "QUOTE_DOUBLE" ? escaped(value, text.slice(start + 1, end - 1)) : undefined;
}

/** YAML ended the scalar at a character that the expression needs. */
function cutShort(value: string, rest: string, length: number): Trap | undefined {
  if (!/[[{]/.test(rest.charAt(length)) && parses(value)) return undefined;
  const [line = ""] = rest.split("\n", 1);
  const ends = [...line.matchAll(/[,}\]]| #|$/g)]
    .map(({ index }) => index)
    .filter((at) => at > length);
  const whole = ends
    .slice(0, MAX_GUESSES)
    .map((at) => line.slice(0, at).trimEnd())
    .find((guess) => guess.length > length && parses(guess));
  if (!whole) return undefined;
  const [culprit] = /^ *(?:: |[^ ])/.exec(line.slice(length)) ?? [];
  return {
    message: `YAML ends this expression early, at "${culprit}".`,
    hint: `Put it in quotes: ${quoted(whole)}`,
  };
}

/** Between double quotes, a backslash is YAML's and never reaches the expression. */
function escaped(value: string, written: string): Trap | undefined {
  const escapes = [...written.matchAll(/\\./g)].map(([escape]) => escape);
  const culprit = escapes.find(
    (escape) => !/["\\t]$/.test(escape) && (escape !== "\\n" || !parses(value)),
  );
  if (!culprit || (/[ux]$/.test(culprit) && parses(value))) return undefined;
  return {
    message: `Between double quotes, YAML takes ${culprit} for an escape of its own.`,
    hint: `Use single quotes: ${quoted(written.replaceAll('\\"', '"'))}`,
  };
}
