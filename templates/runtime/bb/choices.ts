// bb's request parameters in the engine's terms.
import { invalid, requireParts, requireText } from "../contract/refusal.js";
import { PERMISSION_MODES } from "../contract/scope.js";
import type { BbTool } from "../contract/sink.js";
import type { Provider } from "../provider.js";
import { noteSecrets } from "../secrets.js";
import type { Choices } from "../thread/choices.js";
import type { Input } from "../thread/prompt.js";
import type { Environment } from "../transport/transport.js";
import { isRecord, oneOf } from "../values.js";
import type { Dictionary } from "../values.js";

/** The bridge's own variables stay with the bridge; the session's go on top. */
export function childEnvironment(provider: Provider, envVars: unknown): Environment {
  const isInherited = (name: string): boolean =>
    name.startsWith("BB_")
      ? !!provider.envPassthrough?.includes(name)
      : name !== "ELECTRON_RUN_AS_NODE";
  const inherited = Object.entries(process.env).filter(([name]) => isInherited(name));
  const given = Object.entries(isRecord(envVars) ? envVars : {});
  const env = Object.fromEntries([
    ...inherited,
    ...given.filter(([, value]) => typeof value === "string"),
  ]);
  noteSecrets(env);
  return env;
}

export function readChoices(params: Dictionary, provider: Provider): Choices {
  const { options, dynamicTools } = params;
  const permissionMode = oneOf(PERMISSION_MODES, options?.permissionMode);
  if (!permissionMode)
    throw invalid("options.permissionMode", `one of ${PERMISSION_MODES.join(", ")}`);
  // Older versions of bb send `{}` on turns, which means "as before".
  const hasVariables = Object.keys(options.envVars ?? {}).length > 0;
  return {
    ...options,
    permissionMode,
    env: hasVariables ? childEnvironment(provider, options.envVars) : undefined,
    bbTools: Array.isArray(dynamicTools) ? dynamicTools.filter(isTool) : undefined,
  };
}

function isTool(tool: unknown): tool is BbTool {
  return isRecord(tool) && typeof tool.name === "string";
}

export function readInput(params: Dictionary): Input {
  const requestId = requireText(params, "clientRequestId");
  // bb would drop the batch that echoed a malformed id, and the turn's opening with it.
  if (!/^creq_[2-9a-kmnp-z]{10}$/.test(requestId))
    throw invalid("clientRequestId", "an id made by bb");
  return { requestId, parts: requireParts(params) };
}
