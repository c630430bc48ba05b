// Files that do not depend on the spec. They are checked and formatted here, and only copied.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { templatePath } from "../../schema/package-paths.js";
import type { PluginFile } from "./plugin-files.js";

const LIBRARIES: Record<string, string> = { "src/runtime/": "runtime", "test/kit/": "testing" };
const IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`](\.[^"'`\n]*)["'`]/g;
const BANNER =
  "// Copied by create-bb-provider, which replaces it. To change it, eject it first.\n";

/** `npm pack` drops some names that start with a dot, so templates spell it "dot-". */
export function readTree(folder: string): Map<string, string> {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = entries
    .map((entry) => join(entry.parentPath, entry.name).slice(folder.length + 1))
    .sort();
  return new Map(
    paths.map((path) => [
      path.replaceAll(sep, "/").replace(/(^|\/)dot-/g, "$1."),
      readSource(join(folder, path)),
    ]),
  );
}

export function readSource(path: string): string {
  return readFileSync(path, "utf8").replaceAll("\r\n", "\n");
}

export function copied(path: string, content: string): PluginFile {
  return {
    path,
    content: /\.(tsx?|mjs)$/.test(path) ? BANNER + content : content,
    owner: "generated",
  };
}

/** The files under templates/plugin/static/`group`. */
export function staticFiles(group: string, owner: PluginFile["owner"] = "generated"): PluginFile[] {
  const tree = [...readTree(templatePath("plugin", "static", group))];
  return tree.map(([path, content]) =>
    owner === "generated" ? copied(path, content) : { path, content, owner, isUpgraded: true },
  );
}

type Source = Pick<PluginFile, "path" | "content">;

/** For each relative import, the files that it may mean. */
export function importsOf({ path, content }: Source): string[][] {
  return [...content.matchAll(IMPORT)].map(([, specifier = ""]) => {
    const target = posix.join(posix.dirname(path), specifier);
    const stem = target.replace(/\.jsx?$|\/$/, "");
    return /\.(json|mjs|tsx?)$/.test(target)
      ? [target]
      : [".ts", ".tsx", "/index.ts"].map((end) => stem + end);
  });
}

function libraryFile(path: string): PluginFile | undefined {
  const [prefix, folder] =
    Object.entries(LIBRARIES).find(([start]) => path.startsWith(start)) ?? [];
  const file = prefix && folder && templatePath(folder, path.slice(prefix.length));
  // A string in the spec can look like an import.
  if (!file || !existsSync(file)) return undefined;
  const source = readSource(file);
  return copied(
    path,
    folder === "testing" ? source.replaceAll("../runtime/", "../../src/runtime/") : source,
  );
}

/** The engine and test kit modules that `files` import, directly or not, plus `extras`, less `known`. */
export function libraryFiles(
  files: Source[],
  extras: string[],
  known: Iterable<string> = [],
): PluginFile[] {
  const seen = new Set(known);
  const wanted = [...files.flatMap(importsOf), ...extras.map((path) => [path])];
  const found: PluginFile[] = [];
  for (const candidates of wanted) {
    if (candidates.some((path) => seen.has(path))) continue;
    const file = candidates.reduce<PluginFile | undefined>(
      (first, path) => first ?? libraryFile(path),
      undefined,
    );
    if (!file) continue;
    seen.add(file.path);
    found.push(file);
    wanted.push(...importsOf(file));
  }
  return found;
}
