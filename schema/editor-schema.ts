import { zodToJsonSchema } from "zod-to-json-schema";
import type { z } from "zod/v3";
import { row } from "./spec/dialect.js";
import { value } from "./spec/fields.js";
import { specSchema } from "./spec/index.js";
import { jsonSchema } from "./spec/json-schema.js";

/** The content of provider.schema.json. */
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
