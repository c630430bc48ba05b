// A compiled value, and as much as must be known of it to build on it in valid TypeScript.
import type { Kind } from "../../schema/expressions/library.js";
import type { JsonSchema } from "../../schema/spec/index.js";
import type { Code } from "./code.js";

export interface Printed {
  code: Code;
  /** What it is at run time, if it is present. */
  kind: Kind;
  /** It is never absent. */
  isSure?: boolean;
  /** It may be null, and not only undefined. */
  mayBeNull?: boolean;
  /**
   * How TypeScript sees it.
   * - `loose`: as `any`, and it lets anything be done with it.
   * - a schema: as a field with a declared type.
   * - absent: as whatever it is, and it objects to what makes no sense for that.
   */
  type?: "loose" | JsonSchema;
}

const LOOSE: JsonSchema = {};
const TEXT: JsonSchema = { type: "string" };
const OF_LOOSE: JsonSchema = { type: "object" };
const LIST: JsonSchema = { type: "array" };
/** Its fields have types that are not known here. */
const OPAQUE: JsonSchema = { type: "object", additionalProperties: { anyOf: [] } };
const having = (properties: Record<string, JsonSchema>): JsonSchema => ({ ...OPAQUE, properties });
const texts = (names: string): Record<string, JsonSchema> =>
  Object.fromEntries(names.split(" ").map((name) => [name, TEXT]));

/** The declared types of the scope's names. One that is not here is some plain value. */
export const SCOPE_TYPES: Record<string, JsonSchema> = {
  session: having({
    ...texts("id resumeId forkOf forkAt threadId cwd"),
    skills: LIST,
    skillRoots: LIST,
  }),
  options: having({
    ...texts("permissionMode model reasoningLevel serviceTier promptMode instructions"),
    writeRoots: LIST,
    provider: OF_LOOSE,
  }),
  prompt: having({ text: TEXT, images: LIST, files: LIST }),
  output: having({ text: TEXT, stderr: TEXT, lines: LIST, json: LOOSE }),
  ...Object.fromEntries(["vars", "kept", "result"].map((name) => [name, OF_LOOSE])),
  ...Object.fromEntries(
    ["settings", "files", "mcp", "server", "answers", "choices"].map((name) => [name, OPAQUE]),
  ),
  ...Object.fromEntries(["event", "input", "payload"].map((name) => [name, LOOSE])),
};

/** What `event` is in rows that are not about JSON lines. */
export const OTHER_EVENT: JsonSchema = having(texts("text stderr"));

export function typeFor(schema: JsonSchema): Printed["type"] {
  return Object.keys(schema).length === 0 ? "loose" : schema;
}

const isPlain = (schema: JsonSchema): boolean =>
  ["anyOf", "oneOf", "allOf", "$ref", "const", "enum"].every((key) => !(key in schema));

export function isPrimitive(type: Printed["type"]): boolean {
  return (
    typeof type === "object" && isPlain(type) && /^(string|number|integer)$/.test(String(type.type))
  );
}

/** The type of a field, or undefined if TypeScript might not let it be read. */
export function fieldType(type: Printed["type"], key: string): Printed["type"] {
  if (typeof type !== "object" || !isPlain(type)) return type === "loose" ? type : undefined;
  if (key === "length" && (type.type === "array" || type.type === "string"))
    return { type: "number" };
  if ((type.type ?? (type.properties && "object")) !== "object") return undefined;
  const { properties = {}, additionalProperties: others } = type;
  const field = Object.hasOwn(properties, key)
    ? properties[key]
    : typeof others === "object"
      ? others
      : LOOSE;
  return typeFor(field ?? LOOSE);
}
