import { idOf } from "../../schema/facts.js";
import type { Facts } from "../../schema/facts.js";
import { inputError } from "../../schema/problem.js";
import { suggest } from "../../schema/suggest.js";
import { parseJson } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { permissionOptions } from "../../templates/testing/host/client.js";
import { declaredModes, resolveModel } from "../render/model.js";

export interface TrialOptions {
  model?: string;
  /** By default, the strictest that the provider has. */
  mode?: string;
  reasoning?: string;
  /** Each as NAME=VALUE. */
  set?: string[];
  cwd?: string;
  fake?: boolean;
  record?: string;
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
  return {
    ...permissionOptions(choose("permission mode", given.mode ?? modes[0] ?? "", modes)),
    model: given.model ?? model?.id,
    reasoningLevel: choose("reasoning level", level, provider.reasoningLevels.map(idOf)),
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
