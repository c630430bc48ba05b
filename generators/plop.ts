import type { NodePlopAPI } from "node-plop";
import { setAddGenerators } from "./add/generators.js";
import type { AddConfig } from "./add/generators.js";
import { create, nameProblem } from "./create.js";
import type { CreateOptions, CreateResult } from "./create.js";
import { presetNames } from "./project/preset-names.js";
import { describePreset } from "./project/presets.js";
import { DEFAULT_TARGET } from "./targets/names.js";

export const GENERATOR_NAME = "provider";

export interface PlopConfig extends AddConfig {
  /** Answers that are known already, and so are not asked for. */
  answers?: Partial<CreateOptions>;
  onCreated?: (result: CreateResult) => void;
}

/**
 * Adds `provider`, and a generator for each kind of `add`, to a plopfile:
 * `await plop.load("create-bb-provider")`.
 * plop finds a package by `main` and ignores `exports`, so `main` names this module.
 */
export default function providerGenerator(
  plop: NodePlopAPI,
  { answers = {}, onCreated, ...forAdd }: PlopConfig = {},
): void {
  const parent = (): string => answers.parent ?? plop.getDestBasePath();
  const prompts = [
    {
      type: "input",
      name: "name",
      message: "Provider name:",
      validate: (name: string) => nameProblem(name, parent()) ?? true,
    },
    {
      type: "list",
      name: "preset",
      message: "Start from:",
      choices: presetNames().map((name) => ({
        name: `${name.padEnd(12)} ${describePreset(name)}`,
        short: name,
        value: name,
      })),
      default: ({ name = answers.name }: Partial<CreateOptions>) => name,
    },
    {
      type: "list",
      name: "target",
      message: "For which bb:",
      choices: [
        { name: "bb             bb as released", short: "bb", value: "bb" },
        {
          name: "define-bridge  bb's defineBridge API",
          short: "define-bridge",
          value: "define-bridge",
        },
      ],
      default: DEFAULT_TARGET,
    },
  ] as const;
  const isAnswered = (name: keyof CreateOptions): boolean =>
    answers[name] !== undefined || (name === "preset" && answers.spec !== undefined);

  plop.setGenerator(GENERATOR_NAME, {
    description: "A bb provider plugin",
    prompts: prompts.filter(({ name }) => !isAnswered(name)),
    actions: [
      async (given) => {
        const result = await create({ ...answers, ...(given as CreateOptions), parent: parent() });
        onCreated?.(result);
        return `Created ${result.folder}`;
      },
    ],
  });
  setAddGenerators(plop, forAdd);
}
