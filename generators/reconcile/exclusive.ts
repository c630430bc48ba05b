// One run writes to a plugin at a time. Another waits, and then sees what the first has done.
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const STAGING_PREFIX = ".provider-staging";
const OWNER_FILE = `${STAGING_PREFIX}-owner`;
/** No run takes this long, so its process id has passed to another program. */
const STALE_MS = 60_000;

function isAbandoned(file: string): boolean {
  try {
    if (Date.now() - statSync(file).mtimeMs > STALE_MS) return true;
    const pid = Number(readFileSync(file, "utf8"));
    // Zero is a file that its owner has made and not yet filled.
    if (pid > 0) process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

export async function exclusively<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const file = join(folder, OWNER_FILE);
  for (;;) {
    try {
      writeFileSync(file, String(process.pid), { flag: "wx" });
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      if (isAbandoned(file)) rmSync(file, { force: true });
      else await sleep(25);
    }
  }
  try {
    return await work();
  } finally {
    // With the owner's file goes whatever a killed run left half written.
    const staged = readdirSync(folder).filter(
      (name) => name.startsWith(STAGING_PREFIX) && name !== OWNER_FILE,
    );
    for (const name of [...staged, OWNER_FILE]) rmSync(join(folder, name), { force: true });
  }
}
