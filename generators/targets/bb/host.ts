import { code, literal, name } from "../../compile/code.js";
import type { Code } from "../../compile/code.js";
import { Imports } from "../../compile/imports.js";
import type { TargetInput } from "../target.js";

/** What the template of src/host.ts needs. */
export function hostData({ facts }: TargetInput): object {
  const { recipes } = facts.spec;
  const imports = new Imports();
  const rpc = facts.hooks.flatMap(({ name: hook, role }) =>
    role.startsWith("hostRpc.")
      ? { method: name(role.slice("hostRpc.".length)), handler: imports.guardedHook(hook) }
      : [],
  );
  if (rpc.length > 0) {
    imports.value("experimental_defineHostEntry", "@get-bb/plugin-sdk/host");
    imports.value("hostContract", "./contracts.js");
  }

  const recipe = (symbol: string): Code => imports.value(symbol, "./recipes.js");
  const probe = (symbol: string): Code => code`bridge.probe(${recipe(symbol)})`;
  const onSession = (symbol: string, ...otherwise: Code[]): Code =>
    code`bridge.onSession(${[recipe(symbol), ...otherwise]})`;
  const declared = (symbol: string): Code => imports.value(symbol, "./declaration.js");
  const copy = recipes.fork && !recipes.fork.copyKept ? [recipe("copySession")] : [];
  const methods = {
    initialize: code`bridge.initialize(${declared("CAPABILITIES")})`,
    "model/list": recipes.models
      ? probe("listModels")
      : code`bridge.probe(${imports.runtime("modelsResult", "recipes/models")}(${declared("DECLARATION")}))`,
    "thread/start": code`bridge.startThread`,
    "thread/resume": code`bridge.resumeThread`,
    "thread/fork":
      facts.fork !== "none" && code`bridge.forkThread(${[literal(facts.fork), ...copy]})`,
    "turn/start": code`bridge.startTurn`,
    "turn/steer": code`bridge.steerTurn`,
    "thread/stop": code`bridge.stopThread`,
    "thread/discard": code`bridge.discardThread`,
    "thread/name/set": recipes.rename && onSession("rename"),
    "thread/archive": recipes.archive && onSession("archive"),
    "thread/unarchive": recipes.unarchive && onSession("unarchive"),
    "thread/goal/clear": recipes.clearGoal && onSession("clearGoal", literal({ cleared: false })),
    "skills/configure": facts.takesSkills && code`bridge.configureSkills`,
    "commands/list": recipes.commands && probe("listCommands"),
    "provider/health": recipes.health && probe("reportHealth"),
    "provider/usage": recipes.usage && probe("reportUsage"),
    "provider/installation/status": recipes.installation && probe("reportInstallation"),
    "provider/installation/run": recipes.installation && probe("planInstallation"),
  };
  imports.value("provider", "./provider.js");
  imports.runtime("Bridge", "bb/bridge");
  const answered = Object.entries(methods).flatMap(([method, handler]) =>
    handler ? { method, handler } : [],
  );
  return { imports: imports.print(), methods: answered, rpc };
}
