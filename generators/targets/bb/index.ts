// bb as released: a declaration made in code, and a plain object for a bridge.
import app from "../../../templates/plugin/bb/app.tsx.hbs";
import contracts from "../../../templates/plugin/bb/contracts.ts.hbs";
import declarationTemplate from "../../../templates/plugin/bb/declaration.ts.hbs";
import extensionRow from "../../../templates/plugin/bb/extension-row.tsx.hbs";
import host from "../../../templates/plugin/bb/host.ts.hbs";
import server from "../../../templates/plugin/bb/server.ts.hbs";
import { pascalCase, UniqueNames } from "../../compile/code.js";
import { staticFiles } from "../../render/static-files.js";
import type { Source, Target, TargetInput, TargetOutput } from "../target.js";
import { capabilitiesOf, declarationOf } from "./declaration.js";
import { hostData } from "./host.js";
import { serverData } from "./server.js";

/** The first version known to have all that a generated server calls. */
const OLDEST_SDK = "0.4.88";
/** The first version known to take a select's labels. */
const LABELS_SDK = "0.6.56";

export const bb: Target = { check: () => [], serves: () => true, servesBbTools: true, emit };

function emit(input: TargetInput): TargetOutput {
  const { facts, model, types } = input;
  const { spec, pluginId } = facts;
  const declaration = declarationOf(facts, model);
  const names = new UniqueNames();
  // Released bb draws commands itself, so that renderer waits for the other target.
  const renderers = spec.renderers
    .filter((name) => name !== "command")
    .map((name) => ({
      name,
      kind: name === "tool" ? name : `${pluginId}/${name}`,
      component: names.take(`${pascalCase(name)}Row`),
    }));
  const methods = Object.keys(spec.hostRpc).map((name) => ({
    name,
    input: types.validator("hostRpc", name, "input"),
    output: types.validator("hostRpc", name, "output"),
  }));
  const hasRenderers = renderers.length > 0;

  const sources: Source[] = [
    {
      path: "src/declaration.ts",
      template: declarationTemplate,
      data: { pluginId, declaration, capabilities: capabilitiesOf(facts) },
    },
    { path: "src/host.ts", template: host, data: hostData(input) },
    { path: "src/server.ts", template: server, data: serverData(input) },
  ];
  if (methods.length > 0)
    sources.push({ path: "src/contracts.ts", template: contracts, data: { methods } });
  if (hasRenderers) sources.push({ path: "src/app.tsx", template: app, data: { renderers } });
  for (const { name, component } of renderers.filter(({ kind }) => kind !== "tool")) {
    const data = { component, validator: types.validator("extensions", name, "item") };
    sources.push({ path: `src/rows/${name}.tsx`, template: extensionRow, data, owner: "needed" });
  }

  const icons = Object.entries(facts.icons).map(([name, path]) => [name, `./${path}`]);
  const branding = {
    icon: facts.ownIcon ? `./${facts.icons[facts.ownIcon]}` : spec.provider.icon,
    experimental_icons: icons.length > 0 ? Object.fromEntries(icons) : undefined,
  };
  const entries = {
    server: "./src/server.ts",
    host: "./src/host.ts",
    app: hasRenderers ? "./src/app.tsx" : undefined,
  };
  const hasLabels = Object.values(spec.settings).some(({ optionLabels }) => optionLabels);
  const floor = hasLabels ? LABELS_SDK : OLDEST_SDK;
  return {
    manifest: {
      engines: { bbPluginSdk: `>=${floor}` },
      bb: { name: spec.provider.name, description: model.description, branding, ...entries },
      bbProvider: declaration,
    },
    sources,
    files: [
      ...staticFiles("bb"),
      ...(hasRenderers ? staticFiles("bb-app") : []),
      ...(spec.renderers.includes("tool") ? staticFiles("bb-tool-row", "needed") : []),
    ],
    icons: Object.values(facts.icons),
    kit: [
      "test/kit/sdk.ts",
      "test/kit/host/bootstrap.mjs",
      "test/kit/transcripts/playback.ts",
      "test/kit/index.ts",
    ],
    hasRenderers,
  };
}
