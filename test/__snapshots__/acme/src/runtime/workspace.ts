// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Item } from "./report.js";
import type { Scope } from "./scope.js";

/** bb approves nothing by itself, so what may run unasked is decided here. */
export function isAllowedUnasked(item: Item, { session, options }: Scope): boolean {
  if (options.permissionMode === "full") return true;
  if (item.type !== "fileChange") return false;
  const roots = [session.cwd, ...options.writeRoots].map(realPath);
  const isInside = (path: string): boolean => {
    const target = realPath(path);
    return roots.some((root) => root && target && !escapes(relative(root, target)));
  };
  return item.changes
    .flatMap(({ path, movePath }) => (movePath ? [path, movePath] : [path]))
    .every((path) => {
      // Agents expand these, each in its own way.
      if (/^[~@]|^\w\w+:/.test(path)) return false;
      // The system reads `link/..` after following the link, and many agents before: check both.
      const asWritten = isAbsolute(path) ? path : `${session.cwd}${sep}${path}`;
      return isInside(asWritten) && isInside(resolve(asWritten));
    });
}

function escapes(path: string): boolean {
  return path === ".." || path.startsWith(`..${sep}`) || isAbsolute(path);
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
