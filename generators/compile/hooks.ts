import type { Facts, HookUse } from "../../schema/facts.js";
import { eventOf } from "../../schema/rows.js";
import { code, name } from "./code.js";
import type { Code } from "./code.js";
import { Imports } from "./imports.js";
import type { TypeNames } from "./types.js";

/** Each hook once, though several rows may call it. */
export function uniqueHooks(facts: Facts): HookUse[] {
  return [...new Map(facts.hooks.map((use) => [use.name, use])).values()];
}

/** What the template of src/hook-types.ts needs. */
export function compileHookTypes(facts: Facts, types: TypeNames): object {
  const imports = new Imports();
  const hooks = uniqueHooks(facts).map((use) => ({
    name: name(use.name),
    type: typeOf(use, facts, types, imports),
  }));
  return { imports: imports.print(), hooks };
}

function typeOf(
  { name: hook, role }: HookUse,
  facts: Facts,
  types: TypeNames,
  imports: Imports,
): Code {
  const runtime = (symbol: string, module: string): Code => imports.runtimeType(symbol, module);
  const giving = (params: Code, result: Code): Code =>
    code`(${params}) => ${runtime("Awaitable", "hook")}<${result}>`;
  const [section = "", owner = ""] = role.split(".");
  const schema = (key: string): Code =>
    imports.type(types.type(section, owner, key), "./schemas.js");
  if (section === "row") {
    const events = new Set(
      facts.rows
        .filter(({ row }) => row.hook === hook)
        .map(({ row, above }) => eventOf(facts.spec, row, above)),
    );
    const [event] = events;
    const argument =
      events.size === 1 && event
        ? code`<${imports.type(types.type("events", event), "./events.js")}>`
        : code``;
    return code`(context: ${runtime("RowContext", "hook")}${argument}) => void`;
  }
  if (section === "prepare") {
    const launch = runtime("Launch", "transport/cli");
    return giving(
      code`launch: ${launch}, scope: ${runtime("LaunchScope", "transport/cli")}`,
      launch,
    );
  }
  if (section === "bbTools")
    return giving(
      code`input: ${schema("parameters")}, context: ${runtime("ToolContext", "hook")}`,
      code`string`,
    );
  if (section === "hostRpc")
    return giving(
      code`input: ${schema("input")}, context: ${runtime("HostContext", "hook")}`,
      schema("output"),
    );

  const results: Record<string, () => Code> = {
    models: () => code`(${runtime("ListedModel", "recipes/models")} | string)[]`,
    health: () => runtime("Health", "recipes/health"),
    installation: () => runtime("Installation", "recipes/installation"),
    usage: () => runtime("Quota", "recipes/quota"),
    commands: () => code`${runtime("SlashCommand", "recipes/session")}[]`,
  };
  const result = results[owner]?.();
  const context = runtime(result ? "ProbeContext" : "SessionContext", "recipes/context");
  return giving(
    code`context: ${context}`,
    result ?? (owner === "fork" ? code`string` : code`void`),
  );
}
