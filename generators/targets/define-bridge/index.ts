// bb's `defineBridge` API: a declaration in the manifest, and a bridge made with the SDK.
import { parses } from "../../../schema/expressions/parse.js";
import type { Facts } from "../../../schema/facts.js";
import app from "../../../templates/plugin/define-bridge/app.tsx.hbs";
import declarationTemplate from "../../../templates/plugin/define-bridge/declaration.ts.hbs";
import host from "../../../templates/plugin/define-bridge/host.ts.hbs";
import server from "../../../templates/plugin/define-bridge/server.ts.hbs";
import { access, code, literal, object, pascalCase } from "../../compile/code.js";
import type { Code } from "../../compile/code.js";
import { Imports } from "../../compile/imports.js";
import { bridgeSettings } from "../../compile/provider.js";
import { ValueCompiler } from "../../compile/value.js";
import type { ProviderModel } from "../../render/model.js";
import { staticFiles } from "../../render/static-files.js";
import type { Source, Target, TargetInput, TargetOutput } from "../target.js";
import { gapsOf, isDerivable } from "./gaps.js";

/** The guide gives low and high. The rest are spread around them, in the ladder's order. */
const RANKS: Record<string, number> = {
  none: 0,
  low: 20,
  medium: 40,
  high: 60,
  xhigh: 70,
  ultracode: 80,
  max: 90,
  ultra: 100,
};

/** What src/host.ts already calls something else. */
const HOST_NAMES = /^(bridge|provider|defineBridge|defineHostEntry|reportHealth|undefined)$/;

export const defineBridge: Target = {
  check: gapsOf,
  serves: (recipe) => recipe === "health",
  servesBbTools: false,
  emit,
};

function emit({ facts, model }: TargetInput): TargetOutput {
  const { spec, pluginId } = facts;
  const { id, name } = spec.provider;
  const camel = pascalCase(id).replace(/^./, (letter) => letter.toLowerCase());
  const exported = HOST_NAMES.test(camel) || !parses(`=(${camel}) => 0`) ? `${camel}Bridge` : camel;
  const icon = facts.ownIcon ?? id.slice(0, 48);
  const icons: Record<string, string> = { [icon]: `icons/${id}.svg`, ...facts.icons };
  const declaration = declarationOf(facts, model, `${pluginId}/${icon}`);
  const resumes = facts.resumesBy !== undefined;
  const capabilities = {
    sessionRestore: resumes,
    threadArchive: false,
    threadRename: false,
    threadGoal: false,
    fork: "none",
    approvalEnforcedBy: "runtime",
    steer: spec.agent.send?.steer === undefined ? "queue" : "native",
  };
  const hasRenderers = spec.renderers.includes("command");
  const sources: Source[] = [
    {
      path: "src/declaration.ts",
      template: declarationTemplate,
      data: { pluginId, declaration, capabilities },
    },
    {
      path: "src/host.ts",
      template: host,
      data: {
        exported,
        role: object({ [id]: exported as Code }),
        resumes,
        hasHealth: !!spec.recipes.health,
      },
    },
    { path: "src/server.ts", template: server, data: serverData(facts) },
  ];
  if (hasRenderers)
    sources.push({ path: "src/app.tsx", template: app, data: { key: `${id}:command` } });

  const settings = settable(facts).map((key) => [
    key,
    { type: "string", label: spec.settings[key]?.label, required: false },
  ]);
  const bb = {
    id: pluginId,
    name,
    description: spec.agent.command
      ? `Run bb threads with ${spec.agent.command}`
      : model.description,
    category: "providers",
    server: "./src/server.ts",
    app: hasRenderers ? "./src/app.tsx" : undefined,
    host: "./src/host.ts",
    contracts: "./src/contracts.ts",
    provides: { "providers/hooks": { version: "1.0.0" } },
    requires: { "providers/registry": "^1.0.0" },
    contributes: {
      providers: [declaration],
      hostRoles: [
        { role: "provider-bridge", name: id, launch: { kind: "module", export: exported } },
      ],
      settings: settings.length > 0 ? Object.fromEntries(settings) : undefined,
      slots: hasRenderers ? ["timeline.row"] : undefined,
      icons: {
        plugin: `./${icons[icon]}`,
        named: Object.fromEntries(Object.entries(icons).map(([key, path]) => [key, `./${path}`])),
      },
    },
  };
  return {
    manifest: { bb, dependencies: { "@get-bb/plugin-providers": "*", "@get-bb/plugin-sdk": "*" } },
    sources,
    files: [
      ...staticFiles("define-bridge"),
      ...(hasRenderers
        ? [
            ...staticFiles("define-bridge-app"),
            ...staticFiles("define-bridge-command-row", "needed"),
          ]
        : []),
    ],
    icons: Object.values(icons),
    kit: ["test/kit/define-bridge/sdk.ts"],
    hasRenderers,
  };
}

function declarationOf(facts: Facts, model: ProviderModel, icon: string): object {
  const { provider, recipes } = facts.spec;
  const { id, name } = provider;
  return {
    id,
    family: provider.family ?? "native",
    bridge: id,
    icon,
    strings: {
      name,
      short: provider.shortName ?? name.split(/\s/)[0],
      description: model.description,
      modelBrandPrefix: null,
    },
    permissionModes: provider.permissionModes,
    reasoningLevels: model.reasoningLevels.map((level) => ({
      id: level.id,
      label: level.label,
      rank: RANKS[level.id],
      description: level.description ?? level.label,
    })),
    serviceTiers: [],
    fork: "none",
    nativeUserQuestion: false,
    manualCompaction: false,
    maintenance: { health: !!recipes.health, usage: false, installation: false },
    visibility: "always",
    features: [],
    composerActions: [],
    approvals: facts.says("approve") ? ["command"] : [],
    extensionKinds: [],
    interactionKinds: [],
    models: {
      catalog: "fallback-only",
      fallback: model.models.map(({ isDefault, ...rest }) => ({
        ...rest,
        reasoningLevels: rest.reasoningLevels.map((level) => level.id),
        serviceTiers: [],
        isDefault,
      })),
    },
    skills: { scanRoots: [], discover: false },
    bridgeOptions: provider.bridgeOptions ?? {},
  };
}

function settable({ spec }: Facts): string[] {
  return Object.entries(spec.settings).flatMap(([key, { type, secret }]) =>
    type === "string" && !secret ? key : [],
  );
}

function serverData(facts: Facts): object {
  const { settings, provider } = facts.spec;
  const imports = new Imports();
  const compiler = new ValueCompiler(imports);
  const derivable = Object.entries(provider.providerOptions ?? {}).filter(([key]) =>
    isDerivable(facts, key),
  );
  const options = object(
    compiler.fields(Object.fromEntries(derivable), {
      path: ["provider", "providerOptions"],
      depth: 0,
    }),
  );

  const valueOf = (key: string): Code => {
    const fallback = settings[key]?.default;
    if (!settable(facts).includes(key)) return literal(fallback);
    const stored = access(code`settings`, key, false);
    return fallback === undefined ? stored : code`${stored} || ${literal(fallback)}`;
  };
  const entries = Object.entries(settings).flatMap(([key, { env }]) =>
    env ? code`${env as Code}: ${valueOf(key)}` : [],
  );
  const read = bridgeSettings(facts).filter((key) => settable(facts).includes(key));
  if (read.length > 0) {
    const json = code`JSON.stringify(${object(Object.fromEntries(read.map((key) => [key, valueOf(key)])))})`;
    entries.push(
      code`[${imports.runtime("SETTINGS_VARIABLE", "define-bridge/settings")}]: ${json}`,
    );
  }
  const variables =
    entries.length > 0
      ? code`${imports.runtime("variables", "server")}({ ${entries} })`
      : code`({})`;
  const bridgeEnv = code`(${/\bsettings[.[]/.test(variables) ? code`{ settings }` : code``}) => ${variables}`;
  return { imports: imports.print(), deriveProviderOptions: compiler.arrow(options), bridgeEnv };
}
