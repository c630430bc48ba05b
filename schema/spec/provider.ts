import { z } from "zod/v3";
import { PERMISSION_MODES } from "../../templates/runtime/contract/scope.js";
import {
  iconName,
  id,
  pattern,
  relativePath,
  strict,
  text,
  tint,
  value,
  variableName,
} from "./fields.js";

export const REASONING_LADDER = [
  "none",
  "low",
  "medium",
  "high",
  "xhigh",
  "ultracode",
  "max",
  "ultra",
] as const;

const level = z.enum(REASONING_LADDER);

const choice = {
  label: text("What the picker shows. By default, the id with a capital.").optional(),
  description: text("A line under the label.").optional(),
  icon: iconName.optional(),
};

const model = strict({
  id: text(
    'What the agent gets as `options.model`. The id "default" leaves the choice to the agent.',
  ),
  label: text("What the picker shows. By default, the id.").optional(),
  description: text("A line under the label.").optional(),
  reasoningLevels: z
    .array(level)
    .min(1)
    .optional()
    .describe("The levels that it has. By default, all."),
  defaultReasoningLevel: level.optional().describe("By default medium, or else the first."),
  default: z.boolean().optional().describe("Chosen for new threads. By default, the first model."),
});

const root = z.union([
  relativePath,
  strict({
    path: relativePath.describe("The folder."),
    recursive: z.boolean().optional().describe("Look in its subfolders too."),
    ancestors: z
      .boolean()
      .optional()
      .describe("Look above the workspace too. Only under `project`."),
    namePrefix: pattern(/^[A-Za-z0-9][A-Za-z0-9._-]{0,62}:$/, 'a name that ends in ":"')
      .optional()
      .describe("Put before each name that is found."),
    skipIfManifest: relativePath.optional().describe("Skip a folder that holds this file."),
  }),
]);

const roots = strict({
  user: z.array(root).max(32).optional().describe("Folders relative to the home folder."),
  project: z.array(root).max(32).optional().describe("Folders relative to the workspace."),
});

export const provider = strict({
  id: id.describe("The provider's id. Threads store it, so it must never change."),
  name: text("The name in the picker.", 80),
  shortName: text(
    "A shorter name, for the define-bridge target. By default, the first word.",
    80,
  ).optional(),
  description: text("One line about the agent.").optional(),
  package: pattern(/^(@[a-z0-9][a-z0-9._-]*\/)?[a-z0-9][a-z0-9._-]{0,120}$/, "an npm package name")
    .optional()
    .describe(
      "The npm name, from which bb derives the plugin id. By default, bb-plugin-provider-ID.",
    ),
  family: id.optional().describe("Groups related providers in the picker."),
  icon: text("A name from `icons`, a glyph, or ./path.svg. By default, icons/ID.svg.").optional(),
  permissionModes: z
    .array(z.enum(PERMISSION_MODES))
    .min(1)
    .default(["full"])
    .describe(
      "The modes on offer. Each one below full must be enforced by a flag or an approve row. With accept-edits alone, bb's auto runs as that.",
    ),
  modesKeptBy: text(
    "How your hook or module keeps to plan mode and the modes below full. `validate` cannot tell, and warns until you say.",
  ).optional(),
  reasoningLevels: z
    .array(z.union([level, strict({ id: level.describe("A step of bb's ladder."), ...choice })]))
    .min(1)
    .default(["none"])
    .describe("The reasoning levels on offer, as ids or with labels."),
  serviceTiers: z
    .array(
      z.union([
        text("A tier's id."),
        strict({ id: text('The standard tier is "default".'), ...choice }),
      ]),
    )
    .min(1)
    .optional()
    .describe("The service tiers on offer, as ids or with labels."),
  composerActions: z
    .array(z.enum(["plan", "goal"]))
    .default([])
    .describe("Extra actions in the composer."),
  models: z
    .array(model)
    .min(1)
    .max(64)
    .optional()
    .describe("The models on offer. By default, the agent's own choice."),
  modelScope: z
    .enum(["workspace", "host"])
    .optional()
    .describe("Whether the model list can differ by workspace."),
  strings: strict({
    signInHint: text("Shown when the agent is signed out."),
    expiredHint: text("Shown when its sign-in has expired. By default, signInHint.").optional(),
    installUrl: text("Where to get the agent."),
    brandPrefix: z
      .string()
      .min(1)
      .max(512)
      .regex(/\S/, "not blank")
      .optional()
      .describe("Left out of model names in the picker."),
    planModeCopy: text("The banner in plan mode.").optional(),
    iconTint: tint.optional().describe("The icon's colour."),
  })
    .optional()
    .describe("Wording that bb shows for this provider."),
  completedTurnDisplay: z
    .enum(["collapse", "flat"])
    .optional()
    .describe("How a finished turn is shown."),
  visibility: z
    .enum(["always", "installed"])
    .optional()
    .describe("`installed` hides it until the agent is found."),
  envPassthrough: z
    .array(variableName)
    .max(32)
    .optional()
    .describe("BB_* variables that the agent may inherit."),
  skillRoots: roots.optional().describe("Where the agent keeps its own skills."),
  commandRoots: roots.optional().describe("Where the agent keeps its own slash commands."),
  bridgeOptions: z
    .record(value)
    .optional()
    .describe("Fixed values, read as `options.provider`. No expressions."),
  providerOptions: z
    .record(value)
    .optional()
    .describe("Values that the server works out for each request, read as `options.provider`."),
});
