// A spec's provider as running code, with nothing written in the plugin's folder.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { LoadedSpec } from "../../schema/load.js";
import type { Provider } from "../../templates/runtime/provider.js";
import { bundle } from "../../templates/testing/host/bundle.js";
import type { Recipes } from "../../templates/testing/transcripts/recipes.js";
import type { Tracer } from "../compile/value.js";
import { SPEC_FILE } from "../project/file-names.js";
import { readLock } from "../reconcile/lock.js";
import { render } from "../render/render.js";
import { bundling, explainBuild, overlayOf } from "./overlay.js";

export interface Loaded {
  provider: Provider;
  recipes?: Recipes;
}

/** For a replay: a module agent is left out, as a transcript stands in for it. */
export async function loadProvider(loaded: LoadedSpec, tracer?: Tracer): Promise<Loaded> {
  const { file } = loaded.source;
  const root = resolve(dirname(file));
  const lock = basename(file) === SPEC_FILE ? readLock(root) : undefined;
  const rendered = await render(loaded, "bb", { tracer, preset: lock?.preset });
  const files = overlayOf(root, rendered, lock?.ejected);
  const source = (name: string): string => join(root, "src", name);
  if (!loaded.facts.isCli) files.set(source("agent.ts"), "export const agent = undefined;");
  const folder = mkdtempSync(join(tmpdir(), "bb-provider-replay-"));
  try {
    const entry = join(folder, "entry.mjs");
    const exported = (what: string, name: string): string =>
      `export ${what} from ${JSON.stringify(source(name))};\n`;
    const recipes = files.has(source("recipes.ts")) ? exported("* as recipes", "recipes.ts") : "";
    writeFileSync(entry, exported("{ provider }", "provider.ts") + recipes);
    const built = bundle(bundling(root, files), entry, join(folder, "provider.mjs"));
    return await import(pathToFileURL(await built.catch(explainBuild(dirname(file)))).href);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
