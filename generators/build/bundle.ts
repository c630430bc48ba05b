import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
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

/** The executable loads these on demand, as bundles of their own with a code cache. */
const CACHED = [
  "generators/create",
  "generators/generate",
  "generators/validate",
  "generators/render/prettier",
  "generators/compile/declare-type",
];

/** The commands whose speed counts most are part of the executable. */
const INLINE = /^bin\/commands\/(create|generate|validate)$/;

const bundleName = (source: string): string => source.replace(/\W/g, "-");

/** Sends each `import()` to its bundle. With `entries`, the others are noted there, for another build. */
function onDemand(entries?: Record<string, string>): Plugin {
  return {
    name: "on-demand",
    setup(builder) {
      builder.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
        if (kind !== "dynamic-import") return undefined;
        const source = relative(".", join(resolveDir, path.slice(0, -3))).replaceAll(sep, "/");
        const name = bundleName(source);
        if (CACHED.includes(source)) return { path: name, namespace: "cached" };
        if (!entries || INLINE.test(source)) return undefined;
        entries[name] = `${source}.ts`;
        return { path: `./${name}.js`, external: true };
      });
      builder.onLoad({ filter: /./, namespace: "cached" }, ({ path }) => ({
        contents: `module.exports = require("./generators/build/code-cache.ts").loadBundle("${path}");`,
        resolveDir: ".",
      }));
    },
  };
}

export async function bundlePackage(): Promise<void> {
  rmSync("dist", { recursive: true, force: true });
  const entryPoints = { index: "generators/index.ts", plop: "generators/plop.ts" };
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
    metafile: true,
    // The same library as ES modules, which bundle smaller and load faster.
    alias: { yaml: "./node_modules/yaml/browser/index.js" },
    plugins: [templates, withoutUnused],
  } satisfies BuildOptions;
  const commonJs = {
    ...shared,
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    define: { ...shared.define, "import.meta.url": "__url" },
  } as const;
  const modules = { ...shared, format: "esm", splitting: true } as const;
  const results = [
    // CommonJS, because starting Node's ES module loader takes longer than finding nothing to do.
    await build({
      ...commonJs,
      entryPoints: ["bin/create-bb-provider.ts"],
      banner: {
        js: '"use strict";const __url=require("node:url").pathToFileURL(__filename).href;',
      },
      plugins: [onDemand(entryPoints)],
    }),
    await build({
      ...commonJs,
      entryPoints: CACHED.map((source) => ({ in: `${source}.ts`, out: bundleName(source) })),
      banner: { js: '(function(module,require,__url){"use strict";' },
      footer: { js: "})" },
      plugins: [...shared.plugins, onDemand()],
    }),
    await build({
      ...modules,
      entryPoints,
      external: ["esbuild"],
      banner: {
        js: 'import{createRequire as __require_}from"node:module";const require=__require_(import.meta.url);',
      },
    }),
    await build({
      ...modules,
      entryPoints: Object.fromEntries(vendored()),
      chunkNames: "vendor/chunk-[hash]",
    }),
  ];
  const metafiles = results.map(({ metafile }) => metafile);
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
