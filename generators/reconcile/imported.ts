// What the author's files import must stay, also when the spec no longer needs it.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { PluginFile } from "../render/plugin-files.js";
import { importsOf, libraryFiles } from "../render/static-files.js";
import { hash, readIfThere } from "./lock.js";
import type { Ownership } from "./lock.js";

export interface Imported {
  /** Today's version of engine and kit files that only the author needs. */
  files: PluginFile[];
  /** Files that are generated no more, each with a file that imports it. They stay as they are. */
  leftOver: Map<string, string>;
}

function codeFiles(folder: string, under = ""): string[] {
  return readdirSync(join(folder, under), { withFileTypes: true }).flatMap((entry) => {
    const path = under + entry.name;
    if (/^(\.|node_modules$|dist$)/.test(entry.name)) return [];
    if (entry.isDirectory()) return codeFiles(folder, `${path}/`);
    return /\.[cm]?[jt]sx?$/.test(path) ? [path] : [];
  });
}

export function importedByAuthor(folder: string, rendered: PluginFile[], old: Ownership): Imported {
  const read = (path: string): Pick<PluginFile, "path" | "content"> => ({
    path,
    content: readIfThere(join(folder, path)) ?? "",
  });
  const wanted = new Set(rendered.map(({ path }) => path));
  const isRemoved = ({ path, content }: ReturnType<typeof read>): boolean =>
    !wanted.has(path) && old.seeded[path] === hash(content);
  const sources = codeFiles(folder)
    .filter((path) => !Object.hasOwn(old.generated, path))
    .map(read)
    .filter((file) => !isRemoved(file));
  const imported: Imported = { files: [], leftOver: new Map() };
  for (const source of sources) {
    for (const file of libraryFiles([source], [], wanted)) {
      imported.files.push(file);
      wanted.add(file.path);
    }
    for (const candidates of importsOf(source)) {
      const path = candidates.find((each) => Object.hasOwn(old.generated, each));
      if (!path || wanted.has(path) || imported.leftOver.has(path)) continue;
      imported.leftOver.set(path, source.path);
      sources.push(read(path));
    }
  }
  return imported;
}
