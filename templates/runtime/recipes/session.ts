// The answers to bb's smaller requests, from what a recipe or hook gave.
import { toLabel, toList } from "../values.js";
import type { Recipe, SessionContext } from "./context.js";

export interface SlashCommand {
  name: string;
  description?: string;
  inputHint?: string;
}

const MAX_COMMANDS = 500;

export function commandsResult(recipe: Recipe<SlashCommand[]>): Recipe<object> {
  return async (context) => {
    const commands = toList(await recipe(context)).flatMap((entry) => {
      const name = toLabel(entry?.name, 200);
      if (name === undefined) return [];
      return {
        name,
        description: toLabel(entry.description, 1000) ?? "",
        inputHint: toLabel(entry.inputHint, 200),
      };
    });
    return { commands: commands.slice(0, MAX_COMMANDS) };
  };
}

export function forkResult(recipe: Recipe<string, SessionContext>): Recipe<string, SessionContext> {
  return async (context) => {
    const id = toLabel(await recipe(context));
    if (id === undefined) throw new Error("The fork recipe gave no session id.");
    return id;
  };
}

export function done(
  recipe: Recipe<unknown, SessionContext>,
  result: object = {},
): Recipe<object, SessionContext> {
  return (context) => recipe(context).then(() => result);
}
