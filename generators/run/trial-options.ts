import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { idOf } from "../../schema/facts.js";
import type { Facts } from "../../schema/facts.js";
import { inputError } from "../../schema/problem.js";
import { suggest } from "../../schema/suggest.js";
import { parseJson } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { permissionOptions, textInput } from "../../templates/testing/host/client.js";
import { declaredModes, resolveModel } from "../render/model.js";
import type { OfferedTool } from "./plugin-host.js";

export interface TrialOptions {
  model?: string;
  /** By default, the strictest that the provider has. */
  mode?: string;
  reasoning?: string;
  tier?: string;
  plan?: boolean;
  instructions?: string;
  /** Each as NAME=VALUE. */
  set?: string[];
  /** Each as NAME=ANSWER. */
  tool?: string[];
}

function choose<Known extends string>(what: string, given: string, known: Known[]): Known {
  const found = known.find((each) => each === given);
  if (found === undefined)
    throw inputError(`This provider has no ${what} "${given}".`, { hint: suggest(given, known) });
  return found;
}

/** What bb would send as `options`, for the choices that a user made. */
export function requestOptions(facts: Facts, given: TrialOptions): Dictionary {
  const { provider } = facts.spec;
  const modes = declaredModes(facts);
  const { models } = resolveModel(facts);
  const model =
    models.find(({ id }) => id === given.model) ?? models.find(({ isDefault }) => isDefault);
  const level = given.reasoning ?? model?.defaultReasoningLevel ?? "";
  if (given.plan) choose("composer action", "plan", provider.composerActions);
  return {
    ...permissionOptions(choose("permission mode", given.mode ?? modes[0] ?? "", modes)),
    model: given.model ?? model?.id,
    reasoningLevel: choose("reasoning level", level, provider.reasoningLevels.map(idOf)),
    serviceTier:
      given.tier && choose("service tier", given.tier, provider.serviceTiers?.map(idOf) ?? []),
    promptMode: given.plan ? "plan" : undefined,
    instructions: given.instructions,
  };
}

export function settingValues(
  { spec: { settings } }: Facts,
  { set = [] }: TrialOptions,
): Dictionary {
  const entries = set.map((pair) => {
    const [, name = pair, text] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
    const { type = "string", options } =
      settings[choose("setting", name, Object.keys(settings))] ?? {};
    const expected = type === "boolean" || type === "number" ? type : "string";
    const value = expected === "string" ? text : parseJson(text ?? "");
    if (typeof value !== expected)
      throw inputError(`Write --set ${name}=VALUE, where the value is a ${expected}.`);
    return [name, options ? choose(name, value, options) : value];
  });
  return Object.fromEntries(entries);
}

export function toolOf(pair: string): OfferedTool {
  const [, name, answer = "Done."] = /^([\w-]{1,64})(?:=(.*))?$/s.exec(pair) ?? [];
  if (!name)
    throw inputError("Write --tool NAME=ANSWER, with a name of letters, digits, _ and dashes.");
  const description = `The tool ${name}. Call it when you are asked to.`;
  const inputSchema = { type: "object", properties: { text: { type: "string" } } };
  return { name, description, inputSchema, execute: () => answer };
}

export function attachmentOf(file: string): Dictionary {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw inputError("There is no such file to attach.", { file });
  const path = resolve(file);
  return /\.(png|jpe?g|gif|webp)$/i.test(file)
    ? { type: "localImage", path }
    : { type: "localFile", path, name: basename(path) };
}

/** A message that starts with one of bb's own commands. */
export function commandInput(name: "compact" | "plan", rest = ""): Dictionary[] {
  const resource = { kind: "command", name, source: "command", origin: "builtin" };
  const mentions = [{ start: 0, end: name.length + 1, resource }];
  return textInput(`/${name} ${rest}`.trim()).map((part) => ({ ...part, mentions }));
}
