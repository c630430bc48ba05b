import { existsSync } from "node:fs";
import { join } from "node:path";
import { isScalar } from "yaml";
import type { Facts } from "../../schema/facts.js";
import type { LoadedSpec } from "../../schema/load.js";
import { PACKAGE_ROOT, templatePath } from "../../schema/package-paths.js";
import type { Finding, Path } from "../../schema/problem.js";
import type { Spec } from "../../schema/spec/index.js";
import { YamlSource } from "../../schema/yaml/source.js";
import starter from "../../templates/starter/provider.yaml.hbs";
import { titleCase } from "../render/model.js";
import type { PluginFile } from "../render/plugin-files.js";
import { copied, readSource, readTree } from "../render/static-files.js";
import { fill, toYaml } from "../render/template.js";
import type { TargetName } from "../targets/names.js";
import { HOOKS_FILE, SPEC_FILE } from "./file-names.js";
import { presetNames, STARTER } from "./preset-names.js";

/** A spec, and the files of the author's that go with it. */
export interface Seed {
  preset?: string;
  spec: string;
  files: Map<string, string>;
}

/** The first comment of its spec. */
export function describePreset(name: string): string {
  return /^# (?!yaml-language-server)(.*)/m.exec(specOf(name, name))?.[1] ?? "";
}

export function readPreset(name: string, id: string): Seed {
  const folder =
    name === STARTER ? templatePath(STARTER, "files") : templatePath("presets", name, "files");
  return {
    preset: name,
    spec: specOf(name, id),
    files: existsSync(folder) ? readTree(folder) : new Map(),
  };
}

/** What a preset's history.json says of its earlier releases. */
interface History {
  /** What they got wrong. `has` and `lacks` are patterns for a copy's spec, as JSON. */
  advisories?: { has: string; lacks: string; message: string }[];
  /** By path under files/: the versions that it takes the place of. */
  replaces?: Record<string, PluginFile["replaces"]>;
}

function historyOf(name: string): History {
  const file = templatePath("presets", name, "history.json");
  return existsSync(file) ? JSON.parse(readSource(file)) : {};
}

/** What a preset adds at every run: its generated code, and the starter files that can be upgraded. */
export function presetFiles(name: string | undefined, target: TargetName): PluginFile[] {
  if (name === undefined || !presetNames().includes(name)) return [];
  const treeOf = (part: string): [string, string][] => {
    const folder = templatePath("presets", name, part);
    return existsSync(folder) ? [...readTree(folder)] : [];
  };
  return [
    ...treeOf("generated").map(([path, content]) => copied(path, content)),
    ...treeOf(target).map(([path, content]): PluginFile => ({
      path,
      content,
      owner: "starter",
      isUpgraded: true,
    })),
    ...Object.entries(historyOf(name).replaces ?? {}).map(([path, replaces]): PluginFile => {
      const content = readSource(templatePath("presets", name, "files", path));
      return { path, content, owner: "needed", isUpgraded: true, replaces };
    }),
  ];
}

/** The paths of the author's own files that a spec cannot do without. */
export function filesNamedBy({ icons, spec, hooks }: Facts): string[] {
  const code = [
    hooks.length > 0 && HOOKS_FILE,
    spec.agent.transport === "module" && "src/agent.ts",
  ];
  return [
    ...Object.values(icons),
    spec.testing.fakeAgent,
    spec.testing.fakeService,
    ...code,
  ].filter((path) => typeof path === "string");
}

/** What comes with a preset that the spec extends. Its hooks are seeded when a plugin is created. */
export function inheritedFiles({ preset, facts }: LoadedSpec): PluginFile[] {
  if (preset === undefined) return [];
  const { files } = readPreset(preset, preset);
  const named = filesNamedBy(facts).filter((path) => files.has(path) && path !== HOOKS_FILE);
  return [
    ...presetFiles(preset, "bb").filter(({ owner }) => owner === "generated"),
    ...named.map((path): PluginFile => ({ path, content: files.get(path) ?? "", owner: "needed" })),
  ];
}

/** A plugin has its own copy of its preset's spec, which no upgrade reaches. */
export function advisoriesFor(spec: Spec): Finding[] {
  const json = JSON.stringify(spec);
  const hint = `The changelog has the lines to change: ${join(PACKAGE_ROOT, "CHANGELOG.md")}`;
  return presetNames()
    .flatMap((name) => historyOf(name).advisories ?? [])
    .filter(({ has, lacks }) => new RegExp(has).test(json) && !new RegExp(lacks).test(json))
    .map(({ message }) => ({ path: ["agent"], message, hint, isWarning: true }));
}

function specOf(name: string, id: string): string {
  if (name === STARTER) return fill(starter, { id, name: titleCase(id), command: `${id}-agent` });
  const text = readSource(templatePath("presets", name, SPEC_FILE));
  if (id === name) return text;
  return withScalar(text, ["provider", "id"], id);
}

/** The spec's text with one value changed, and nothing else. */
export function withScalar(text: string, path: Path, scalar: string): string {
  const { value } = new YamlSource(SPEC_FILE, text).entryAt(path);
  const [start, end] = (isScalar(value) && value.range) || [];
  return text.slice(0, start) + toYaml(scalar) + text.slice(end);
}
