import { watch } from "node:fs";
import { SPEC_FILE } from "./project/file-names.js";

/** An editor's save is several events, and the file can be empty or missing between them. */
const SETTLE_MS = 60;

/** Calls `run` now and after each save of the spec, never twice at once. Gives a way to stop. */
export function watchSpec(folder: string, run: () => Promise<void>): () => void {
  let timer: NodeJS.Timeout | undefined;
  let running = run();
  // The folder, not the file: a save by rename would leave a watcher on the old file.
  const watcher = watch(folder, (_event, name) => {
    if (name !== SPEC_FILE && name !== null) return;
    clearTimeout(timer);
    timer = setTimeout(() => (running = running.then(run)), SETTLE_MS);
  });
  return () => {
    clearTimeout(timer);
    watcher.close();
  };
}
