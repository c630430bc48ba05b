import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isReservedProviderId } from "../schema/checks/names.js";
import { loadSpec } from "../schema/load.js";
import type { LoadedSpec } from "../schema/load.js";
import { inputError } from "../schema/problem.js";
import { id } from "../schema/spec/fields.js";
import { suggest } from "../schema/suggest.js";
import { reconcile } from "./generate.js";
import type { GenerateResult } from "./generate.js";
import { SPEC_FILE } from "./project/file-names.js";
import { presetNames, STARTER } from "./project/preset-names.js";
import { readPreset } from "./project/presets.js";
import type { Seed } from "./project/presets.js";
import { checkIcons, readSpec } from "./project/project.js";
import { seedOf } from "./project/seed.js";
import type { SpecSeed } from "./project/seed.js";
import { Writer } from "./reconcile/write.js";
import { Formatter } from "./render/format.js";
import { render } from "./render/render.js";
import { DEFAULT_TARGET } from "./targets/names.js";
import type { TargetName } from "./targets/names.js";

export interface CreateOptions {
  /** The folder to make. Unless `spec` is given, it is the provider's id too. */
  name: string;
  /** Where to make it. By default, the current folder. */
  parent?: string;
  /** By default, the preset called `name` if there is one, or else the starter. */
  preset?: string;
  /** The path of a spec to use in place of a preset. */
  spec?: string;
  target?: TargetName;
}

export interface CreateResult extends GenerateResult {
  folder: string;
  /** A prompt that `try` can run at once. */
  samplePrompt?: string;
}

/** What is wrong with making a plugin called `name` in `parent`, if anything. */
export function nameProblem(name: string, parent: string): string | undefined {
  const [issue] = id.safeParse(name).error?.issues ?? [];
  if (issue) return `"${name}" cannot be a provider's name. It must be ${issue.message}.`;
  if (isReservedProviderId(name))
    return `bb reserves the name "${name}". Choose another, such as "my-${name}".`;
  const folder = join(parent, name);
  const isFree =
    !existsSync(folder) || (statSync(folder).isDirectory() && readdirSync(folder).length === 0);
  return isFree
    ? undefined
    : `${folder} already exists and is not an empty folder. To update a plugin, use generate.`;
}

/** Makes a new plugin. Throws an InputError before it writes anything. */
export async function create({
  name,
  parent = ".",
  preset,
  spec,
  target = DEFAULT_TARGET,
}: CreateOptions): Promise<CreateResult> {
  const problem = nameProblem(name, parent);
  if (problem) throw inputError(problem);
  const folder = join(parent, name);
  const { seed, loaded } =
    spec === undefined ? fromPreset(name, preset, folder) : await fromSpec(spec);
  const rendered = await render(loaded, target, {
    preset: seed.preset,
    formatter: new Formatter(),
  });

  mkdirSync(folder, { recursive: true });
  const writer = new Writer(folder);
  for (const [path, content] of seed.files) writer.write(path, content);
  writer.write(SPEC_FILE, seed.spec);
  const { inputs = [], warnings = [] } = seed as Partial<SpecSeed>;
  const result = await reconcile(folder, seed.spec, { ...rendered, inputs });
  result.warnings.push(...warnings);
  const { testing, agent } = loaded.facts.spec;
  const runsAtOnce =
    testing.fakeAgent !== undefined || (agent.transport === "module" && !testing.fakeService);
  return {
    ...result,
    folder,
    samplePrompt: runsAtOnce
      ? (testing.prompts?.approval ?? testing.prompts?.hello ?? "hello")
      : undefined,
  };
}

function fromPreset(
  name: string,
  wanted: string | undefined,
  folder: string,
): { seed: Seed; loaded: LoadedSpec } {
  const known = presetNames();
  const preset = wanted ?? (known.includes(name) ? name : STARTER);
  if (!known.includes(preset))
    throw inputError(`There is no preset "${preset}".`, { hint: suggest(preset, known) });
  const seed = readPreset(preset, name);
  return { seed, loaded: loadSpec(seed.spec, join(folder, SPEC_FILE)) };
}

async function fromSpec(file: string): Promise<{ seed: SpecSeed; loaded: LoadedSpec }> {
  const loaded = readSpec(file);
  await checkIcons(dirname(file), Object.values(loaded.facts.icons));
  return { seed: seedOf(loaded), loaded };
}
