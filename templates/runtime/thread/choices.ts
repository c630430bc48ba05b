import { Refusal } from "../contract/refusal.js";
import { PERMISSION_MODES } from "../contract/scope.js";
import type { Environment, Options, PermissionMode, Scope } from "../contract/scope.js";
import type { BbTool } from "../contract/sink.js";
import type { Provider } from "../provider.js";
import { noteSecrets } from "../secrets.js";
import { isRecord, oneOf, toLabel, toList } from "../values.js";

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

/** The choices in force. Only this sets the scope's `options` and `settings`. */
export class Chosen {
  env: Environment = {};
  bbTools: BbTool[] = [];
  private readonly provider: Provider;
  private readonly scope: Pick<Scope, "options" | "settings">;

  constructor(provider: Provider, scope: Scope) {
    this.provider = provider;
    this.scope = scope;
  }

  apply(choices: Choices): void {
    const { provider, scope } = this;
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
      writeRoots: toList(given.additionalWorkspaceWriteRoots).flatMap(
        (root) => toLabel(root) ?? [],
      ),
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
    this.env = choices.env ?? this.env;
    this.bbTools = choices.bbTools ?? this.bbTools;
    noteSecrets({ ...given, ...this.env });
  }
}

export function isStricter(now: Options, before: Options): boolean {
  const rank = ({ permissionMode }: Options): number => PERMISSION_MODES.indexOf(permissionMode);
  return rank(now) < rank(before) || (now.promptMode === "plan" && before.promptMode !== "plan");
}

/** The mode itself, or the nearest stricter one. Never a laxer one. */
function enforceable(mode: PermissionMode, { name, permissionModes }: Provider): PermissionMode {
  const candidates = PERMISSION_MODES.slice(0, PERMISSION_MODES.indexOf(mode) + 1);
  const nearest = candidates.findLast((candidate) => permissionModes.includes(candidate));
  if (nearest) return nearest;
  throw new Refusal("invalid-params", `${name} cannot enforce the permission mode "${mode}".`);
}
