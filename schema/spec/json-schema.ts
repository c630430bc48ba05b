import { z } from "zod/v3";
import { pattern, strict, value } from "./fields.js";
import type { Value } from "./fields.js";

export interface JsonSchema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema | boolean;
  items?: JsonSchema;
  const?: Value;
  enum?: Value[];
  /** From a published schema: the words that it lists for this field, and whether there are no others. */
  words?: string[];
  isClosed?: boolean;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  allOf?: JsonSchema[];
  $ref?: string;
  definitions?: Record<string, JsonSchema>;
  $defs?: Record<string, JsonSchema>;
  pattern?: string;
}

const type = z.enum(["object", "array", "string", "number", "integer", "boolean", "null"]);
const bound = (description: string): z.ZodTypeAny =>
  z.number().finite().optional().describe(description);
const length = (description: string): z.ZodTypeAny =>
  z.number().int().min(0).optional().describe(description);
const note = (description: string): z.ZodTypeAny => z.string().optional().describe(description);

/**
 * Only the keywords that a plugin's validator enforces. Being closed also keeps out `tsType`,
 * which the type generator would paste as code, and references to files and URLs.
 */
export const jsonSchema: z.ZodType<JsonSchema> = z.lazy(() => shape);

const branches = (description: string): z.ZodTypeAny =>
  z.array(jsonSchema).min(1).optional().describe(description);
const named = (): z.ZodTypeAny =>
  z
    .record(pattern(/^[\w-]+$/, "letters, digits, _ and dashes"), jsonSchema)
    .optional()
    .describe("Schemas for `$ref`, at the top level.");

const shape: z.ZodTypeAny = strict({
  $schema: note("Ignored."),
  title: note("Ignored."),
  format: note("A note for readers. It is not enforced."),
  description: note("Becomes the type's comment."),
  default: value.optional().describe("A note for readers. It is not filled in."),
  examples: z.array(value).optional().describe("A note for readers."),
  type: z
    .union([type, z.array(type).min(1)])
    .optional()
    .describe("The JSON type, or several."),
  const: value.optional().describe("The one allowed value."),
  enum: z.array(value).min(1).optional().describe("The allowed values."),
  properties: z.record(jsonSchema).optional().describe("The schema of each field."),
  required: z.array(z.string()).optional().describe("The fields that must be there."),
  additionalProperties: z
    .union([z.boolean(), jsonSchema])
    .optional()
    .describe("What other fields may hold."),
  items: jsonSchema.optional().describe("The schema of each element."),
  minItems: length("The fewest elements."),
  maxItems: length("The most elements."),
  minLength: length("The fewest characters."),
  maxLength: length("The most characters."),
  pattern: note("A regular expression that text must match."),
  minimum: bound("The lowest number."),
  maximum: bound("The highest number."),
  exclusiveMinimum: bound("Numbers must be above this."),
  exclusiveMaximum: bound("Numbers must be below this."),
  anyOf: branches("At least one of these must fit."),
  oneOf: branches("Exactly one of these must fit."),
  allOf: branches("All of these must fit."),
  $ref: pattern(
    /^#\/(definitions|\$defs)\/[\w-]+$/,
    'a reference within this schema, such as "#/$defs/name"',
  )
    .optional()
    .describe("A schema under `$defs` or `definitions`. Files and URLs are refused."),
  definitions: named(),
  $defs: named(),
});
