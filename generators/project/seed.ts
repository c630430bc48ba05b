// What a new plugin takes along from beside the spec that it is made of.
import { existsSync } from "node:fs";
import { basename, dirname, join, posix, relative, resolve, sep } from "node:path";
import { LIMITS } from "../../schema/limits.js";
import type { LoadedSpec } from "../../schema/load.js";
import type { Path, Problem } from "../../schema/problem.js";
import { readText } from "../../schema/read-text.js";
import type { YamlSource } from "../../schema/yaml/source.js";
import type { Loose } from "../../templates/runtime/values.js";
import { importsOf } from "../render/static-files.js";
import { SCHEMA_LINE, SPEC_FILE } from "./file-names.js";
import { filesNamedBy, readPreset, withScalar } from "./presets.js";
import type { Seed } from "./presets.js";

const SUPPLIED =
  /^(\.\.|src\/runtime|test\/kit)\/|^src\/(hook-types|events|schemas|provider|dialect|declaration|recipes)\.ts$/;

export interface SpecSeed extends Seed {
  /** Where its bases and event schemas are in the plugin. */
  inputs: string[];
  warnings: Problem[];
}

export function seedOf(loaded: LoadedSpec): SpecSeed {
  const { source, preset, facts } = loaded;
  const { files, spec } = inputsOf(loaded);
  const inputs = [...files.keys()];
  const ofPreset = preset === undefined ? undefined : readPreset(preset, preset).files;
  const folders = [source, ...loaded.inputs].map(({ file }) => dirname(file));
  const named = filesNamedBy(facts);
  const paths = [...named];
  for (const path of paths) {
    if (files.has(path) || SUPPLIED.test(path)) continue;
    const file = folders.map((folder) => join(folder, path)).find((each) => existsSync(each));
    const content = file ? readText(file, LIMITS.specBytes) : ofPreset?.get(path);
    if (content === undefined) continue;
    files.set(path, content);
    paths.push(...importsOf({ path, content }).flat());
  }
  const unwritten = named.filter((path) => path.startsWith("src/") && !files.has(path));
  return {
    spec: /^# yaml-language-server:/m.test(spec) ? spec : `${SCHEMA_LINE}\n${spec}`,
    files,
    inputs,
    warnings: unwritten.map((path) => ({
      severity: "warning",
      file: source.file,
      message: `${path} is still to write, as there is none beside the spec.`,
    })),
  };
}

/** Each keeps its path if that is free in a plugin. Any other moves to bases/, and is named anew. */
function inputsOf({ source, inputs }: LoadedSpec): Pick<Seed, "files" | "spec"> {
  const places = new Map([[resolve(source.file), SPEC_FILE]]);
  for (const { file } of inputs) {
    const path = relative(dirname(source.file), file).replaceAll(sep, "/");
    const isTaken =
      /^(\.\.|src|test)\/|^(provider\.(yaml|lock\.json|schema\.json)|package\.json|tsconfig.*)$/.test(
        path,
      );
    const moved = [...places.values()].includes(`bases/${basename(file)}`)
      ? `bases/${places.size}-`
      : "bases/";
    if (!places.has(resolve(file)))
      places.set(resolve(file), isTaken ? moved + basename(file) : path);
  }
  const textOf = ({
    file,
    text,
    data,
  }: Pick<YamlSource, "file" | "text"> & { data?: Loose }): string => {
    const events: [Path, unknown][] = Array.isArray(data?.events)
      ? data.events.map((name: string, at: number) => [["events", at], name])
      : [[["events"], data?.events]];
    return [[["extends"], data?.extends] as [Path, unknown], ...events].reduce(
      (changed, [path, name]) => {
        const [, given = "", pointer = ""] = /^([^#]*)(.*)/s.exec(String(name)) ?? [];
        const place = places.get(resolve(dirname(file), given));
        const now = place && posix.relative(posix.dirname(places.get(resolve(file)) ?? ""), place);
        return !now || now === posix.normalize(given)
          ? changed
          : withScalar(changed, path, `./${now}${pointer}`);
      },
      text,
    );
  };
  const files = new Map(
    inputs.map((input) => [places.get(resolve(input.file)) ?? "", textOf(input)]),
  );
  return { files, spec: textOf(source.sources[0]) };
}
