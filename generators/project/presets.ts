import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isScalar } from "yaml";
import type { Finding } from "../../schema/problem.js";
import type { Spec } from "../../schema/spec/index.js";
import { YamlSource } from "../../schema/yaml/source.js";
import starter from "../../templates/starter/provider.yaml.hbs";
import { PACKAGE_ROOT, templatePath } from "../paths.js";
import { titleCase } from "../render/model.js";
import type { PluginFile } from "../render/plugin-files.js";
import { readSource, readTree } from "../render/static-files.js";
import { fill, toYaml } from "../render/template.js";
import type { TargetName } from "../targets/names.js";
import { SPEC_FILE } from "./file-names.js";

export const STARTER = "starter";

/** A spec, and the files of the author's that go with it. */
export interface Seed {
  preset?: string;
  spec: string;
  files: Map<string, string>;
}

export function presetNames(): string[] {
  return [STARTER, ...readdirSync(templatePath("presets")).sort()];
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

/** The preset's starter files that work on one target only. */
export function targetFiles(name: string | undefined, target: TargetName): PluginFile[] {
  if (name === undefined || !presetNames().includes(name)) return [];
  const folder = templatePath("presets", name, target);
  const tree = existsSync(folder) ? [...readTree(folder)] : [];
  return tree.map(([path, content]) => ({ path, content, owner: "starter", isUpgraded: true }));
}

/** What a released version of a preset got wrong. Both tests are patterns for the spec as JSON. */
interface Advisory {
  has: string;
  lacks: string;
  message: string;
}

/** A plugin has its own copy of its preset's spec, which no upgrade reaches. */
export function advisoriesFor(spec: Spec): Finding[] {
  const json = JSON.stringify(spec);
  return presetNames()
    .map((name) => templatePath("presets", name, "advisories.json"))
    .flatMap((file): Advisory[] => (existsSync(file) ? JSON.parse(readSource(file)) : []))
    .filter(({ has, lacks }) => new RegExp(has).test(json) && !new RegExp(lacks).test(json))
    .map(({ message }) => ({
      path: ["agent"],
      message,
      hint: `The changelog has the lines to change: ${join(PACKAGE_ROOT, "CHANGELOG.md")}`,
      isWarning: true,
    }));
}

function specOf(name: string, id: string): string {
  if (name === STARTER) return fill(starter, { id, name: titleCase(id), command: `${id}-agent` });
  const text = readSource(templatePath("presets", name, SPEC_FILE));
  if (id === name) return text;
  const { value } = new YamlSource(SPEC_FILE, text).entryAt(["provider", "id"]);
  const [start, end] = (isScalar(value) && value.range) || [];
  return text.slice(0, start) + toYaml(id) + text.slice(end);
}
