// docs/spec.md, from the same schema that checks specs.
import type { Dictionary } from "../../templates/runtime/values.js";

const INTRODUCTION = `# Spec reference

<!-- Made from the spec's schema by \`npm run update\`. -->

Every key of \`provider.yaml\`. A key in **bold** is required where its parent is given. A *value* is
a literal, an \`=expression\`, or a list or map of those: see [Expressions](expressions.md).
`;

const isRef = (schema: Dictionary, name: string): boolean =>
  schema.$ref === `#/definitions/${name}`;

function typeOf(schema: Dictionary): string {
  if (isRef(schema, "value")) return "value";
  if (isRef(schema, "row")) return "[row](#rows)";
  if (isRef(schema, "jsonSchema")) return "[JSON Schema](#json-schemas)";
  if (schema.enum) return schema.enum.map((word: string) => `\`${word}\``).join(", ");
  if (schema.const !== undefined) return `\`${schema.const}\``;
  if (schema.anyOf?.[1]?.pattern === "^=") return `${typeOf(schema.anyOf[0])}, or an expression`;
  if (schema.anyOf) return [...new Set(schema.anyOf.map(typeOf))].join(" or ");
  if (schema.type === "array") return `list of ${typeOf(schema.items)}`;
  if (schema.type === "object")
    return schema.properties ? "map" : `map of ${typeOf(schema.additionalProperties)}`;
  return [schema.type].flat().join(" or ").replace("string", "text");
}

/** A table row for each key below `schema`. */
function rowsOf(schema: Dictionary, prefix: string): string[] {
  if (schema.anyOf) return schema.anyOf.flatMap((option: Dictionary) => rowsOf(option, prefix));
  if (schema.items) return rowsOf(schema.items, prefix.replace(/\.?$/, "[]."));
  if (!schema.properties)
    return schema.additionalProperties ? rowsOf(schema.additionalProperties, `${prefix}NAME.`) : [];
  return Object.entries<Dictionary>(schema.properties).flatMap(([key, inner]) => {
    const name = schema.required?.includes(key) ? `**\`${prefix}${key}\`**` : `\`${prefix}${key}\``;
    const isEmpty = ["{}", "[]", undefined].includes(JSON.stringify(inner.default));
    const fallback = isEmpty ? "" : ` By default, \`${JSON.stringify(inner.default)}\`.`;
    return [
      `| ${name} | ${typeOf(inner)} | ${inner.description}${fallback} |`,
      ...rowsOf(inner, `${prefix}${key}.`),
    ];
  });
}

function section(title: string, about: string, schema: Dictionary): string {
  const rows = rowsOf(schema, "");
  const table =
    rows.length > 0
      ? ["| Key | Takes | Meaning |", "| --- | --- | --- |", ...rows].join("\n")
      : `It takes: ${typeOf(schema)}.`;
  return `## ${title}\n\n${about}\n\n${table}\n`;
}

export function referencePage({ properties, definitions }: Dictionary): string {
  return [
    INTRODUCTION,
    ...Object.entries<Dictionary>(properties).map(([key, schema]) =>
      section(key, schema.description, schema),
    ),
    section(
      "Rows",
      "A row's verbs run in the order of this table, whatever their order in the row.",
      definitions.row,
    ),
    section(
      "JSON Schemas",
      "A schema can use these keywords, and no others.",
      definitions.jsonSchema,
    ),
  ].join("\n");
}
