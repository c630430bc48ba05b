// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { setImmediate as nextTask } from "node:timers/promises";
import { Refusal } from "../contract/refusal.js";
import { noteSecrets } from "../secrets.js";
import { toInvocation } from "./executable.js";
import type { Environment } from "./transport.js";

/** Loaded on first use: it would be a tenth of the time to the bridge's first answer. */
const processes = (): typeof import("node:child_process") =>
  process.getBuiltinModule("node:child_process");

const isWindows = process.platform === "win32";

/** Starts a process, without a shell, as the leader of a group that can be ended as one. */
export async function spawnTree(
  executable: string,
  argv: string[],
  cwd: string,
  env: Environment,
): Promise<ChildProcessWithoutNullStreams> {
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
  // With no descriptors left, it has no pipes, and says why a moment later.
  if (!child.stdin) await new Promise((_, reject) => child.on("error", reject));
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
  listing ??= new Promise<string>((resolve) => {
    processes().execFile(
      "/bin/ps",
      ["-A", "-o", "pid=,ppid="],
      { timeout: 1000 },
      (_error, stdout) => resolve(stdout),
    );
  })
    .catch(() => "")
    .finally(() => (listing = undefined));
  const pairs = [...(await listing).matchAll(/(\d+) +(\d+)/g)];
  const family = new Set([pid]);
  for (const member of family) {
    for (const [, child, parent] of pairs) if (Number(parent) === member) family.add(Number(child));
  }
  return [...family].slice(1);
}

/** In the agent's environment, so that what it starts is known after their parents have gone. */
export const MARK_VARIABLE = "PROVIDER_THREAD_MARK";

/** Only Linux shows another process's environment. Threads that stop together share one search. */
export async function endMarked(mark: string): Promise<void> {
  if (process.platform !== "linux") return;
  // One may have started another just before it was ended.
  for (let round = 0; round < 5; round++) {
    nextSearch ??= nextTask().then(markedProcesses);
    const found = (await nextSearch).filter((each) => each.mark === mark);
    if (found.length === 0) return;
    for (const { pid } of found) signalProcess(pid, "SIGKILL");
  }
}

let nextSearch: Promise<{ pid: number; mark?: string }[]> | undefined;

function markedProcesses(): { pid: number; mark?: string }[] {
  nextSearch = undefined;
  const read = <T>(attempt: () => T, otherwise: T): T => {
    try {
      return attempt();
    } catch {
      // It has ended, or is another user's.
      return otherwise;
    }
  };
  const pattern = new RegExp(`(?:^|\0)${MARK_VARIABLE}=([^\0]+)`);
  return read(() => readdirSync("/proc"), [])
    .filter((name) => /^\d+$/.test(name))
    .map((name) => ({
      pid: Number(name),
      mark: pattern.exec(read(() => readFileSync(`/proc/${name}/environ`, "latin1"), ""))?.[1],
    }));
}
