// From a checked spec to files in memory. Nothing here reads or writes the plugin's folder.
import { dirname, join, relative, sep } from "node:path";
import type { Facts } from "../../schema/facts.js";
import type { LoadedSpec } from "../../schema/load.js";
import { PACKAGE_ROOT, templatePath } from "../../schema/package-paths.js";
import { InputError } from "../../schema/problem.js";
import type { Problem } from "../../schema/problem.js";
import agent from "../../templates/plugin/agent.ts.hbs";
import dialect from "../../templates/plugin/dialect.ts.hbs";
import events from "../../templates/plugin/events.ts.hbs";
import fixture from "../../templates/plugin/fixture.ts.hbs";
import hookTypes from "../../templates/plugin/hook-types.ts.hbs";
import overview from "../../templates/plugin/PLUGIN_OVERVIEW.md.hbs";
import prettierIgnore from "../../templates/plugin/prettierignore.hbs";
import provider from "../../templates/plugin/provider.ts.hbs";
import readme from "../../templates/plugin/README.md.hbs";
import recipes from "../../templates/plugin/recipes.ts.hbs";
import schemas from "../../templates/plugin/schemas.ts.hbs";
import type { Dictionary } from "../../templates/runtime/values.js";
import { compileDialect } from "../compile/dialect.js";
import { compileHookTypes, uniqueHooks } from "../compile/hooks.js";
import { compileProvider } from "../compile/provider.js";
import { compileRecipes } from "../compile/recipes.js";
import { compileEvents, compileSchemas, TypeNames } from "../compile/types.js";
import type { Tracer } from "../compile/value.js";
import { OVERVIEW_FILE } from "../project/file-names.js";
import { advisoriesFor, inheritedFiles, presetFiles } from "../project/presets.js";
import { bb } from "../targets/bb/index.js";
import { defineBridge } from "../targets/define-bridge/index.js";
import type { TargetName } from "../targets/names.js";
import type { Source, Target } from "../targets/target.js";
import type { Formatter } from "./format.js";
import { manifestOf } from "./manifest.js";
import { fixtureOf, resolveModel } from "./model.js";
import type { PluginFile } from "./plugin-files.js";
import { libraryFiles, readSource, staticFiles } from "./static-files.js";
import { fill } from "./template.js";

const TARGETS: Record<TargetName, Target> = { bb, "define-bridge": defineBridge };

export interface Rendered {
  target: TargetName;
  preset?: string;
  files: PluginFile[];
  manifest: Dictionary;
  /** The functions that src/hooks.ts must export. */
  hooks: string[];
  icons: string[];
  /** Its bases and event schemas, by their paths from the plugin. */
  inputs: string[];
  formatted?: string;
  warnings: Problem[];
}

export interface RenderOptions {
  preset?: string;
  /** Left out for code that is run once and never read. */
  formatter?: Formatter;
  tracer?: Tracer;
}

/** The spec's warnings and the target's. Throws if the target cannot take the spec. */
export function checkTarget(
  { facts, source, warnings }: LoadedSpec,
  target: TargetName,
): Problem[] {
  const problems = [
    ...warnings,
    ...[...TARGETS[target].check(facts), ...advisoriesFor(facts.spec)].map((finding) =>
      source.locate(finding),
    ),
  ];
  if (problems.some(({ severity }) => severity === "error")) throw new InputError(problems);
  return problems;
}

export async function render(
  loaded: LoadedSpec,
  targetName: TargetName,
  options: RenderOptions = {},
): Promise<Rendered> {
  const { facts } = loaded;
  const warnings = checkTarget(loaded, targetName);
  const target = TARGETS[targetName];
  const model = resolveModel(facts);
  const types = new TypeNames(facts.spec);
  const output = target.emit({ facts, model, types });
  const servesBbTools = target.servesBbTools && facts.reads("mcp");
  const about = {
    ...facts.spec.provider,
    description: model.description,
    command: facts.spec.agent.command,
    modes: facts.spec.provider.permissionModes.join(", "),
    isFullOnly: facts.spec.provider.permissionModes.every((mode) => mode === "full"),
  };

  const sources: Source[] = [
    ...output.sources,
    ...engineSources(facts, types, target, servesBbTools, options.tracer),
    { path: "README.md", template: readme, data: about, owner: "starter" },
    { path: OVERVIEW_FILE, template: overview, data: about, owner: "starter", isUpgraded: true },
  ];
  sources.push(...(await typeSources(facts, types)));
  const filled = await Promise.all(sources.map((source) => toFile(source, options)));
  const icon = readSource(templatePath("plugin", "icon.svg"));
  const ofPreset = [...presetFiles(options.preset, targetName), ...inheritedFiles(loaded)];
  const files: PluginFile[] = [
    ...filled.filter(({ path }) => !ofPreset.some((file) => file.path === path)),
    ...output.files,
    ...staticFiles("common"),
    ...staticFiles("starters", "starter"),
    ...ofPreset,
    ...[...new Set(output.icons)]
      .filter((path) => !ofPreset.some((file) => file.path === path))
      .map((path): PluginFile => ({ path, content: icon, owner: "needed" })),
    {
      path: "provider.schema.json",
      content: readSource(join(PACKAGE_ROOT, "schema", "provider.schema.json")),
      owner: "generated",
    },
  ];
  const guesser = facts.hasRequests ? ["test/kit/transcripts/guess-requests.ts"] : [];
  files.push(...libraryFiles(files, [...output.kit, ...guesser, "src/runtime/index.ts"]));
  files.push(ignoreList(files));
  files.sort((left, right) => (left.path < right.path ? -1 : 1));
  const hooks = uniqueHooks(facts).map(({ name }) => name);
  return {
    target: targetName,
    preset: options.preset,
    files,
    manifest: manifestOf(facts, output, files),
    hooks,
    icons: output.icons,
    inputs: loaded.inputs.map(({ file }) =>
      relative(dirname(loaded.source.file), file).replaceAll(sep, "/"),
    ),
    formatted: options.formatter?.proofs,
    warnings,
  };
}

async function typeSources(facts: Facts, types: TypeNames): Promise<Source[]> {
  const sources: Source[] = [];
  const [eventTypes, otherTypes] = await Promise.all([compileEvents(types), compileSchemas(types)]);
  const hasGuards = eventTypes.some(({ guard }) => guard);
  if (eventTypes.length > 0)
    sources.push({
      path: "src/events.ts",
      template: events,
      data: { events: eventTypes, hasGuards },
    });
  if (otherTypes.length > 0)
    sources.push({ path: "src/schemas.ts", template: schemas, data: { schemas: otherTypes } });
  if (facts.hooks.length > 0)
    sources.push({
      path: "src/hook-types.ts",
      template: hookTypes,
      data: compileHookTypes(facts, types),
    });
  return sources;
}

function engineSources(
  facts: Facts,
  types: TypeNames,
  target: Target,
  servesBbTools: boolean,
  tracer?: Tracer,
): Source[] {
  const sources: Source[] = [
    { path: "src/provider.ts", template: provider, data: compileProvider(facts, servesBbTools) },
    { path: "src/dialect.ts", template: dialect, data: compileDialect(facts, types, tracer) },
    { path: "test/fixture.ts", template: fixture, data: { fixture: fixtureOf(facts) } },
  ];
  const compiled = compileRecipes(facts, target.serves);
  if (compiled.recipes.length > 0)
    sources.push({ path: "src/recipes.ts", template: recipes, data: compiled });
  if (!facts.isCli)
    sources.push({ path: "src/agent.ts", template: agent, data: {}, owner: "needed" });
  return sources;
}

async function toFile(
  { path, template, data, owner = "generated", isUpgraded }: Source,
  { formatter }: RenderOptions,
): Promise<PluginFile> {
  const content = fill(template, data);
  if (!formatter || !/\.tsx?$/.test(path)) return { path, content, owner, isUpgraded };
  return { path, content: await formatter.format(content, path), owner };
}

/** A formatter that rewrote generated files would make them look edited. */
function ignoreList(files: PluginFile[]): PluginFile {
  const generated = files.filter(({ owner }) => owner === "generated");
  const paths = new Set(
    generated.map(({ path }) => path.replace(/^(src\/runtime\/|test\/kit\/).*/, "$1")),
  );
  return {
    path: ".prettierignore",
    content: fill(prettierIgnore, { paths: [...paths].sort() }),
    owner: "generated",
  };
}
