// Where git loads code and settings from, which a repository's own settings can move.
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { findExecutable } from "../transport/executable.js";
import type { Environment } from "../transport/transport.js";

/** In any folder. */
export const GIT_NAMES: string[] = [".git", ".gitmodules", ".gitconfig", ".config/git"];

/** The repository's folders, its hooks and each file of its settings, as git itself names them. */
export function gitPlaces(cwd: string, env: Environment): string[] {
  const git = findExecutable({ command: "git" }, env, cwd);
  if (!git) return [];
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const ask = (...args: string[]): string =>
    spawnSync(git, args, { cwd, env, encoding: "utf8", timeout: 2000, windowsHide: true }).stdout ??
    "";
  const folders = ask(
    "rev-parse",
    "--git-dir",
    "--git-common-dir",
    "--git-path",
    "hooks",
    "--show-cdup",
  );
  const [gitDir = "", commonDir = "", hooks = "", top = ""] = folders.split("\n");
  const settings = ask("config", "--list", "--show-origin", "--null");
  const files = [
    ...settings.matchAll(/file:([^\0]+)\0(?:include(?:if\.[^\0\n]*)?\.path\n([^\0]+))?/g),
  ];
  return [
    ...[gitDir, commonDir, hooks].filter(Boolean).map((folder) => resolve(cwd, folder)),
    ...files.map(([, origin = "", included]) => {
      const file = resolve(cwd, top, origin);
      if (!included) return file;
      return included.startsWith("~/")
        ? join(homedir(), included.slice(2))
        : resolve(dirname(file), included);
    }),
    // Tools such as husky point git at a folder of shims, which run the scripts beside it.
    ...(hooks.endsWith("/_") ? [resolve(cwd, hooks, "..")] : []),
  ];
}
