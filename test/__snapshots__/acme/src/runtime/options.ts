// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Provider } from "./provider.js";
import { Refusal } from "./refusal.js";
import type { BbTool } from "./report.js";
import { PERMISSION_MODES } from "./scope.js";
import type { Options, PermissionMode, Scope } from "./scope.js";
import { noteSecrets } from "./secrets.js";
import type { Environment } from "./transport/transport.js";
import { isRecord, oneOf, toLabel, toList } from "./values.js";

/** The model id that stands for "whatever the agent is configured to use". */
export const AGENT_DEFAULT_MODEL = "default";

/** What bb sends with each request. A choice that is left out stays as it was. */
export interface Choices {
  permissionMode: PermissionMode;
  model?: unknown;
  reasoningLevel?: unknown;
  serviceTier?: unknown;
  promptMode?: unknown;
  instructions?: unknown;
  /** Holds the settings too. */
  providerOptions?: unknown;
  env?: Environment;
  bbTools?: BbTool[];
}

export function applyChoices(scope: Scope, choices: Choices, provider: Provider): void {
  const before = scope.options;
  const model = toLabel(choices.model) ?? before.model;
  const given = isRecord(choices.providerOptions) ? choices.providerOptions : before.provider;
  scope.options = {
    permissionMode: enforceable(choices.permissionMode, provider),
    model: model === AGENT_DEFAULT_MODEL ? undefined : model,
    reasoningLevel: oneOf(
      provider.reasoningLevels,
      choices.reasoningLevel ?? before.reasoningLevel,
    ),
    serviceTier: toLabel(choices.serviceTier) ?? before.serviceTier,
    promptMode: oneOf(["plan"], choices.promptMode),
    instructions: toLabel(choices.instructions) ?? before.instructions,
    writeRoots: toList(given.additionalWorkspaceWriteRoots).flatMap((root) => toLabel(root) ?? []),
    provider: given,
  };
  const settings = Object.entries(provider.settings ?? {});
  scope.settings = Object.fromEntries(
    // A cleared text field arrives as "", and means the same as one never filled in.
    settings.map(([name, fallback]) => [
      name,
      given[name] === "" ? fallback : (given[name] ?? fallback),
    ]),
  );
  noteSecrets({ ...given, ...choices.env });
}

export function isStricter(now: Options, before: Options): boolean {
  const rank = ({ permissionMode }: Options): number => PERMISSION_MODES.indexOf(permissionMode);
  return rank(now) < rank(before) || (now.promptMode === "plan" && before.promptMode !== "plan");
}

/** The mode itself, or the nearest stricter one. Never a laxer one. */
function enforceable(mode: PermissionMode, provider: Provider): PermissionMode {
  const candidates = PERMISSION_MODES.slice(0, PERMISSION_MODES.indexOf(mode) + 1);
  const nearest = candidates.findLast((candidate) => provider.permissionModes.includes(candidate));
  if (nearest) return nearest;
  throw new Refusal(
    "invalid-params",
    `${provider.name} cannot enforce the permission mode "${mode}".`,
  );
}
