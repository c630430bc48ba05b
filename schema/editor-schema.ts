import { zodToJsonSchema } from "zod-to-json-schema";
import type { z } from "zod/v3";
import type { Dictionary } from "../templates/runtime/values.js";
import { row } from "./spec/dialect.js";
import { value } from "./spec/fields.js";
import { specSchema } from "./spec/index.js";
import { jsonSchema } from "./spec/json-schema.js";

/** The schema of a whole spec. */
export function editorSchema(): object {
  const inner = (lazy: z.ZodTypeAny): z.ZodTypeAny => (lazy as z.ZodLazy<z.ZodTypeAny>).schema;
  const definitions = { value: inner(value), row: inner(row), jsonSchema: inner(jsonSchema) };
  const shared = new Set(Object.values(definitions).map((schema) => schema._def));
  const schema = zodToJsonSchema(specSchema, {
    definitions,
    // Only the recursive parts become references, so that each key has its description in place.
    postProcess: (json, definition, { seen }) => {
      if (!shared.has(definition)) seen.delete(definition);
      return json;
    },
  });
  return { title: "provider.yaml", ...schema };
}

/** A file can be one layer of a spec: with `extends` it needs no other key, and null removes one. */
export function forOneFile({ required, properties, ...rest }: Dictionary): object {
  const { provider, events } = properties;
  const paths = [{ type: "string" }, { type: "array", items: { type: "string" } }];
  const keys = {
    ...properties,
    provider: { ...provider, required: undefined },
    events: {
      description: events.description,
      anyOf: [{ ...events, description: undefined }, ...paths],
    },
  };
  const whole = {
    required,
    properties: { provider: { type: "object", required: provider.required } },
  };
  return {
    ...rest,
    properties: removable({ properties: keys }).properties,
    anyOf: [{ required: ["extends"] }, whole],
  };
}

function removable(schema: Dictionary): Dictionary {
  const { type, properties, additionalProperties: others } = schema;
  const entries = Object.entries<Dictionary>(properties ?? {}).map(([key, inner]) => [
    key,
    removable(inner),
  ]);
  return {
    ...schema,
    type: typeof type === "string" && !schema.enum && !("const" in schema) ? [type, "null"] : type,
    properties: properties && Object.fromEntries(entries),
    additionalProperties: typeof others === "object" ? removable(others) : others,
  };
}
