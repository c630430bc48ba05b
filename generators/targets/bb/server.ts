import { access, code, lines, literal, object, optional } from "../../compile/code.js";
import type { Code } from "../../compile/code.js";
import { Imports } from "../../compile/imports.js";
import { bridgeSettings } from "../../compile/provider.js";
import { ValueCompiler } from "../../compile/value.js";
import type { TargetInput } from "../target.js";

/** What the template of src/server.ts needs. */
export function serverData(input: TargetInput): object {
  const { facts, types } = input;
  const { spec } = facts;
  const imports = new Imports();
  imports.type("BbPluginApi", "@get-bb/plugin-sdk");
  const validator = (...path: string[]): Code =>
    imports.value(types.validator(...path), "./schemas.js");

  const settings = Object.entries(spec.settings).map(([key, setting]) => ({
    key,
    descriptor: object({
      type: literal(setting.type),
      label: literal(setting.label),
      description: optional(setting.description),
      default: optional(setting.default),
      secret: optional(setting.secret || undefined),
      options: optional(setting.options),
      experimental_multiline: optional(setting.multiline || undefined),
      experimental_optionLabels: optional(setting.optionLabels),
      experimental_schema: setting.schema && validator("settings", key, "schema"),
    }),
  }));
  const kinds = Object.entries(spec.extensions).map(([key, { item, state }]) => [
    key,
    object({
      item: item && validator("extensions", key, "item"),
      state: state && validator("extensions", key, "state"),
    }),
  ]);
  const variables = Object.entries(spec.settings).flatMap(([key, { env }]) =>
    env ? [[env, access(code`values`, key, false)]] : [],
  );
  const tools = Object.keys(spec.bbTools).map((key) => toolOf(key, input, imports));
  const declaration = imports.value("DECLARATION", "./declaration.js");
  const extras = {
    extensionKinds: kinds.length > 0 ? object(Object.fromEntries(kinds)) : undefined,
    deriveProviderOptions: deriveOptions(input, imports),
  };
  const contributions =
    variables.length > 0 &&
    code`${imports.runtime("contributions", "server")}(${object(Object.fromEntries(variables))})`;
  return {
    imports: imports.print(),
    settings,
    readsSettings: contributions || tools.some((tool) => tool.includes("stored.get()")),
    tools,
    registration: Object.values(extras).some(Boolean) ? object(extras, declaration) : declaration,
    contributions,
  };
}

function deriveOptions({ facts }: TargetInput, imports: Imports): Code | undefined {
  const compiler = new ValueCompiler(imports);
  const { used } = compiler.expressions;
  const passed = bridgeSettings(facts).map((key) => [key, access(code`settings`, key, false)]);
  if (passed.length > 0) used.add("settings");
  const given = compiler.fields(facts.spec.provider.providerOptions ?? {}, {
    path: ["provider", "providerOptions"],
    depth: 0,
  });
  const fields = { ...Object.fromEntries(passed), ...given };
  if (Object.keys(fields).length === 0) return undefined;
  const result = code`${imports.runtime("plainJson", "server")}(${object(fields)})`;
  if (!used.has("actions")) return compiler.arrow(result);
  used.add("promptMode");
  return code`(${compiler.pattern("actions") ?? code``}) => {\nconst actions = promptMode ? [promptMode] : [];\nreturn ${result};\n}`;
}

function toolOf(key: string, { facts, types }: TargetInput, imports: Imports): Code {
  const { description, instructions, presentation, hook, result } = facts.spec.bbTools[key] ?? {};
  const validator = imports.value(types.validator("bbTools", key, "parameters"), "./schemas.js");
  const settings =
    Object.keys(facts.spec.settings).length > 0 ? code`await stored.get()` : code`{}`;
  const compiler = new ValueCompiler(imports);
  const { used } = compiler.expressions;
  compiler.expressions.declared = { input: facts.spec.bbTools[key]?.parameters };
  // bb does not check arguments against a JSON Schema, so the plugin does.
  const input = code`${validator}.parse(args)`;
  let execute: Code;
  if (hook) {
    execute = code`async (args, context) => ${imports.hook(hook)}(${input}, { ...context, settings: ${settings} })`;
  } else {
    const answer = compiler.expressions.call(
      "text",
      compiler.value(result, { path: ["bbTools", key, "result"], depth: 0 }),
    );
    const type = (): Code =>
      code`${imports.runtimeType("Fields", "expressions")}<${imports.type(types.type("bbTools", key, "parameters"), "./schemas.js")}>`;
    execute = code`async (args) => {\n${lines([
      used.has("input") ? code`const input: ${type()} = ${input};` : code`${input};`,
      used.has("settings") && code`const settings = ${settings};`,
      code`return ${answer} ?? "";`,
    ])}\n}`;
  }
  const icon = presentation?.icon && { glyph: facts.glyph(presentation.icon) };
  return object({
    name: literal(key),
    description: literal(description),
    instructions: optional(instructions),
    parameters: code`${validator}.jsonSchema`,
    presentation: optional(
      presentation && { ...presentation, icon, suppress: presentation.suppress ? true : undefined },
    ),
    execute,
  });
}
