import { compile } from "json-schema-to-typescript";
import type { JsonSchema } from "../../schema/spec/index.js";
import { pascalCase } from "./code.js";
import type { Code } from "./code.js";

/** The library pastes descriptions into comments, and names types after titles and definitions. */
function prepared(schema: JsonSchema | boolean, prefix: string): object | boolean {
  if (typeof schema === "boolean") return schema;
  const each = <T>(map: (key: string, inner: JsonSchema) => T, record = {}): T[] =>
    Object.entries<JsonSchema>(record).map(([key, inner]) => map(key, inner));
  const {
    description,
    properties,
    items,
    additionalProperties,
    anyOf,
    oneOf,
    allOf,
    $ref,
    type,
    required,
  } = schema;
  const fields = each((key, inner) => [key, prepared(inner, prefix)], properties);
  const named = (group: "definitions" | "$defs"): object | undefined =>
    schema[group] &&
    Object.fromEntries(
      each(
        (key, inner) => [
          key,
          { ...(prepared(inner, prefix) as object), title: prefix + pascalCase(key) },
        ],
        schema[group],
      ),
    );
  const branches = (list?: JsonSchema[]): unknown => list?.map((inner) => prepared(inner, prefix));
  const kept = {
    type: type ?? (properties && "object"),
    required,
    $ref,
    const: schema.const,
    enum: schema.enum,
    description: description?.replaceAll("*/", "*\\/").replace(/@ts-/g, "@ ts-"),
    properties: properties && Object.fromEntries(fields),
    // Listed fields read better without an index signature; a bare object needs one to be of use.
    additionalProperties: prepared(additionalProperties ?? properties === undefined, prefix),
    items: items && prepared(items, prefix),
    anyOf: branches(anyOf),
    oneOf: branches(oneOf),
    allOf: branches(allOf),
    definitions: named("definitions"),
    $defs: named("$defs"),
  };
  const isObject = [kept.type].flat().includes("object");
  const entries = Object.entries(kept).filter(
    ([key, value]) => value !== undefined && (isObject || key !== "additionalProperties"),
  );
  return Object.fromEntries(entries);
}

export async function declareType(schema: JsonSchema, type: Code): Promise<Code> {
  const options = {
    bannerComment: "",
    format: false,
    $refOptions: { resolve: { external: false } },
  };
  return (await compile(
    { ...(prepared(schema, type) as object), title: type },
    type,
    options,
  )) as Code;
}
