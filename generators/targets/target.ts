import type { Facts } from "../../schema/facts.js";
import type { Finding } from "../../schema/problem.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import type { RecipeName } from "../compile/recipes.js";
import type { TypeNames } from "../compile/types.js";
import type { ProviderModel } from "../render/model.js";
import type { PluginFile } from "../render/plugin-files.js";
import type { Template } from "../render/template.js";

export interface Source extends Pick<PluginFile, "isUpgraded"> {
  path: string;
  template: Template;
  data: object;
  owner?: PluginFile["owner"];
}

export interface TargetInput {
  facts: Facts;
  model: ProviderModel;
  types: TypeNames;
}

export interface TargetOutput {
  /** The target's keys of package.json. */
  manifest: Dictionary;
  sources: Source[];
  files: PluginFile[];
  /** The icon files that the manifest names. */
  icons: string[];
  /** Files of the test kit that nothing imports, because they are run or aliased. */
  kit: string[];
  hasRenderers: boolean;
}

/** One of bb's plugin APIs. */
export interface Target {
  /** What the spec asks for and this target cannot express. */
  check(facts: Facts): Finding[];
  serves(recipe: RecipeName): boolean;
  servesBbTools: boolean;
  emit(input: TargetInput): TargetOutput;
}
