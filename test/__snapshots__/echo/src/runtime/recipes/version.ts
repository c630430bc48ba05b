// Copied by create-bb-provider, which replaces it. To change it, eject it first.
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
  const { code, text, stderr } = await probe(executable, versionArgs, context);
  if (code !== 0)
    throw new Error(`${executable.command} exited with code ${code}. ${stderr.slice(-500)}`.trim());
  return versionIn(text) ?? versionIn(stderr);
}

export function isOlder(version: string | undefined, than: string | undefined): boolean {
  if (version === undefined || than === undefined) return false;
  const release = (text: string): string => text.replace(/-.*/, "");
  return release(version).localeCompare(release(than), "en", { numeric: true }) < 0;
}
