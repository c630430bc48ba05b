import { statSync } from "node:fs";
import { Refusal } from "../contract/refusal.js";
import { requireExecutable } from "../transport/executable.js";
import type { Executable } from "../transport/executable.js";
import type { ProbeContext } from "./context.js";
import { probe } from "./probe.js";

export interface VersionProbe {
  versionArgs?: string[];
  minimumVersion?: string;
}

export function versionIn(text: string): string | undefined {
  return /\d{1,9}\.\d{1,9}(?:\.\d{1,9})?(?:-[\w.]+)?/.exec(text)?.[0];
}

export async function readVersion(
  executable: Executable,
  { versionArgs = ["--version"] }: VersionProbe,
  context: ProbeContext,
): Promise<string | undefined> {
  if (versionArgs.length === 0) return undefined;
  const { code, text, stderr } = await probe(executable, versionArgs, context);
  if (code !== 0)
    throw new Error(`${executable.command} exited with code ${code}. ${stderr.slice(-500)}`.trim());
  return versionIn(text) ?? versionIn(stderr);
}

/** An agent whose version cannot be read is given the benefit of the doubt. */
export function requireVersion(
  executable: Executable,
  wanted: VersionProbe,
): (context: ProbeContext) => Promise<void> {
  let passed: string | undefined;
  return async (context) => {
    const file = requireExecutable(executable, context.env, context.cwd);
    const identity = `${file} ${statSync(file).ctimeMs}`;
    if (identity === passed) return;
    const version = await readVersion(executable, wanted, context).catch(() => undefined);
    if (isOlder(version, wanted.minimumVersion)) {
      const need = `this plugin needs ${wanted.minimumVersion} or later. ${executable.installHint ?? ""}`;
      throw new Refusal(
        "failed",
        `${executable.command} is version ${version}, and ${need}`.trim(),
      );
    }
    passed = identity;
  };
}

export function isOlder(version: string | undefined, than: string | undefined): boolean {
  if (version === undefined || than === undefined) return false;
  const release = (text: string): string => text.replace(/-.*/, "");
  return release(version).localeCompare(release(than), "en", { numeric: true }) < 0;
}
