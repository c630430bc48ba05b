// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { build } from "esbuild";
import type { Plugin } from "esbuild";
import { kitFile } from "./fakes.js";
import type { PluginPlace } from "./fakes.js";

export interface BundleOptions extends PluginPlace {
  plugins?: Plugin[];
  /** Where to look for a package that is not installed. */
  nodePaths?: string[];
}

const REQUIRE =
  'import { createRequire as __require_ } from "node:module"; const require = __require_(import.meta.url);';

/** Bundles one entry of the plugin as bb does: into one ES module for Node. */
export async function bundle(
  options: BundleOptions,
  entry: string,
  outfile: string,
): Promise<string> {
  const standIn: Plugin = {
    name: "sdk-stand-in",
    setup: (builder) =>
      builder.onResolve({ filter: /^@get-bb\/plugin-sdk(\/host)?$/ }, () => ({
        path: kitFile(options, "sdk.ts"),
      })),
  };
  await build({
    absWorkingDir: options.root,
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    banner: { js: REQUIRE },
    nodePaths: options.nodePaths,
    logLevel: "silent",
    plugins: [standIn, ...(options.plugins ?? [])],
  });
  return outfile;
}
