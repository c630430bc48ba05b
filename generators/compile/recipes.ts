import type { Facts } from "../../schema/facts.js";
import type { Path } from "../../schema/problem.js";
import type { Spec, Value } from "../../schema/spec/index.js";
import { code, literal, name, object, optional } from "./code.js";
import type { Code } from "./code.js";
import { Imports } from "./imports.js";
import { compileArguments, compileFunction, compileSteps } from "./value.js";

export type RecipeName = keyof Spec["recipes"];

interface Command {
  hook?: string;
  command?: string;
  args?: Value[];
  send?: Value;
}

export interface CompiledRecipes {
  imports: Code;
  recipes: { name: Code; definition: Code; isExported: boolean }[];
}

/** What the template of src/recipes.ts needs, for the recipes that the target can serve. */
export function compileRecipes(
  facts: Facts,
  served: (recipe: RecipeName) => boolean,
): CompiledRecipes {
  const given: Spec["recipes"] = Object.fromEntries(
    Object.entries(facts.spec.recipes).filter(([key]) => served(key as RecipeName)),
  );
  const imports = new Imports();
  const recipes: CompiledRecipes["recipes"] = [];
  const define = (symbol: string, helper: string, module: string, ...args: Code[]): void => {
    const definition = code`${imports.runtime(helper, `recipes/${module}`)}(${args})`;
    recipes.push({ name: name(symbol), definition, isExported: true });
  };
  const executable = (): Code => imports.value("executable", "./provider.js");
  const run = (recipe: Command, path: Path, read?: unknown, anyCode?: true): Code => {
    if (recipe.hook) return imports.guardedHook(recipe.hook);
    const isAsThread = recipe.send !== undefined && !recipe.args && !recipe.command;
    const args = isAsThread
      ? undefined
      : compileArguments(recipe.args ?? [], ["recipes", ...path, "args"], imports);
    const reading = {
      read: read === undefined ? undefined : compileFunction(read, ["recipes", ...path], imports),
      anyCode: optional(anyCode),
    };
    const target = (): Code =>
      recipe.command ? literal({ command: recipe.command }) : executable();
    if (recipe.send === undefined)
      return code`${imports.runtime("command", "recipes/probe")}(${target()}, ${object({ args, ...reading })})`;
    const send = compileSteps(recipe.send, ["recipes", ...path, "send"], imports);
    const agent = isAsThread ? imports.value("provider", "./provider.js") : target();
    return code`${imports.runtime("requests", "recipes/requests")}(${agent}, ${object({ args, send, ...reading })})`;
  };

  const { models, health, installation, usage, commands, fork } = given;
  const version = {
    versionArgs: optional(health?.versionArgs),
    minimumVersion: optional(health?.minimumVersion),
  };
  const check = (
    hook: string | undefined,
    helper: string,
    module: string,
    fields: () => Record<string, Code | undefined>,
  ): Code =>
    hook
      ? imports.guardedHook(hook)
      : code`${imports.runtime(helper, `recipes/${module}`)}(${executable()}, ${object({ ...version, ...fields() })})`;

  if (models) {
    const declaration = imports.value("DECLARATION", "./declaration.js");
    define(
      "listModels",
      "modelsResult",
      "models",
      declaration,
      run(models, ["models"], models.list ?? "=output.lines"),
    );
  }
  if (health) {
    const { signedIn, loginCommand } = health;
    const recipe = check(health.hook, "checkHealth", "health", () => ({
      signedIn:
        signedIn &&
        run(signedIn, ["health", "signedIn"], signedIn.if ?? "=output.code === 0", true),
      keyVariables: optional(signedIn?.variables),
      loginCommand: optional(loginCommand),
    }));
    define(
      "reportHealth",
      "healthResult",
      "health",
      recipe,
      ...(installation ? [literal(true)] : []),
    );
  }
  if (installation) {
    const fields = (): Record<string, Code | undefined> => ({
      npm: optional(installation.npm),
      formerNpm: optional(installation.formerNpm),
      command: optional(installation.command),
    });
    const definition = check(installation.hook, "checkInstallation", "installation", fields);
    recipes.push({ name: code`installation`, definition, isExported: false });
    define("reportInstallation", "installationStatus", "installation", code`installation`);
    define("planInstallation", "installationRun", "installation", code`installation`);
  }
  if (usage) {
    const { windows, planLabel, accountEmail, status } = usage;
    const read = { windows, planLabel, accountEmail, status };
    define(
      "reportUsage",
      "quotaResult",
      "quota",
      run(usage, ["usage"], read, status === undefined ? undefined : true),
    );
  }
  if (commands)
    define(
      "listCommands",
      "commandsResult",
      "session",
      run(commands, ["commands"], commands.list ?? "=output.json"),
    );
  if (fork && !fork.copyKept)
    define(
      "copySession",
      "forkResult",
      "session",
      run(fork, ["fork"], fork.session ?? "=output.text"),
    );
  for (const key of ["rename", "archive", "unarchive", "clearGoal"] as const) {
    const recipe = given[key];
    if (recipe)
      define(
        key,
        "done",
        "session",
        run(recipe, [key]),
        ...(key === "clearGoal" ? [literal({ cleared: true })] : []),
      );
  }
  return { imports: imports.print(), recipes };
}
