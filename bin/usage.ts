// Each command's arguments, as both the parser and --help read them.

export interface Option {
  about: string;
  /** The name of its value. Without one, it is a switch. */
  value?: string;
  short?: string;
  isRepeatable?: boolean;
}

export interface Usage {
  arguments: string;
  /** The most that it takes. */
  count: number;
  about: string;
  options: Record<string, Option>;
  example: string;
}

const json = { about: "Print the result as JSON" };

const dir = { value: "DIR", about: "The plugin's folder. By default, this one" };

export const USAGES = {
  create: {
    arguments: "NAME",
    count: 1,
    about: "Create the plugin ./NAME. In a terminal, it asks for what it cannot tell.",
    options: {
      preset: {
        value: "PRESET",
        about: "Start from a preset. By default, the one called NAME, or else starter",
      },
      spec: { value: "FILE", about: "Start from your own spec" },
      target: { value: "TARGET", about: "bb (the default) or define-bridge" },
      yes: { short: "y", about: "Ask nothing, and take the defaults" },
    },
    example: "my-agent --preset starter",
  },
  generate: {
    arguments: "[DIR]",
    count: 1,
    about: "Bring a plugin up to date with its provider.yaml.",
    options: {
      check: { about: "Write nothing; show the diff, and exit with 1 if there is one" },
      watch: { about: "Run again whenever the spec is saved" },
      force: { about: "Replace generated files that were edited, and keep backups" },
      target: { value: "TARGET", about: "Move the plugin to bb or define-bridge" },
      json,
    },
    example: "generate --check",
  },
  validate: {
    arguments: "[FILE]",
    count: 1,
    about: "Show every problem with a spec.",
    options: {
      target: {
        value: "TARGET",
        about: "Check it for bb or define-bridge. By default, the plugin's target",
      },
      json,
    },
    example: "validate provider.yaml",
  },
  add: {
    arguments: "KIND NAME",
    count: 2,
    about: "Add a setting, bb-tool, extension or renderer to the spec, and regenerate.",
    options: {
      label: { value: "TEXT", about: "What bb shows for a setting or an extension" },
      description: { value: "TEXT", about: "What a setting or a bb tool is for" },
      type: { value: "TYPE", about: "A setting's: string, boolean, number, select or project" },
      option: { value: "VALUE", isRepeatable: true, about: "A value of a select" },
      env: { value: "VARIABLE", about: "Give the setting to the agent in this variable" },
      dir,
      yes: { short: "y", about: "Ask nothing, and take the defaults" },
      json,
    },
    example: "add setting region --option eu --option us --env ACME_REGION",
  },
  eject: {
    arguments: "FILE",
    count: 1,
    about: "Make a generated file yours. Delete it to hand it back.",
    options: {},
    example: "eject src/server.ts",
  },
  try: {
    arguments: "[PROMPT]",
    count: Infinity,
    about: "Run the plugin against its agent, with no bb. Without a prompt, it is a conversation.",
    options: {
      model: { value: "ID", about: "The model. By default, the provider's default" },
      mode: {
        value: "MODE",
        about: "accept-edits, auto or full. By default, the strictest on offer",
      },
      reasoning: { value: "LEVEL", about: "The reasoning level" },
      tier: { value: "TIER", about: "The service tier" },
      plan: { about: "Turn on plan mode" },
      set: { value: "NAME=VALUE", isRepeatable: true, about: "A setting" },
      instructions: { value: "TEXT", about: "bb's instructions for the thread" },
      attach: {
        value: "FILE",
        isRepeatable: true,
        about: "An image or a file for the first prompt",
      },
      tool: {
        value: "NAME=ANSWER",
        isRepeatable: true,
        about: "Offer a bb tool that gives this answer",
      },
      steer: { value: "TEXT", about: "Send this while the first turn runs" },
      compact: { about: "Afterwards, compact the conversation" },
      resume: { value: "PROMPT", about: "Afterwards, resume in a new bridge and send this" },
      fork: { value: "PROMPT", about: "Afterwards, fork the thread and send this" },
      health: { about: "Show the agent's health" },
      models: { about: "List the models" },
      usage: { about: "Show the quota" },
      commands: { about: "List the slash commands" },
      installation: { about: "Show how the agent is installed" },
      record: {
        value: "FILE",
        about: "Save a transcript, without variables' values or your paths",
      },
      force: { about: "Let --record replace a file" },
      fake: { about: "Use the spec's fake, even if the real agent is installed" },
      dir,
      cwd: { value: "DIR", about: "The agent's workspace. By default, this folder" },
    },
    example: 'try "run ls" --record test/transcripts/ls.jsonl',
  },
  verify: {
    arguments: "[DIR]",
    count: 1,
    about: "Check each promise of the spec against the real agent, by its effect.",
    options: {
      scripted: { about: "Use a scripted model, a throwaway home and a dummy key" },
      only: {
        value: "NAME",
        isRepeatable: true,
        about: "Run only this check, or group such as mode",
      },
      model: { value: "ID", about: "The model. By default, the provider's default" },
      set: { value: "NAME=VALUE", isRepeatable: true, about: "A setting" },
      record: { about: "Save what passed in test/transcripts, for npm test to replay" },
      yes: { short: "y", about: "Spend tokens without asking" },
      json,
    },
    example: "verify --scripted --record",
  },
  replay: {
    arguments: "[TRANSCRIPT...]",
    count: Infinity,
    about: "Show what the dialect makes of transcripts, or of an agent's lines on stdin.",
    options: { spec: { value: "FILE", about: "The spec. By default, ./provider.yaml" }, json },
    example: "replay test/transcripts/hello.jsonl",
  },
  infer: {
    arguments: "[TRANSCRIPT...]",
    count: Infinity,
    about: "Draft a spec from transcripts, or from an agent's lines on stdin.",
    options: {
      run: { about: "Run the command that follows -- once, and draft from that" },
      out: { value: "FILE", about: "Write it here, not to stdout" },
      force: { about: "Let --out replace a file" },
      json,
    },
    example: 'infer --out draft.yaml --run -- my-agent --json "list the files"',
  },
  listing: {
    arguments: "[DIR]",
    count: 1,
    about: "Check a plugin for bb's marketplace, and make its entry.",
    options: {
      out: { value: "DIR", about: "Write the entry, icon and overview into this checkout" },
      npm: { about: "List the npm package, and not the git repository" },
      force: { about: "Let --out replace an entry that has another source" },
      json,
    },
    example: "listing --out ../marketplace",
  },
} satisfies Record<string, Usage>;

export type CommandName = keyof typeof USAGES;

type Values<Options> = {
  [Name in keyof Options]?: Options[Name] extends { isRepeatable: boolean }
    ? string[]
    : Options[Name] extends { value: string }
      ? string
      : boolean;
};

export interface Arguments<Name extends CommandName> {
  positionals: string[];
  options: Values<(typeof USAGES)[Name]["options"]>;
}

export const PROGRAM = "create-bb-provider";

/** The command line is wrong, as opposed to a file that it names. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}
