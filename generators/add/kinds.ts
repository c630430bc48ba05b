// What can be added to a plugin: for each kind, its questions and its block of the spec.
import type { Spec } from "../../schema/spec/index.js";
import { titleCase } from "../render/model.js";
import type { Entries } from "./insert.js";

export const KINDS = ["setting", "bb-tool", "extension", "renderer"] as const;

export type Kind = (typeof KINDS)[number];

export interface Details {
  name: string;
  /** What bb shows for a setting, or for an extension's rows. By default, the name in words. */
  label?: string;
  description?: string;
  /** A setting's type. By default a string, or a select if it has `options`. */
  type?: string;
  options?: string[];
  /** The variable in which the agent gets a setting. */
  env?: string;
}

/** @internal */
export interface Addition {
  about: string;
  /** The details that it takes, besides its name. */
  takes: (keyof Details)[];
  /** The section that names it, and then any other. */
  entries(details: Details): Partial<Record<keyof Spec, Entries>>;
}

export function inWords(name: string): string {
  return titleCase(name.replace(/([a-z])([A-Z])/g, "$1-$2").replaceAll("_", "-"));
}

const TEXT = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };

/** @internal */
export const ADDITIONS: Record<Kind, Addition> = {
  setting: {
    about: "A setting that users of the provider can change",
    // Options come last: they are asked only for a select, and plop cannot bypass such a question.
    takes: ["label", "description", "type", "env", "options"],
    entries({ name, label = inWords(name), description, options, env, ...given }) {
      const type = given.type ?? (options ? "select" : "string");
      const first = type === "boolean" ? false : options?.[0];
      return { settings: { [name]: { type, label, description, options, default: first, env } } };
    },
  },
  "bb-tool": {
    about: "A tool that the plugin adds to bb, for every agent",
    takes: ["description"],
    entries: ({
      name,
      description = `${inWords(name)}: answers with the text that it is given.`,
    }) => ({ bbTools: { [name]: { description, parameters: TEXT, result: "=input.text" } } }),
  },
  extension: {
    about: "A kind of row of the plugin's own, with its renderer",
    takes: ["label"],
    entries({ name, label = inWords(name) }) {
      // Text that starts with = would be read as an expression.
      const text = label.startsWith("=") ? `=${JSON.stringify(label)}` : label;
      const presentation = { label: { pending: text, completed: text }, title: "=payload.text" };
      return { extensions: { [name]: { item: TEXT, presentation } }, renderers: [name] };
    },
  },
  renderer: {
    about: "A component for the rows of tool, command or an extension",
    takes: [],
    entries: ({ name }) => ({ renderers: [name] }),
  },
};
