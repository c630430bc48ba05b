// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Tokens } from "../contract/sink.js";
import { parseJson } from "../values.js";
import type { Dictionary } from "../values.js";

/** What a later bridge process needs to carry a conversation on. */
export interface SavedSession {
  version: 1;
  id: string;
  resumeId?: string;
  forkOf?: string;
  forkAt?: string;
  /** The agent has had a prompt, so there is context to lose. */
  hasHistory: boolean;
  reportedUsage?: Tokens;
  kept: Dictionary;
}

export function newSession(): SavedSession {
  return { version: 1, id: crypto.randomUUID(), hasHistory: false, kept: {} };
}

/** Saved sessions by the handle that bb keeps for them. In memory until it is given a folder. */
export class SessionStore {
  folder?: string;
  private readonly memory = new Map<string, string>();

  load(handle: string): SavedSession | undefined {
    try {
      const json = this.folder ? readFileSync(this.path(handle), "utf8") : this.memory.get(handle);
      const saved = parseJson(json ?? "");
      return saved?.version === 1 && typeof saved.id === "string" ? saved : undefined;
    } catch {
      return undefined;
    }
  }

  save(handle: string, json: string): void {
    if (!this.folder) return void this.memory.set(handle, json);
    const path = this.path(handle);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.tmp`, json, { mode: 0o600 });
    renameSync(`${path}.tmp`, path);
  }

  remove(handle: string): void {
    this.memory.delete(handle);
    if (this.folder) rmSync(this.path(handle), { force: true });
  }

  private path(handle: string): string {
    return join(this.folder ?? "", `${encodeURIComponent(handle)}.json`);
  }
}
