// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { isRecord, toLabel, toList } from "../values.js";
import type { Loose } from "../values.js";
import type { Recipe } from "./context.js";

/** A model as a recipe or hook lists it. A plain id is one too. */
export interface ListedModel {
  id: string;
  label?: string;
  description?: string;
  reasoningLevels?: string[];
  default?: boolean;
}

interface Effort {
  reasoningEffort: string;
  description: string;
}

interface DeclaredModel {
  id: string;
  displayName: string;
  description: string;
  supportedReasoningEfforts: readonly Effort[];
  defaultReasoningEffort: string;
  isDefault: boolean;
}

interface Declared {
  models: { fallback: readonly DeclaredModel[] };
  reasoningLevels: readonly { id: string; label: string; description?: string }[];
}

/** The answer to `model/list`: the declared models, then any that the recipe finds. */
export function modelsResult(
  declaration: Declared,
  recipe?: Recipe<(ListedModel | string)[]>,
): Recipe<object> {
  const declared = declaration.models.fallback;
  return async (context) => {
    const models = new Map(declared.map((model) => [model.id, model]));
    let defaultId = declared.find((model) => model.isDefault)?.id;
    for (const entry of toList(await recipe?.(context))) {
      const listed = isRecord(entry) ? entry : { id: entry };
      const id = toLabel(listed.id, 512);
      if (id === undefined) continue;
      if (!models.has(id)) models.set(id, toModel(id, listed, declaration));
      if (listed.default) defaultId = id;
    }
    const list = [...models.values()].map((model) => ({
      ...model,
      model: model.id,
      // A declaration must name a level. Here, none at all takes the control out of the picker.
      supportedReasoningEfforts: hasLevels(model) ? model.supportedReasoningEfforts : [],
      isDefault: model.id === defaultId,
    }));
    return { models: list, selectedOnlyModels: [] };
  };
}

function hasLevels({ supportedReasoningEfforts }: DeclaredModel): boolean {
  return supportedReasoningEfforts.some(({ reasoningEffort }) => reasoningEffort !== "none");
}

function toModel(id: string, listed: Loose, { models, reasoningLevels }: Declared): DeclaredModel {
  const named = reasoningLevels.filter((level) =>
    toList(listed.reasoningLevels).includes(level.id),
  );
  const levels = named.length > 0 ? named : reasoningLevels;
  const usual = models.fallback.find((model) => model.isDefault)?.defaultReasoningEffort;
  return {
    id,
    displayName: toLabel(listed.label, 512) ?? id,
    description: toLabel(listed.description, 512) ?? "",
    supportedReasoningEfforts: levels.map((level) => ({
      reasoningEffort: level.id,
      description: level.description ?? level.label,
    })),
    defaultReasoningEffort: (levels.find((level) => level.id === usual) ?? levels[0])?.id ?? "none",
    isDefault: false,
  };
}
