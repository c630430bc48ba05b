// YAML in the style of a spec written by hand: short maps on one line, and comments.
import { isRecord } from "../../templates/runtime/values.js";
import { literal } from "../compile/code.js";

const WIDTH = 100;

/** Text that the spec would otherwise take for something else. */
export const asLiteral = (text: string): string =>
  /^(=|(event|it|input|session|prompt|options|files|mcp)\.\w)/.test(text)
    ? `=${literal(text)}`
    : text;

function scalar(value: unknown): string {
  if (typeof value !== "string") return JSON.stringify(value);
  const isPlain =
    /^(?:[=$A-Za-z_/]|--?[A-Za-z])[\w.=$/@+!&|() -]*$/.test(value) &&
    !/^(true|false|null)$| $/i.test(value);
  if (isPlain) return value;
  return /^[ -~]*$/.test(value) && value.startsWith("=")
    ? `'${value.replaceAll("'", "''")}'`
    : literal(value);
}

const entriesOf = (value: object): [string, unknown][] =>
  Object.entries(value).filter(([, inner]) => inner !== undefined);

function flow(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
  if (!isRecord(value)) return scalar(value);
  const entries = entriesOf(value).map(([key, inner]) => `${scalar(key)}: ${flow(inner)}`);
  return entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
}

/** The lines of a map's entries, or of a list's elements. */
export function block(value: object, indent: string): string[] {
  if (Array.isArray(value)) {
    return value.flatMap((inner) => {
      const [first, ...rest] = isRecord(inner) ? block(inner, `${indent}  `) : [];
      return first ? [`${indent}- ${first.trimStart()}`, ...rest] : [`${indent}- ${flow(inner)}`];
    });
  }
  return entriesOf(value).flatMap(([key, inner]) => {
    const line = `${indent}${scalar(key)}: ${flow(inner)}`;
    const isShort =
      typeof inner !== "object" ||
      inner === null ||
      (line.length <= WIDTH && key !== "rows" && key !== "send");
    return isShort ? [line] : [`${indent}${scalar(key)}:`, ...block(inner, `${indent}  `)];
  });
}

export function doubt(texts: string[], indent: string): string[] {
  return [...new Set(texts)].map((text) => `${indent}# UNSURE: ${text}`);
}
