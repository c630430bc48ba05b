import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { build } from "esbuild";
import type { BuildOptions, Metafile, Plugin } from "esbuild";
import { LIBRARIES } from "../render/manifest.js";
import { readTree } from "../render/static-files.js";
import { buildConstants } from "./constants.js";
import { precompile } from "./precompile.js";

const templates: Plugin = {
  name: "templates",
  setup: (builder) =>
    builder.onLoad({ filter: /\.hbs$/ }, ({ path }) => ({
      contents: precompile(readFileSync(path, "utf8")),
    })),
};

/** The type generator loads these to format its output and to read files. We ask it for neither. */
const UNUSED: Record<string, string> = {
  prettier: "{}",
  "cli-color": "{}",
  "js-yaml": "{ CORE_SCHEMA: { withTags() {} } }",
};

const withoutUnused: Plugin = {
  name: "without-unused",
  setup(builder) {
    const filter = new RegExp(`^(${Object.keys(UNUSED).join("|")})$`);
    builder.onResolve({ filter }, ({ path, importer }) =>
      importer.includes("json-schema-") ? { path, namespace: "unused" } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: "unused" }, ({ path }) => ({
      contents: `module.exports = ${UNUSED[path]};`,
    }));
  },
};

/** Leaves what the executable imports on demand to the other build, and notes it in `entries`. */
function deferTo(entries: Record<string, string>): Plugin {
  return {
    name: "defer",
    setup: (builder) =>
      builder.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
        if (kind !== "dynamic-import" || path === "./commands/generate.js") return undefined;
        const source = relative(".", join(resolveDir, path)).replace(/\.js$/, "");
        const name = source.replace(/\W/g, "-");
        entries[name] = `${source}.ts`;
        return { path: `./${name}.js`, external: true };
      }),
  };
}

export async function bundlePackage(): Promise<void> {
  rmSync("dist", { recursive: true, force: true });
  const entryPoints = {
    index: "generators/index.ts",
    plop: "generators/plop.ts",
    "format-worker": "generators/render/format-worker.ts",
  };
  const shared = {
    outdir: "dist",
    bundle: true,
    platform: "node",
    target: "node20",
    minify: true,
    // Node prints the whole line at which an error was thrown.
    lineLimit: 160,
    define: buildConstants(),
    legalComments: "none",
    logLevel: "warning",
  } satisfies BuildOptions;
  // CommonJS, because starting Node's ES module loader takes longer than finding nothing to do.
  await build({
    ...shared,
    entryPoints: ["bin/create-bb-provider.ts"],
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    plugins: [deferTo(entryPoints)],
  });
  const buildModules = async (
    entries: [string, string][],
    more?: BuildOptions,
  ): Promise<Metafile> => {
    const { metafile } = await build({
      ...shared,
      entryPoints: Object.fromEntries(entries),
      format: "esm",
      splitting: true,
      external: ["esbuild"],
      // The same library as ES modules, which bundle smaller and load faster.
      alias: { yaml: "./node_modules/yaml/browser/index.js" },
      banner: {
        js: 'import{createRequire as __require_}from"node:module";const require=__require_(import.meta.url);',
      },
      plugins: [templates, withoutUnused],
      ...more,
      metafile: true,
    });
    return metafile;
  };
  // Apart, as each entry point cuts shared code into more chunks, and each chunk takes time to load.
  const isHot = ([name]: [string, string]): boolean => /(create|generate|format|plop)$/.test(name);
  const entries = Object.entries(entryPoints);
  const metafiles = [
    await buildModules(entries.filter(isHot)),
    await buildModules(entries.filter((entry) => !isHot(entry))),
    await buildModules(vendored(), { chunkNames: "vendor/chunk-[hash]", banner: {} }),
  ];
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licences(metafiles));
}

/** What generated code imports from libraries, for a plugin that runs before its `npm install`. */
function vendored(): [string, string][] {
  const code = [...readTree("templates").values()].join("\n");
  const pattern = new RegExp(
    `(?<=(?:from |import\\()")(?:${Object.keys(LIBRARIES).join("|")})[^"]*`,
    "g",
  );
  return [...new Set(code.match(pattern))].map((path) => [
    `vendor/${path.replace(/\.js$/, "")}`,
    path,
  ]);
}

function licences(metafiles: Metafile[]): string {
  const folders = new Set(
    metafiles
      .flatMap(({ inputs }) => Object.keys(inputs))
      .flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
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
