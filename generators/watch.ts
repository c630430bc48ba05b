import { existsSync, watch } from "node:fs";
import type { FSWatcher } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SPEC_FILE } from "./project/file-names.js";
import { readLock } from "./reconcile/lock.js";

/** An editor's save is several events, and the file can be empty or missing between them. */
const SETTLE_MS = 60;

/** Calls `run` now and after each save of the spec or a file that it names, never twice at once. */
export function watchSpec(folder: string, run: () => Promise<void>): () => void {
  let timer: NodeJS.Timeout | undefined;
  const watchers = new Map<string, FSWatcher>();
  const add = (file: string): void => {
    if (watchers.has(file) || !existsSync(dirname(file))) return;
    // The folder, not the file: a save by rename would leave a watcher on the old file.
    const watcher = watch(dirname(file), (_event, name) => {
      if (name !== basename(file) && name !== null) return;
      clearTimeout(timer);
      timer = setTimeout(() => (running = running.then(again)), SETTLE_MS);
    });
    watchers.set(file, watcher);
  };
  const again = (): Promise<void> =>
    run()
      .then(() =>
        Object.keys(readLock(folder)?.inputs ?? {}).forEach((path) => add(join(folder, path))),
      )
      // `run` has reported a lock that cannot be read.
      .catch(() => {});
  let running = again();
  add(join(folder, SPEC_FILE));
  return () => {
    clearTimeout(timer);
    for (const watcher of watchers.values()) watcher.close();
  };
}
