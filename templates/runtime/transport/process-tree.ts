import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { statSync } from "node:fs";
import { Refusal } from "../contract/refusal.js";
import { noteSecrets } from "../secrets.js";
import { toInvocation } from "./executable.js";
import type { Environment } from "./transport.js";

/** Loaded on first use: it would be a tenth of the time to the bridge's first answer. */
const processes = (): typeof import("node:child_process") =>
  process.getBuiltinModule("node:child_process");

const isWindows = process.platform === "win32";

/** Starts a process, without a shell, as the leader of a group that can be ended as one. */
export function spawnTree(
  executable: string,
  argv: string[],
  cwd: string,
  env: Environment,
): ChildProcessWithoutNullStreams {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Refusal("failed", `The folder ${cwd} does not exist.`);
  }
  noteSecrets(env);
  const { file, args, windowsVerbatimArguments } = toInvocation(executable, argv, env);
  // Some agents take PWD for their workspace, and the bridge's own names another folder.
  const options = {
    cwd,
    env: { ...env, PWD: cwd },
    windowsVerbatimArguments,
    detached: !isWindows,
    windowsHide: true,
  };
  const child = processes().spawn(file, args, options);
  // A process that has closed its stdin shows it soon enough by ending.
  child.stdin.on("error", () => {});
  return child;
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  if (isWindows)
    return void processes().execFile("taskkill", ["/pid", String(pid), "/t", "/f"], () => {});
  signalProcess(-pid, signal);
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

let listing: Promise<string> | undefined;

/** Agents often give each command a group of its own, which a signal to theirs would miss. */
export async function descendantsOf(pid: number): Promise<number[]> {
  if (isWindows) return [];
  // Threads that stop together share one listing.
  listing ??= new Promise((resolve) => {
    processes().execFile(
      "/bin/ps",
      ["-A", "-o", "pid=,ppid="],
      { timeout: 1000 },
      (_error, stdout) => {
        listing = undefined;
        resolve(stdout);
      },
    );
  });
  const pairs = [...(await listing).matchAll(/(\d+) +(\d+)/g)];
  const family = new Set([pid]);
  for (const member of family) {
    for (const [, child, parent] of pairs) if (Number(parent) === member) family.add(Number(child));
  }
  return [...family].slice(1);
}
