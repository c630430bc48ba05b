import { z } from "zod/v3";
import {
  field,
  hookName,
  pattern,
  relativePath,
  strict,
  text,
  value,
  variableName,
} from "./fields.js";
import { REASONING_LADDER } from "./provider.js";
import { TRANSPORTS } from "./transports.js";
import type { TransportName } from "./transports.js";

const words = (description: string): z.ZodArray<z.ZodString> =>
  z.array(z.string()).describe(description);
const level = z.enum(REASONING_LADDER);

const reasoning = {
  supportedLevels: z.array(level).min(1).describe("The levels that the agent has."),
  levelValues: z.record(level, z.string()).optional().describe("The agent's word for each level."),
  defaultLevel: level.optional().describe("The level for new threads."),
};

const acp = strict({
  cwd: text("No longer used: the agent starts in the workspace.").optional(),
  dialect: z
    .enum(["acp", "cursor", "grok", "omp", "opencode"])
    .optional()
    .describe("No longer used: write rows of your own."),
  modelCli: strict({
    listArgs: words("Arguments that print the models."),
    primaryModels: words("Models to list first.").default([]),
    selectFlag: text("The flag that picks a model.").optional(),
  })
    .optional()
    .describe("Lists and picks models on the command line."),
  reasoningCli: strict({ flag: text("The flag that sets the level."), ...reasoning })
    .optional()
    .describe("Sets reasoning on the command line."),
  nativeReasoning: strict({ configId: text("The ACP option that sets the level."), ...reasoning })
    .optional()
    .describe("Sets reasoning through ACP."),
  permissionCli: strict({
    full: words("Arguments for full access.").optional(),
    workspaceWrite: words("Arguments for edits in the workspace.").optional(),
    readonly: words("Arguments for reading only.").optional(),
    insertAfterArgs: z
      .number()
      .int()
      .min(0)
      .optional()
      .describe("How many of `args` come before these."),
  })
    .optional()
    .describe("Sets the permission mode on the command line."),
});

export const agent = strict({
  transport: z
    .enum(Object.keys(TRANSPORTS) as [TransportName])
    .default("process")
    .describe(
      `How the agent runs: ${Object.values(TRANSPORTS)
        .map(({ about }) => about)
        .join("; ")}.`,
    ),
  protocol: z
    .enum(["lines", "jsonrpc"])
    .optional()
    .describe(
      "With `jsonrpc`, each message is a step: `{ request, params }` or `{ notify, params }`.",
    ),
  server: strict({
    events: pattern(/^\/[!-~]*$/, 'a path that starts with "/"').describe(
      "The path of its stream of server-sent events.",
    ),
    user: pattern(/^[!-9;-~]+$/, 'a name with no space or ":"')
      .optional()
      .describe("`server.secret` is this user's password. Without a user, it is a bearer token."),
    heartbeat: z
      .number()
      .positive()
      .max(3600)
      .optional()
      .describe(
        "Seconds between the events that it sends when idle. After four are missed, it has stalled.",
      ),
  })
    .optional()
    .describe(
      "For `http`. The launch reads `server.secret`, and `server.port` unless the server prints its address.",
    ),
  command: text(
    "The executable: a name on the PATH, or a path. It never goes through a shell.",
    4096,
  ).optional(),
  commandEnv: variableName
    .optional()
    .describe("A variable that, when set, names the executable instead."),
  args: z
    .array(value)
    .optional()
    .describe("Its arguments. A nested list is left out if any of its values is absent."),
  env: z
    .record(pattern(/^[A-Za-z_]\w*$/, "a variable name"), value)
    .optional()
    .describe("Extra variables for it."),
  files: z
    .record(pattern(/^\w[\w.-]{0,99}$/, "a file name with no folder"), value)
    .optional()
    .describe(
      "Private files to write before each launch; a map becomes JSON. Their paths are in `files`.",
    ),
  prepare: hookName.describe(
    "A function in src/hooks.ts that may change the arguments and variables of a launch.",
  ),
  protect: z
    .array(relativePath)
    .optional()
    .describe(
      "Folders and files from which the agent loads code or settings. As in `.git`, an edit there always goes to the user. A single name can have *.",
    ),
  interruptSignal: z
    .enum(["SIGINT", "SIGTERM", "SIGHUP"])
    .optional()
    .describe("Stops a turn where there is no `send.interrupt`. By default, SIGINT."),
  send: strict({
    start: field("Sent when the agent starts."),
    prompt: field("Starts a turn. On per-turn it is the prompt's text, unless `args` has that."),
    steer: field(
      "Adds to the running turn. Without it, a steer waits until the agent has finished.",
    ),
    compact: field("Sent in place of `prompt` when the user asks to compact the conversation."),
    interrupt: field("Stops the running turn."),
  })
    .optional()
    .describe(
      "Messages for the agent: a map is sent as a JSON line, text as it is, a list as several.",
    ),
  handles: z
    .array(z.enum(["instructions", "images", "files"]))
    .optional()
    .describe(
      "What your module or `prepare` hook passes on by itself. The rest is written into the prompt's text.",
    ),
  acp: acp.optional().describe("For `acp`: short ways to write arguments and a models recipe."),
});
