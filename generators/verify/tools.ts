// Finds, among the tools that an agent offers its model, those that the checks need.
import type { ToolCall } from "../../schema/spec/testing.js";
import { isRecord, toList } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";

export interface Tool {
  name: string;
  /** Some APIs put tools in named groups. */
  group?: string;
  schema: Dictionary;
}

export type Call = ToolCall & { group?: string };

/** From the `tools` of a request, in any of the APIs. */
export function toolsIn(value: unknown, group?: string): Tool[] {
  if (Array.isArray(value)) return value.flatMap((each) => toolsIn(each, group));
  if (!isRecord(value)) return [];
  const { name, parameters, input_schema: input, parametersJsonSchema, tools } = value;
  const schema = parameters ?? input ?? parametersJsonSchema;
  if (typeof name === "string" && isRecord(schema)) return [{ name, group, schema }];
  return toolsIn(tools ?? value.function ?? value.functionDeclarations, tools ? name : group);
}

export function commandCall(tools: Tool[]): ToolCall | undefined {
  const wanted = { $COMMAND: /^(command|cmd|script)s?$/i };
  return (
    find(tools, /sh(ell)?$|^sh|exec|command|terminal|^run/i, wanted) ?? find(tools, /./, wanted)
  );
}

export function writeCall(tools: Tool[]): ToolCall | undefined {
  return find(tools, /write|create/i, { $FILE: /path|^file(_?name)?$/i, $TEXT: /content|text/i });
}

/** The first tool with such a name and such parameters. Any other that it requires gets a plain value. */
function find(tools: Tool[], names: RegExp, wanted: Record<string, RegExp>): ToolCall | undefined {
  for (const { name, schema } of tools.filter((tool) => names.test(tool.name))) {
    const properties: Dictionary = schema.properties ?? {};
    const typeOf = (key: string): string => String(toList(properties[key]?.type)[0]).toLowerCase();
    const plain: Dictionary = { boolean: false, number: 60_000, integer: 60_000, array: [] };
    const args: Dictionary = Object.fromEntries(
      toList(schema.required).map((key) => [
        key,
        properties[key]?.enum?.[0] ?? plain[typeOf(key)] ?? "check",
      ]),
    );
    const hasAll = Object.entries(wanted).every(([placeholder, pattern]) => {
      const key = Object.keys(properties).find((each) => pattern.test(each));
      if (key === undefined) return false;
      args[key] =
        typeOf(key) !== "array"
          ? placeholder
          : key.endsWith("s")
            ? [placeholder]
            : ["sh", "-c", placeholder];
      return true;
    });
    if (hasAll) return { name, args };
  }
  return undefined;
}

/** A copy of `value` with each $NAME replaced. */
export function filled<Value>(value: Value, texts: Record<string, string>): Value {
  const fill = (_key: string, inner: unknown): unknown =>
    typeof inner === "string"
      ? inner.replace(/\$([A-Z]+)\b/g, (whole, name) => texts[name] ?? whole)
      : inner;
  return JSON.parse(JSON.stringify(value), fill);
}
