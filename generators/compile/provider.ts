import type { Read } from "../../schema/checks/values.js";
import { idOf } from "../../schema/facts.js";
import type { Facts } from "../../schema/facts.js";
import type { TransportName } from "../../schema/spec/transports.js";
import { code, literal, object, optional } from "./code.js";
import type { Code } from "./code.js";
import { Imports } from "./imports.js";
import { compileArguments, compileFunction, compileSteps } from "./value.js";

/** The settings that the bridge needs. The author's code may read any that is not secret. */
export function bridgeSettings(facts: Facts): string[] {
  const reads = facts
    .readsOf("settings")
    .filter(({ path }) => path[0] !== "provider" && path[0] !== "bbTools");
  const readsAll =
    facts.hasOwnLaunch || facts.says("hook") || reads.some(({ name }) => name === "settings");
  return Object.entries(facts.spec.settings)
    .filter(
      ([name, { secret }]) =>
        !secret && (readsAll || reads.some((read) => read.name === `settings.${name}`)),
    )
    .map(([name]) => name);
}

/** The options and settings on which it depends what rows send. */
function toldByRows(facts: Facts): string[] {
  const telling = facts.tellingRows.map(({ path }) => `${path.join("/")}/`);
  const tells = ({ path }: Read): boolean => {
    const isCondition = path.at(-1) === "if" || path.at(-2) === "when";
    const isSaid = path.some((key) => /^(send|set|keep)$/.test(String(key)));
    return isCondition
      ? telling.length > 0
      : isSaid && telling.some((row) => path.join("/").startsWith(row));
  };
  const reads = ["options", "settings"]
    .flatMap((name) => facts.readsOf(name, "dialect"))
    .filter(tells);
  // What a hook sends cannot be told, and a mode is the one thing that must never be missed.
  const modes = facts.says("hook") ? ["options.permissionMode", "options.promptMode"] : [];
  return [...new Set([...reads.map(({ name }) => name), ...modes])];
}

/** What the template of src/provider.ts needs. */
export function compileProvider(facts: Facts, servesBbTools: boolean): object {
  const { provider, agent, settings } = facts.spec;
  const imports = new Imports();
  imports.runtimeType("Provider", "provider");
  const send = { ...agent.send };
  if (facts.isCli && facts.transport.isPerTurn && !facts.passes("prompt"))
    send.prompt = "=prompt.text";
  const messages = Object.entries(send).map(([name, value]) => [
    name,
    facts.hasRequests
      ? compileSteps(value, ["agent", "send", name], imports)
      : compileFunction(value, ["agent", "send", name], imports, "message"),
  ]);
  const passes: string[] = (["instructions", "images", "files"] as const).filter(
    (name) =>
      agent.handles?.includes(name) ||
      facts.passes(`${name === "instructions" ? "options" : "prompt"}.${name}`),
  );
  if (facts.reads("attachments")) passes.push("attachments");
  const { minimumVersion, versionArgs } = facts.spec.recipes.health ?? {};
  const defaults = bridgeSettings(facts).map((name) => [name, literal(settings[name]?.default)]);
  const told = toldByRows(facts).map((read) => [
    read,
    `=${read.replace(/\.(.*)/s, (_, key) => `[${literal(key)}]`)}`,
  ]);
  const definition = object({
    id: literal(provider.id),
    pluginId: literal(facts.pluginId),
    name: literal(provider.name),
    permissionModes: literal(provider.permissionModes),
    reasoningLevels: literal(provider.reasoningLevels.map(idOf)),
    settings: defaults.length > 0 ? object(Object.fromEntries(defaults)) : undefined,
    envPassthrough: optional(provider.envPassthrough),
    resumesBy: optional(facts.resumesBy),
    checkVersion: minimumVersion
      ? code`${imports.runtime("requireVersion", "recipes/version")}(executable, ${literal({ minimumVersion, versionArgs })})`
      : undefined,
    protect: optional(agent.protect),
    toldByRows:
      told.length > 0 ? compileFunction(Object.fromEntries(told), [], imports) : undefined,
    waitsForReady: optional(facts.says("ready") || undefined),
    passes: passes.length > 0 ? literal(passes) : undefined,
    transport: TRANSPORT_CODE[agent.transport](facts, servesBbTools, imports),
    send: object(Object.fromEntries(messages)),
    dialect: imports.value("dialect", "./dialect.js"),
  });
  const { command, commandEnv } = agent;
  const executable = facts.isCli && { command, commandEnv, installHint: installHint(facts) };
  if (executable) imports.runtimeType("Executable", "transport/executable");
  const whole = facts.hasRequests
    ? code`${imports.runtime("withRequests", "thread/requests")}(${definition})`
    : definition;
  return { imports: imports.print(), executable, definition: whole };
}

function installHint({ spec: { recipes, provider } }: Facts): string | undefined {
  const { npm, command = npm ? ["npm", "install", "-g", npm] : undefined } =
    recipes.installation ?? {};
  if (command) return `Install it with: ${command.join(" ")}`;
  return provider.strings && `Install it from ${provider.strings.installUrl}`;
}

type TransportCode = (facts: Facts, servesBbTools: boolean, imports: Imports) => Code;

const onCli =
  (factory: string, module: string): TransportCode =>
  (facts, servesBbTools, imports) =>
    code`${imports.runtime(factory, module)}(${cliOf(facts, servesBbTools, imports)})`;

const TRANSPORT_CODE: Record<TransportName, TransportCode> = {
  process: onCli("processTransport", "transport/cli"),
  "per-turn": onCli("perTurnTransport", "transport/cli"),
  module: (_facts, _servesBbTools, imports) =>
    code`${imports.runtime("moduleTransport", "transport/module")}(${imports.value("agent", "./agent.js")})`,
  http: (facts, servesBbTools, imports) => {
    const server = {
      ...facts.spec.agent.server,
      takesPort: facts.reads("server.port") || undefined,
    };
    return code`${imports.runtime("httpTransport", "transport/http")}(${cliOf(facts, servesBbTools, imports)}, ${literal(server)})`;
  },
  acp: onCli("processTransport", "transport/cli"),
};

function cliOf(facts: Facts, servesBbTools: boolean, imports: Imports): Code {
  const { args, env, files, prepare, interruptSignal, send = {} } = facts.spec.agent;
  const { isPerTurn } = facts.transport;
  const readsOn =
    (["approve", "ask", "send"] as const).some((verb) => facts.says(verb)) ||
    send.steer ||
    send.interrupt;
  const cli = {
    args: args && compileArguments(args, ["agent", "args"], imports),
    env: env && compileFunction(env, ["agent", "env"], imports),
    files: files && compileFunction(files, ["agent", "files"], imports, "message"),
    takesAttachments: optional(facts.reads("attachments") || undefined),
    prepare: prepare ? imports.guardedHook(prepare) : undefined,
    serveBbTools: servesBbTools ? imports.runtime("serveBbTools", "transport/mcp") : undefined,
    interruptSignal: optional(interruptSignal),
    keepsStdin: isPerTurn && readsOn ? literal(true) : undefined,
  };
  return object(cli, code`executable`);
}
