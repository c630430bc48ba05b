// Bundles a plugin from a render in memory, laid over the author's files on disk.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { BuildFailure, Plugin } from "esbuild";
import { PACKAGE_ROOT, templatePath } from "../../schema/package-paths.js";
import { InputError } from "../../schema/problem.js";
import type { Problem } from "../../schema/problem.js";
import type { BundleOptions } from "../../templates/testing/host/bundle.js";
import { HOOKS_FILE } from "../project/file-names.js";
import { withHooks } from "../reconcile/hooks-file.js";
import type { Rendered } from "../render/render.js";

/** By full path: the generated files, and the author's where they do not exist yet. */
export function overlayOf(
  root: string,
  rendered: Rendered,
  ejected: string[] = [],
): Map<string, string> {
  const hooks = {
    path: HOOKS_FILE,
    content: withHooks(undefined, rendered.hooks),
    owner: "needed",
  };
  const files = [...rendered.files, hooks].filter(({ path, owner }) =>
    owner === "generated" ? !ejected.includes(path) : !existsSync(join(root, path)),
  );
  return new Map(files.map(({ path, content }) => [resolve(root, path), content]));
}

/** Libraries that the plugin has not installed are taken from the generator's own copies. */
export function bundling(root: string, overlay?: Map<string, string>): BundleOptions {
  return {
    root,
    kit: templatePath("testing"),
    nodePaths: [join(PACKAGE_ROOT, "dist", "vendor")],
    plugins: overlay && [overlayPlugin(overlay)],
  };
}

function overlayPlugin(files: Map<string, string>): Plugin {
  return {
    name: "overlay",
    setup(build) {
      build.onResolve({ filter: /^\.|\.ts$/ }, ({ path, resolveDir }) => {
        const source = resolve(resolveDir, path).replace(/\.js$/, ".ts");
        return files.has(source) ? { path: source } : undefined;
      });
      build.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        files.has(path)
          ? { contents: files.get(path), loader: "ts", resolveDir: dirname(path) }
          : undefined,
      );
    },
  };
}

/** A mistake in the author's own code is theirs to mend, like one in the spec. */
export function explainBuild(folder: string): (error: unknown) => never {
  return (error) => {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    const problems = errors.map(({ text, location }): Problem => {
      const hint = text.startsWith("Could not resolve")
        ? "If it is a dependency, run npm install in the plugin's folder."
        : undefined;
      const place = location && {
        file: join(folder, location.file),
        line: location.line,
        column: location.column + 1,
        source: location.lineText,
      };
      return { severity: "error", message: `${text}.`, hint, ...place };
    });
    throw new InputError(problems);
  };
}
