import { realpathSync } from "node:fs";
import { sep } from "node:path";
import { invalid } from "../contract/refusal.js";
import { findExecutable } from "../transport/executable.js";
import type { Executable } from "../transport/executable.js";
import type { Recipe } from "./context.js";
import { probe } from "./probe.js";
import { isOlder, readVersion, versionIn } from "./version.js";
import type { VersionProbe } from "./version.js";

export interface Installation {
  executableName: string;
  /** Absent when it is not installed. */
  executablePath?: string;
  currentVersion?: string;
  latestVersion?: string;
  minimumVersion?: string;
  npmPackage?: string;
  isFromNpm?: boolean;
  /** What installs or updates it. bb runs this; the bridge never does. */
  command?: string[];
}

export interface InstallationProbe extends VersionProbe {
  npm?: string;
  formerNpm?: string;
  command?: string[];
}

export function checkInstallation(
  executable: Executable,
  recipe: InstallationProbe,
): Recipe<Installation> {
  const { npm, minimumVersion } = recipe;
  return async (context) => {
    const executablePath = findExecutable(executable, context.env, context.cwd);
    const unknown = (): undefined => undefined;
    const [currentVersion, latest] = await Promise.all([
      executablePath && readVersion(executable, recipe, context).catch(unknown),
      npm && context.checkUpdates
        ? probe({ command: "npm" }, ["view", npm, "version"], context).catch(unknown)
        : undefined,
    ]);
    const realPath = executablePath && realpathSync(executablePath).replaceAll(sep, "/");
    const isIn = (name: string | undefined): boolean =>
      !!name && !!realPath?.includes(`/node_modules/${name}/`);
    const isFromNpm = isIn(npm) || isIn(recipe.formerNpm);
    // The package's former self holds the command's name.
    const force = isIn(recipe.formerNpm) ? ["--force"] : [];
    // npm would add a second copy beside one that came from somewhere else.
    const byNpm =
      npm && (isFromNpm || !executablePath)
        ? ["npm", "install", "-g", ...force, `${npm}@latest`]
        : undefined;
    return {
      executableName: executable.command,
      executablePath,
      currentVersion,
      latestVersion: latest?.code === 0 ? versionIn(latest.text) : undefined,
      minimumVersion,
      npmPackage: npm,
      isFromNpm,
      command: recipe.command ?? byNpm,
    };
  };
}

export function installationStatus(recipe: Recipe<Installation>): Recipe<object> {
  return async (context) => {
    const found = await recipe(context);
    const installed = Boolean(found.executablePath);
    const versionUnsupported = isOlder(found.currentVersion, found.minimumVersion);
    const needsUpdate = versionUnsupported || isOlder(found.currentVersion, found.latestVersion);
    const action = installed
      ? { kind: "update", label: "Update" }
      : { kind: "install", label: "Install" };
    const command = !installed || needsUpdate ? found.command?.join(" ") : undefined;
    return {
      executableName: found.executableName,
      installed,
      needsUpdate,
      versionUnsupported,
      installSource: installed ? (found.isFromNpm ? "npmGlobal" : "external") : "notInstalled",
      installAction: command ? { ...action, command } : null,
      executablePath: found.executablePath || null,
      currentVersion: found.currentVersion || null,
      latestVersion: found.latestVersion || null,
      minimumSupportedVersion: found.minimumVersion || null,
      npmPackageName: found.npmPackage || null,
      npmGlobalPackageVersion: (found.isFromNpm && found.currentVersion) || null,
    };
  };
}

export function installationRun(recipe: Recipe<Installation>): Recipe<object> {
  return async (context) => {
    if (context.action !== "install" && context.action !== "update")
      throw invalid("action", "install or update");
    const found = await recipe({ ...context, checkUpdates: false });
    const [command, ...args] = found.command ?? [];
    if (!command) {
      return {
        available: false,
        message: `Update ${found.executableName} the way that it was installed.`,
      };
    }
    const previousVersion = context.action === "update" && found.currentVersion;
    return {
      available: true,
      command: { command, args, displayCommand: [command, ...args].join(" ") },
      verification: previousVersion
        ? { kind: "version_changed", previousVersion }
        : { kind: "installed" },
    };
  };
}
