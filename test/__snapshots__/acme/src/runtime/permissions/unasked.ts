// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { existsSync, lstatSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Options, Scope } from "../contract/scope.js";
import type { Item } from "../contract/sink.js";
import type { Environment } from "../transport/transport.js";
import { GIT_NAMES, gitPlaces } from "./git.js";

export function allowsAll({ permissionMode, promptMode }: Options): boolean {
  return permissionMode === "full" && promptMode !== "plan";
}

/** bb approves nothing by itself, so what may run unasked is decided here. */
export function isAllowedUnasked(
  item: Item,
  { session: { cwd }, options }: Scope,
  protect: readonly string[],
  env: Environment,
): boolean {
  if (allowsAll(options)) return true;
  if (item.type !== "fileChange" || options.promptMode === "plan") return false;
  const written = item.changes.flatMap(({ path, movePath }) =>
    movePath ? [path, movePath] : [path],
  );
  const names = [
    ...GIT_NAMES,
    ...protect.flatMap((name) => matching(name, written, cwd, options.writeRoots)),
  ];
  const real = (paths: string[]): string[] => paths.flatMap((path) => realPath(path) ?? []);
  const roots = real([cwd, ...options.writeRoots]);
  // One of the names may be a link, to a folder that looks like any other.
  const loaded = real([...names.map((name) => join(cwd, name)), ...gitPlaces(cwd, env)]).map(
    folded,
  );
  const isNamed = (path: string): boolean => {
    const home = [cwd, ...real([cwd])].find((folder) => holds(folder, path));
    const inner = folded(`/${home ? relative(home, path) : path}/`);
    return names.some((name) => inner.includes(folded(`/${name}/`)));
  };
  const isOrdinary = (path: string): boolean => {
    const target = realPath(path);
    if (!target || !roots.some((root) => holds(root, target))) return false;
    const stats = statSync(target, { throwIfNoEntry: false });
    const hasOtherNames = stats?.isFile() && stats.nlink > 1;
    const isLoaded = loaded.some((place) => holds(place, folded(target)));
    return !hasOtherNames && !isLoaded && !isNamed(target) && !isNamed(resolve(path));
  };
  return written.every((path) => {
    // Agents expand or trim these, each in its own way.
    if (/^[~@\s]|^\w\w+:/.test(path)) return false;
    // The system reads `link/..` after following the link, and many agents before: check both.
    const asWritten = isAbsolute(path) ? path : `${cwd}${sep}${path}`;
    return isOrdinary(asWritten) && isOrdinary(resolve(asWritten));
  });
}

/** A name with * stands for each that fits: in the workspace now, or on the way to one of `paths`. */
function matching(name: string, paths: string[], cwd: string, roots: string[]): string[] {
  if (!name.includes("*")) return [name];
  const pattern = new RegExp(`^${name.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`, "is");
  const ways = paths.flatMap((path) => {
    const full = resolve(cwd, path);
    return [full, realPath(full) ?? full].map((each) => {
      const root = [cwd, realPath(cwd) ?? cwd, ...roots].find((folder) => holds(folder, each));
      return root ? relative(root, each) : "";
    });
  });
  const present = existsSync(cwd) ? readdirSync(cwd) : [];
  return [...present, ...ways.flatMap((way) => way.split(sep))].filter((each) =>
    pattern.test(each),
  );
}

export function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** As macOS and Windows read a path: with no case, and no dots or spaces at the end of a name. */
function folded(path: string): string {
  const names = path.toLowerCase().split(/[/\\]/);
  return names.map((name) => name.replace(/(?<![. ])[. ]+$/, "")).join("/");
}

/** Where a write to `path` would land, or undefined if that cannot be told. */
function realPath(path: string): string | undefined {
  const missing: string[] = [];
  try {
    let existing = path;
    while (!lstatSync(existing, { throwIfNoEntry: false })) {
      if (basename(existing) === ".." || dirname(existing) === existing) return undefined;
      missing.unshift(basename(existing));
      existing = dirname(existing);
    }
    return join(realpathSync.native(existing), ...missing);
  } catch {
    return undefined;
  }
}
