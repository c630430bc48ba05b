// Files that do not depend on the spec. They are checked and formatted here, and only copied.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { templatePath } from "./paths.js";
import type { PluginFile } from "./plugin-files.js";

const LIBRARIES: Record<string, string> = { "src/runtime/": "runtime", "test/kit/": "testing" };
const IMPORT = /^(?:import|export|\}).* from "(\.[^"]+)"/gm;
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

function copied(path: string, content: string): PluginFile {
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

/** The engine and test kit modules that `files` import, directly or not, plus `extras`. */
export function libraryFiles(files: PluginFile[], extras: string[]): PluginFile[] {
  const importsOf = ({ path, content }: PluginFile): string[] =>
    [...content.matchAll(IMPORT)].map(([, specifier = ""]) =>
      posix.join(posix.dirname(path), specifier),
    );
  const wanted = new Set([...files.flatMap(importsOf), ...extras]);
  const found: PluginFile[] = [];
  for (const specifier of wanted) {
    const [prefix, folder] =
      Object.entries(LIBRARIES).find(([start]) => specifier.startsWith(start)) ?? [];
    if (!prefix || !folder) continue;
    const sourceOf = (path: string): string => templatePath(folder, path.slice(prefix.length));
    const path = [".ts", ".tsx"]
      .map((end) => specifier.replace(/\.js$/, end))
      .find((each) => existsSync(sourceOf(each)));
    // A string in the spec can look like an import.
    if (!path) continue;
    const source = readSource(sourceOf(path));
    const file = copied(
      path,
      folder === "testing" ? source.replaceAll("../runtime/", "../../src/runtime/") : source,
    );
    found.push(file);
    for (const next of importsOf(file)) wanted.add(next);
  }
  return found;
}
