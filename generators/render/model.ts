// The spec with its defaults filled in, as every target needs it.
import { idOf } from "../../schema/facts.js";
import type { Facts } from "../../schema/facts.js";
import { PERMISSION_MODES } from "../../templates/runtime/contract/scope.js";
import type { PermissionMode } from "../../templates/runtime/contract/scope.js";
import { AGENT_DEFAULT_MODEL } from "../../templates/runtime/thread/choices.js";
import type { Fixture } from "../../templates/testing/fixture.js";

export interface Choice {
  id: string;
  label: string;
  description?: string;
  icon?: string;
}

export interface Model {
  id: string;
  label: string;
  description: string;
  reasoningLevels: Choice[];
  defaultReasoningLevel: string;
  isDefault: boolean;
}

export interface ProviderModel {
  description: string;
  reasoningLevels: Choice[];
  serviceTiers?: Choice[];
  models: Model[];
}

/** bb starts a thread in auto if that is declared, and else in full. The engine runs it as accept-edits. */
export function declaredModes({ spec: { provider } }: Facts): PermissionMode[] {
  const modes = provider.permissionModes;
  const addsAuto = modes.includes("accept-edits");
  return PERMISSION_MODES.filter((mode) => modes.includes(mode) || (mode === "auto" && addsAuto));
}

export function titleCase(id: string): string {
  return id
    .replace(/-+/g, " ")
    .trim()
    .replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

function toChoice(given: string | (Partial<Choice> & { id: string })): Choice {
  const id = idOf(given);
  return {
    id,
    label: id === "xhigh" ? "Extra high" : titleCase(id) || id,
    ...(typeof given === "object" && given),
  };
}

export function resolveModel({ spec: { provider, agent } }: Facts): ProviderModel {
  const reasoningLevels = provider.reasoningLevels.map(toChoice);
  const declared = provider.models ?? [{ id: AGENT_DEFAULT_MODEL }];
  const defaultModel =
    declared.find((model) => model.default) ??
    declared.find((model) => model.default !== false) ??
    declared[0];
  const models = declared.map((model): Model => {
    const levels = reasoningLevels.filter(
      (level) => model.reasoningLevels?.some((id) => id === level.id) ?? true,
    );
    const isAgentsChoice = model.id === AGENT_DEFAULT_MODEL;
    const label = model.label ?? (isAgentsChoice ? "Default" : model.id);
    return {
      id: model.id,
      label,
      description:
        model.description ??
        (isAgentsChoice ? "The model that the agent is configured to use" : label),
      reasoningLevels: levels,
      defaultReasoningLevel:
        model.defaultReasoningLevel ??
        (levels.find(({ id }) => id === "medium") ?? levels[0])?.id ??
        "none",
      isDefault: model === defaultModel,
    };
  });
  // The marketplace wants a verb first, and each separate install named.
  const needs = agent.command ? `. Needs the ${agent.command} command, installed separately` : "";
  const description = provider.description ?? `Run bb threads with ${provider.name}${needs}`;
  return {
    description,
    reasoningLevels,
    serviceTiers: provider.serviceTiers?.map(toChoice),
    models,
  };
}

/** What the generated tests need to know about the spec. */
export function fixtureOf({ spec: { agent, testing, recipes }, isCli }: Facts): Fixture {
  const { fakeAgent, fakeService, prompts } = testing;
  // A module with prompts of its own is known to run in tests.
  const hasFake = (isCli ? fakeAgent : (fakeService ?? prompts)) ? true : undefined;
  const { command, commandEnv } = agent;
  const run = (["fork", "commands", "archive"] as const).filter(
    (name) => recipes[name] && !(name === "fork" && recipes.fork?.copyKept),
  );
  return {
    command,
    commandEnv,
    fakeAgent,
    fakeService,
    hasFake,
    recipes: hasFake || run.length === 0 ? undefined : run,
    prompts: { hello: "hello", ...prompts },
  };
}
