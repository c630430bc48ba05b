import { masked } from "../secrets.js";
import { findExecutable } from "../transport/executable.js";
import type { Executable } from "../transport/executable.js";
import { messageOf, oneOf, toLabel } from "../values.js";
import type { Recipe } from "./context.js";
import { isOlder, readVersion } from "./version.js";
import type { VersionProbe } from "./version.js";

const STATUSES = [
  "ready",
  "not_installed",
  "unauthenticated",
  "expired",
  "unsupported_version",
  "unknown",
] as const;

export interface Health {
  status: (typeof STATUSES)[number];
  statusMessage?: string;
  installedVersion?: string;
  minimumSupportedVersion?: string;
  accountEmail?: string;
  planLabel?: string;
  loginCommand?: string;
}

export interface HealthProbe extends VersionProbe {
  signedIn?: Recipe<unknown>;
  /** With any of these set, the agent counts as signed in. */
  keyVariables?: string[];
  loginCommand?: string;
}

/** Installed, new enough, signed in: the first that fails gives the status. */
export function checkHealth(executable: Executable, probe: HealthProbe): Recipe<Health> {
  const facts = { minimumSupportedVersion: probe.minimumVersion, loginCommand: probe.loginCommand };
  return async (context) => {
    if (!findExecutable(executable, context.env, context.cwd)) {
      return { ...facts, status: "not_installed", statusMessage: executable.installHint };
    }
    const installedVersion = await readVersion(executable, probe, context);
    const known = { ...facts, installedVersion };
    if (isOlder(installedVersion, probe.minimumVersion))
      return { ...known, status: "unsupported_version" };
    const isSignedIn =
      probe.keyVariables?.some((name) => context.env[name]) ||
      !probe.signedIn ||
      (await probe.signedIn(context));
    return { ...known, status: isSignedIn ? "ready" : "unauthenticated" };
  };
}

export function healthResult(recipe: Recipe<Health>, canInstall = false): Recipe<object> {
  return async (context) => {
    const health = await recipe(context).catch((error): Health => ({
      status: "unknown",
      statusMessage: messageOf(error),
    }));
    const found = oneOf(STATUSES, health.status) ?? "unknown";
    const status = found === "ready" && context.isSignedOut ? "unauthenticated" : found;
    const text = (name: keyof Health): string | null => masked(toLabel(health[name], 1000)) ?? null;
    return {
      supported: true,
      health: {
        status,
        statusMessage: text("statusMessage"),
        installedVersion: text("installedVersion"),
        minimumSupportedVersion: text("minimumSupportedVersion"),
        accountEmail: text("accountEmail"),
        planLabel: text("planLabel"),
        loginCommand: text("loginCommand"),
        canInstall: canInstall && status === "not_installed",
        canUpdate: canInstall && status !== "not_installed",
      },
    };
  };
}
