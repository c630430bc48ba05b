import { z } from "zod/v3";
import { field, hookName, pattern, strict, text, value, variableName } from "./fields.js";

const hook = hookName.describe(
  "A function in src/hooks.ts that gives the answer, in place of every other key.",
);

const run = {
  command: text("The executable. By default, the agent's.").optional(),
  args: z.array(value).optional().describe("Its arguments."),
  send: field(
    "Requests to make of it, in order. With no `args`, the agent starts as for a thread. `output.json` is the last result, and `output.code` an error's code.",
  ),
};

const npmName = pattern(/^(@[a-z0-9][\w.-]*\/)?[a-z0-9][\w.-]*$/, "an npm package name").optional();

const onSession = strict({ hook, ...run });

export const recipes = strict({
  models: strict({
    hook,
    ...run,
    list: field(
      "From `output`: ids, or `{ id, label, description, reasoningLevels, default }`. By default, its lines.",
    ),
  })
    .optional()
    .describe("Lists more models than `provider.models`."),
  health: strict({
    hook,
    versionArgs: z
      .array(z.string())
      .optional()
      .describe(
        "Arguments that print the version. By default, --version. With none, it is not asked.",
      ),
    minimumVersion: pattern(/^\d+\.\d+\.\d+$/, "a version such as 1.2.0")
      .optional()
      .describe("The oldest that works. No thread starts on an older one."),
    signedIn: strict({
      ...run,
      variables: z
        .array(variableName)
        .optional()
        .describe("With any of these set, the user counts as signed in."),
      if: z.string().optional().describe("From `output`. By default, that the exit code is 0."),
    })
      .optional()
      .describe("A command that tells whether the user is signed in."),
    loginCommand: text("What the user runs to sign in.").optional(),
  })
    .optional()
    .describe("Tells bb whether the agent is installed, new enough and signed in."),
  installation: strict({
    hook,
    npm: npmName.describe("The agent's npm package."),
    formerNpm: npmName.describe(
      "The name that the package had before. A copy under it is replaced.",
    ),
    command: z
      .array(z.string().min(1))
      .min(1)
      .max(65)
      .optional()
      .describe("Another command that installs or updates it."),
  })
    .optional()
    .describe("Lets bb install and update the agent."),
  usage: strict({
    hook,
    ...run,
    windows: field("From `output`: a list of `{ label, usedPercent, resetsAt }`."),
    planLabel: field("The name of the plan."),
    accountEmail: field("The account."),
    status: field("`unauthenticated` or `expired`, when there are no figures."),
  })
    .optional()
    .describe("Reports how much of the quota is used."),
  commands: strict({
    hook,
    ...run,
    list: field("From `output`: a list of `{ name, description, inputHint }`."),
  })
    .optional()
    .describe("Lists the agent's slash commands."),
  fork: strict({
    hook,
    ...run,
    session: field("From `output`: the copy's id. By default, all that it printed."),
    checkpoints: z
      .boolean()
      .optional()
      .describe("It can fork at `checkpoint`, as well as at the end."),
    copyKept: z
      .boolean()
      .optional()
      .describe("For a module whose whole conversation is in `kept`: copy that."),
  })
    .optional()
    .describe(
      "Copies the session `sessionId`. An agent that forks as it starts reads `session.forkOf` instead.",
    ),
  rename: onSession.optional().describe("Gives the session `sessionId` the name `title`."),
  archive: onSession.optional().describe("Archives the session `sessionId`."),
  unarchive: onSession.optional().describe("Brings it back."),
  clearGoal: onSession.optional().describe("Clears the goal of the session `sessionId`."),
});
