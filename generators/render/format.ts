// Prettier, on a thread of its own: it takes as long to load as a spec does, so they load together.
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { PACKAGE_ROOT } from "../../schema/package-paths.js";

export interface FormatRequest {
  id: number;
  source: string;
  path: string;
}

export type FormatReply = { id: number } & ({ text: string } | { error: Error });

const waiting = new Map<number, { resolve(text: string): void; reject(error: Error): void }>();
let worker: Worker | undefined;
let lastId = 0;

/** Call it early. While it has nothing to do, it does not keep the process alive. */
export function startFormatter(): Worker {
  if (worker) return worker;
  // The flags of a program that calls the API, such as --input-type, may not suit a thread.
  const started = new Worker(join(PACKAGE_ROOT, "dist", "format-worker.js"), { execArgv: [] });
  started.on("message", (reply: FormatReply) => {
    if ("text" in reply) waiting.get(reply.id)?.resolve(reply.text);
    else waiting.get(reply.id)?.reject(reply.error);
    waiting.delete(reply.id);
    if (waiting.size === 0) started.unref();
  });
  started.on("error", (error) => {
    worker = undefined;
    for (const { reject } of waiting.values()) reject(error);
    waiting.clear();
  });
  started.unref();
  return (worker = started);
}

export function formatTypeScript(source: string, path: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const request: FormatRequest = { id: ++lastId, source, path };
    waiting.set(request.id, { resolve, reject });
    const thread = startFormatter();
    thread.ref();
    thread.postMessage(request, []);
  });
}
