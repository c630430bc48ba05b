// `add` as plop generators, one for each kind.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { NodePlopAPI } from "node-plop";
import type { Dictionary } from "../../templates/runtime/values.js";
import type { GenerateResult } from "../generate.js";
import { SPEC_FILE } from "../project/file-names.js";
import { add } from "./add.js";
import { ADDITIONS, inWords, KINDS } from "./kinds.js";
import type { Details } from "./kinds.js";

export interface AddConfig {
  /** Details that are known already, and so are not asked for. `folder` is the plugin's. */
  details?: Partial<Details> & { folder?: string };
  onAdded?: (result: GenerateResult) => void;
}

export function setAddGenerators(plop: NodePlopAPI, { details = {}, onAdded }: AddConfig): void {
  const isInPlugin = existsSync(join(plop.getDestBasePath(), SPEC_FILE));
  const questions = {
    name: { message: "Name:" },
    folder: { message: "The plugin's folder:" },
    label: {
      message: "Label:",
      default: ({ name = details.name ?? "" }: Partial<Details>) => inWords(name),
    },
    description: { message: "Description (optional):" },
    type: {
      type: "list",
      message: "Type:",
      choices: ["string", "boolean", "number", "select", "project"],
      default: details.options && "select",
    },
    options: {
      message: "Its values, with commas between:",
      when: ({ type = details.type }: Partial<Details>) => type === "select",
    },
    env: { message: "The variable that gives it to the agent (optional):" },
  };
  for (const kind of KINDS) {
    const { about, takes } = ADDITIONS[kind];
    const names = [
      "name",
      ...(isInPlugin ? [] : ["folder"]),
      ...takes,
    ] as (keyof typeof questions)[];
    const open = names.filter((name) => details[name] === undefined);
    plop.setGenerator(kind, {
      description: about,
      prompts: open.map((name) => ({ type: "input", name, ...questions[name] })),
      actions: [
        async (answers) => {
          const given = Object.entries({ ...answers }).filter(([, value]) => value !== "");
          const { folder = ".", ...all }: Dictionary = { ...details, ...Object.fromEntries(given) };
          if (typeof all.options === "string") all.options = all.options.trim().split(/\s*,\s*/);
          const root = details.folder ?? resolve(plop.getDestBasePath(), folder);
          const result = await add(root, kind, { name: "", ...all });
          onAdded?.(result);
          return `Added the ${kind} ${all.name}`;
        },
      ],
    });
  }
}
