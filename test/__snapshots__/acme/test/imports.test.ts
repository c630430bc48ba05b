// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { expect, test } from "vitest";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const entries: string[] = [manifest.bb.server, manifest.bb.host, manifest.bb.app].filter(Boolean);
const SUPPLIED_BY_BB =
  /^(node:|(react|react-dom|clsx|tailwind-merge)(\/|$)|@get-bb\/plugin-sdk(\/app|\/host)?$)/;

test.each(entries)("%s imports only public packages that bb will install", async (entry) => {
  const options = { bundle: true, write: false, metafile: true, packages: "external" } as const;
  const { metafile } = await build({ ...options, entryPoints: [entry], platform: "node" });
  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports);
  const packages = imports.filter(({ external }) => external).map(({ path }) => path);

  // bb omits dev dependencies, even those that are also listed as ordinary ones.
  const installed = Object.keys(manifest.dependencies ?? {}).filter(
    (name) => !manifest.devDependencies?.[name],
  );
  const isAvailable = (path: string): boolean =>
    SUPPLIED_BY_BB.test(path) || installed.some((name) => `${path}/`.startsWith(`${name}/`));
  expect(packages.filter((path) => !isAvailable(path))).toEqual([]);

  // bb refuses its private packages even for types, which a bundler never sees.
  const isPrivate = (file: string): boolean => /from\s+["']@bb\//.test(readFileSync(file, "utf8"));
  expect(Object.keys(metafile.inputs).filter(isPrivate)).toEqual([]);
});
