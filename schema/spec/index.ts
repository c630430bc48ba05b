// The one definition of provider.yaml. The editor schema and the reference page are made from it.
import { z } from "zod/v3";
import { agent } from "./agent.js";
import { look, presentation, row, tool } from "./dialect.js";
import {
  field,
  hookName,
  identifier,
  kindName,
  pattern,
  strict,
  svgPath,
  text,
  variableName,
} from "./fields.js";
import { jsonSchema } from "./json-schema.js";
import { provider } from "./provider.js";
import { recipes } from "./recipes.js";
import { testing } from "./testing.js";

export const SPEC_VERSION = 1;

const plainName = pattern(/^[a-zA-Z0-9_-]{1,64}$/, "at most 64 letters, digits, _ and dashes");

const setting = strict({
  type: z.enum(["string", "boolean", "number", "select", "project"]).describe("The kind of field."),
  label: text("Its name in bb's settings."),
  description: text("A line under it.").optional(),
  default: z
    .union([z.string(), z.number().finite(), z.boolean()])
    .optional()
    .describe("Its value until the user sets one."),
  env: variableName.optional().describe("Gives it to the agent in this variable."),
  secret: z.boolean().optional().describe("For a string that only bb tools' hooks may read."),
  multiline: z.boolean().optional().describe("For a string of several lines."),
  options: z.array(z.string().min(1)).min(1).optional().describe("The values of a select."),
  optionLabels: z
    .record(text("A label."))
    .optional()
    .describe("What a select shows for each value."),
  schema: jsonSchema.optional().describe("A JSON Schema that the value must fit."),
});

const extension = strict({
  item: jsonSchema.optional().describe("The JSON Schema of its rows' payload."),
  state: jsonSchema.optional().describe("The JSON Schema of its thread state."),
  presentation: presentation.optional().describe("How its rows look. Expressions read `payload`."),
});

const bbTool = strict({
  description: text("What the model reads about it.", 4096),
  instructions: text("Added to the thread's instructions.", 4096).optional(),
  parameters: jsonSchema.default({ type: "object" }).describe("The JSON Schema of its arguments."),
  presentation: strict(look).optional().describe("How its rows look. No expressions."),
  result: field("Its answer, from `input` and `settings`."),
  hook: hookName.describe("A function in src/hooks.ts that gives the answer instead."),
});

const hostMethod = strict({
  input: jsonSchema.default({ type: "object" }).describe("The JSON Schema of its argument."),
  output: jsonSchema.describe("The JSON Schema of its result."),
  hook: hookName.describe(
    "The function in src/hooks.ts that answers. By default, it has the method's name.",
  ),
});

export const specSchema = strict({
  specVersion: z.literal(SPEC_VERSION).describe("The version of this format."),
  extends: z
    .string()
    .optional()
    .describe(
      "A preset, or a ./file.yaml, to start from. Maps merge, lists replace, null removes, and this spec's `dialect` rows come first.",
    ),
  provider: provider.describe("What bb knows of the provider before any of it runs."),
  settings: z
    .record(plainName, setting)
    .default({})
    .describe("What users can set, read as `settings`."),
  icons: z
    .record(kindName, svgPath)
    .default({})
    .describe("Your own icons, by name. bb draws them in one colour."),
  agent: agent.describe("How the agent starts, and what it is sent."),
  recipes: recipes
    .default({})
    .describe("How to answer bb's other requests. Each turns on its capability."),
  events: z
    .record(plainName, jsonSchema)
    .default({})
    .describe(
      "JSON Schemas of the agent's lines. They become types, and catch misspelt fields. In place of the map, it can be the path of a JSON Schema file, or a list of those.",
    ),
  tools: z.record(tool).default({}).describe("How a call to each of the agent's tools is shown."),
  dialect: z
    .array(row)
    .default([])
    .describe("What the agent's lines mean. The first row that matches wins."),
  extensions: z
    .record(kindName, extension)
    .default({})
    .describe("The plugin's own kinds of row and of thread state."),
  renderers: z
    .array(kindName)
    .default([])
    .describe(
      "Rows that get a component in src/rows: `tool`, an extension, or `command` on define-bridge.",
    ),
  bbTools: z
    .record(plainName, bbTool)
    .default({})
    .describe("Tools that the plugin adds to bb, for every agent."),
  hostRpc: z
    .record(identifier, hostMethod)
    .default({})
    .describe("Methods that run on the agent's machine."),
  testing: testing
    .default({})
    .describe("Fakes for the generated tests, and the set-up for `verify`."),
});

export type Spec = z.infer<typeof specSchema>;
export type { Row } from "./dialect.js";
export type { Value } from "./fields.js";
export type { JsonSchema } from "./json-schema.js";
