import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import type { Metafile, Plugin } from "esbuild";
import { buildConstants } from "./constants.js";
import { precompile } from "./precompile.js";

const templates: Plugin = {
  name: "templates",
  setup: (builder) =>
    builder.onLoad({ filter: /\.hbs$/ }, ({ path }) => ({
      contents: precompile(readFileSync(path, "utf8")),
    })),
};

/** The type generator loads all of prettier to format its output, which we do ourselves. */
const withoutFormatter: Plugin = {
  name: "without-formatter",
  setup(builder) {
    builder.onResolve({ filter: /^(prettier|cli-color)$/ }, ({ path, importer }) =>
      importer.includes("json-schema-to-typescript") ? { path, namespace: "unused" } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
  },
};

export async function bundlePackage(): Promise<void> {
  rmSync("dist", { recursive: true, force: true });
  const { metafile } = await build({
    entryPoints: {
      "create-bb-provider": "bin/create-bb-provider.ts",
      index: "generators/index.ts",
      plop: "generators/plop.ts",
    },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    // Names stay, and lines stay short, so that a stack trace is of use.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 160,
    external: ["esbuild"],
    banner: {
      js: 'import{createRequire as __require_}from"node:module";const require=__require_(import.meta.url);',
    },
    define: buildConstants(),
    plugins: [templates, withoutFormatter],
    metafile: true,
    legalComments: "none",
    logLevel: "warning",
  });
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licences(metafile));
}

function licences({ inputs }: Metafile): string {
  const folders = new Set(
    Object.keys(inputs).flatMap(
      (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
    ),
  );
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(
      readFileSync(join(folder, "package.json"), "utf8"),
    );
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : ""}\n`;
  });
  return notices.join(`\n${"-".repeat(80)}\n\n`);
}
