import type { Facts } from "../../../schema/facts.js";
import { REASONING_LADDER } from "../../../schema/spec/provider.js";
import { declaredModes } from "../../render/model.js";
import type { Choice, ProviderModel } from "../../render/model.js";

export function declarationOf(facts: Facts, model: ProviderModel): object {
  const { provider, recipes, hostRpc } = facts.spec;
  const choice = ({ icon, ...rest }: Choice): object => ({
    ...rest,
    experimental_icon: icon && facts.glyph(icon),
  });
  const fallback = model.models.map(
    ({ id, label, description, reasoningLevels, defaultReasoningLevel, isDefault }) => ({
      id,
      displayName: label,
      description,
      supportedReasoningEfforts: reasoningLevels.map((level) => ({
        reasoningEffort: level.id,
        description: level.description ?? level.label,
      })),
      defaultReasoningEffort: defaultReasoningLevel,
      isDefault,
    }),
  );
  return {
    id: provider.id,
    displayName: provider.name,
    family: provider.family,
    icon: facts.glyph(facts.ownIcon ?? provider.icon ?? ""),
    strings: provider.strings && {
      ...provider.strings,
      expiredHint: provider.strings.expiredHint ?? provider.strings.signInHint,
    },
    maintenance: {
      health: !!recipes.health,
      usage: !!recipes.usage,
      installation: !!recipes.installation,
    },
    capabilities: {
      supportsServiceTier: model.serviceTiers !== undefined,
      supportsNativeUserQuestion: facts.says("ask"),
      supportsManualCompaction: facts.compacts,
      supportsThreadArchive: !!recipes.archive,
      supportsThreadRename: !!recipes.rename,
      fork: facts.fork,
      permissionModes: declaredModes(facts),
      // Only a gate: bb refuses a level that is not here, and takes medium where none was chosen.
      reasoningLevels: REASONING_LADDER.filter(
        (level) => level === "medium" || model.reasoningLevels.some(({ id }) => id === level),
      ),
    },
    reasoningLevels: model.reasoningLevels.map(choice),
    serviceTiers: model.serviceTiers?.map(choice),
    composerActions: provider.composerActions,
    completedTurnDisplay: provider.completedTurnDisplay,
    models: { scope: provider.modelScope, fallback },
    env: provider.envPassthrough && { passthrough: provider.envPassthrough },
    experimental_visibility: provider.visibility,
    experimental_bridgeOptions: provider.bridgeOptions,
    experimental_nativeSkillRoots: provider.skillRoots,
    experimental_nativeCommandRoots: provider.commandRoots,
    experimental_resolvesNativeRoots: hostRpc.resolveNativeRoots && true,
  };
}

export function capabilitiesOf(facts: Facts): object {
  const { agent, recipes } = facts.spec;
  return {
    grammarVersions: [3, 3],
    sessionRestore: facts.resumesBy !== undefined,
    threadArchive: !!recipes.archive,
    threadRename: !!recipes.rename,
    threadGoalClear: !!recipes.clearGoal,
    fork: facts.fork,
    approvalEnforcedBy: "runtime",
    steerMode: agent.send?.steer === undefined ? "queue" : "inject",
    skills: { configure: facts.takesSkills },
    commands: { list: !!recipes.commands },
    sessionConfig: { dynamicTools: "resume", skills: "resume" },
  };
}
