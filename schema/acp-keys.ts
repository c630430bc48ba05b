// `agent.acp` has short ways to write some arguments, requests and a recipe. This spells them out.
import type { Dictionary } from "../templates/runtime/values.js";
import type { Findings } from "./checks/findings.js";
import type { Spec, Value } from "./spec/index.js";

type Keys = NonNullable<Spec["agent"]["acp"]>;
type Levels = NonNullable<Keys["reasoningCli" | "nativeReasoning"]>;

const PATH = ["agent", "acp"];

/** These keys hold plain words. */
const plain = (word: string): string => (word.startsWith("=") ? `=${JSON.stringify(word)}` : word);

/** `own` is the spec as it was written, before its defaults. */
export function spellOut(spec: Spec, own: Dictionary, found: Findings): void {
  const { agent, provider, recipes } = spec;
  const { cwd, dialect, modelCli, reasoningCli, nativeReasoning, permissionCli } = agent.acp ?? {};
  const gone = (key: string, what: string): void =>
    found.warn(
      [...PATH, key],
      `${key} has no effect: ${what}.`,
      "Remove it. The changelog has the step.",
    );
  if (cwd !== undefined) gone("cwd", "the agent starts in the thread's workspace");
  if (dialect !== undefined && dialect !== "acp")
    gone("dialect", "bb's own ACP dialects are not used");

  // Some agents keep their settings in a file of their own name.
  const command = /[\w-]+$/.exec(agent.command ?? "")?.[0];
  if (command) agent.protect?.push(`${command}.json*`);

  const args = [...(agent.args ?? [])];
  const steps = [agent.send?.prompt ?? []].flat();
  const without = (name: string): void =>
    void steps.splice(0, Infinity, ...steps.filter((step) => !JSON.stringify(step).includes(name)));
  const levelOf = (key: string, levels: Levels): Value => {
    const { supportedLevels, levelValues = {}, defaultLevel } = levels;
    found.unique([...PATH, key, "supportedLevels"], supportedLevels);
    for (const level of [defaultLevel, ...Object.keys(levelValues)])
      if (level && !supportedLevels.some((each) => each === level))
        found.error([...PATH, key], `"${level}" is not in supportedLevels.`);
    if (!own.provider?.reasoningLevels) {
      provider.reasoningLevels = [...new Set(supportedLevels)];
      if (defaultLevel && supportedLevels.includes(defaultLevel))
        provider.models ??= [{ id: "default", defaultReasoningLevel: defaultLevel }];
    }
    without("options.reasoningLevel");
    const words = supportedLevels.map((level) => [level, plain(levelValues[level] ?? level)]);
    return { $match: "=options.reasoningLevel", ...Object.fromEntries(words) };
  };

  if (permissionCli) {
    const {
      full = [],
      workspaceWrite = [],
      readonly = workspaceWrite,
      insertAfterArgs = 0,
    } = permissionCli;
    if (full.length + workspaceWrite.length + readonly.length === 0)
      found.error([...PATH, "permissionCli"], "Give the arguments of at least one mode.");
    const [plan, $else] = [readonly.map(plain), workspaceWrite.map(plain)];
    args.splice(insertAfterArgs, 0, {
      $match: "=options.promptMode ?? options.permissionMode",
      plan,
      full: full.map(plain),
      $else,
    });
  }
  if (reasoningCli) args.unshift([plain(reasoningCli.flag), levelOf("reasoningCli", reasoningCli)]);
  if (nativeReasoning) {
    const value = levelOf("nativeReasoning", nativeReasoning);
    const params = {
      sessionId: "=session.resumeId",
      configId: plain(nativeReasoning.configId),
      value,
    };
    steps.splice(-1, 0, {
      $if: "=options.reasoningLevel",
      request: "session/set_config_option",
      params,
    });
  }
  if (modelCli?.listArgs.length) {
    // A line is an id, or "id - Name".
    const listed = String.raw`output.lines.map((line) => line.trim().match(/^(\S+)(?: - (.+))?$/)).filter(Boolean).map((found) => ({ id: found[1], label: found[2] }))`;
    const first = `${JSON.stringify(modelCli.primaryModels)}.map((id) => ${listed}.find((model) => model.id === id))`;
    recipes.models = { args: modelCli.listArgs.map(plain), list: `=${first}.concat(${listed})` };
    if (modelCli.selectFlag) {
      args.unshift([plain(modelCli.selectFlag), "=options.model"]);
      without("options.model");
    }
  }
  if (agent.acp) Object.assign(agent, { args, send: { ...agent.send, prompt: steps } });
}
