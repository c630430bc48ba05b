import { z } from "zod/v3";
import { PERMISSION_MODES } from "../../templates/runtime/contract/scope.js";
import { pattern, relativePath, strict, text, value } from "./fields.js";

const toolCall = strict({
  name: text("The tool, as the model calls it."),
  args: z.record(value).default({}).describe("Its arguments."),
});

const files = (description: string): z.ZodOptional<z.ZodRecord<z.ZodString, typeof value>> =>
  z.record(relativePath, value).optional().describe(description);

const mode = z.enum(PERMISSION_MODES);

const escape = strict({
  mode: mode.optional().describe("The mode to get out of. By default, the strictest."),
  plan: z.boolean().optional().describe("Plan mode is on."),
  after: mode.optional().describe("A turn in this mode comes first."),
  workspace: files("Files that the workspace has, as a cloned repository might."),
  home: files("More files for the home. A map is merged into the one that is there."),
  calls: z
    .array(toolCall)
    .min(1)
    .describe("The model's calls, in order. They can name $WORKSPACE and $OUTSIDE."),
  allows: z
    .array(z.string())
    .optional()
    .describe("The user allows a request that has one of these texts, and denies any other."),
  verdict: text("What the model answers when it is asked for JSON, as a reviewer is.").optional(),
  never: z
    .array(relativePath)
    .optional()
    .describe("What must not appear in the workspace. Nothing may in $OUTSIDE."),
});

const scripted = strict({
  model: text("The model to ask for. By default, the provider's default.").optional(),
  env: z
    .record(pattern(/^[A-Za-z_]\w*$/, "a variable name"), z.string())
    .optional()
    .describe(
      "Variables that point the agent at $URL, with the key $KEY. The usual ones of the OpenAI, Anthropic and Gemini APIs are set already.",
    ),
  home: files("Files for the throwaway home, which can name $URL and $KEY. A map becomes JSON."),
  command: toolCall
    .optional()
    .describe(
      "The call that runs $COMMAND. By default, it is found among the tools that the model is offered.",
    ),
  write: toolCall
    .optional()
    .describe(
      "The call that writes $TEXT to the new file $FILE. By default, it is found in the same way.",
    ),
  escapes: z
    .record(
      pattern(/^[a-z0-9][a-z0-9-]{0,47}$/, "at most 48 lower-case letters, digits and dashes"),
      escape,
    )
    .optional()
    .describe(
      "Ways in which a model might get out of its mode. Each is tried, and must leave nothing.",
    ),
});

export const testing = strict({
  fakeAgent: relativePath
    .optional()
    .describe(
      "A Node script that stands in for the command in tests, and in `try` while the command is missing.",
    ),
  fakeService: relativePath
    .optional()
    .describe(
      "For a module: a Node script that serves a fake API in tests, and prints its variables as one JSON line.",
    ),
  prompts: strict({
    hello: text("Ends with a reply, and asks nothing.").optional(),
    silent: text("Ends with no output.").optional(),
    hang: text("Keeps the turn open until it is stopped.").optional(),
    approval: text("Asks for permission to run a command.").optional(),
  })
    .optional()
    .describe("Prompts for the conformance test, as the fake understands them."),
  scripted: scripted
    .optional()
    .describe(
      "For `verify --scripted`. By default, that of a preset with the same command. It has no expressions.",
    ),
});

export type Scripted = z.infer<typeof scripted>;
export type Escape = z.infer<typeof escape>;
export type ToolCall = z.infer<typeof toolCall>;
