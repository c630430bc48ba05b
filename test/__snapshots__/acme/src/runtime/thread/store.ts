// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../contract/refusal.js";
import type { Tokens } from "../contract/sink.js";
import type { SavedCost } from "../timeline/cost.js";
import { parseJson } from "../values.js";
import type { Dictionary } from "../values.js";

/** What a later bridge process needs to carry a conversation on. Fields that it does not know stay. */
export interface SavedSession {
  version: 1;
  id: string;
  resumeId?: string;
  forkOf?: string;
  forkAt?: string;
  /** The agent has had a prompt, so there is context to lose. */
  hasHistory: boolean;
  /** bb's instructions were in one of its prompts. Where this is absent, they were in the first. */
  isInstructed?: boolean;
  reportedUsage?: Tokens;
  cost?: SavedCost;
  kept: Dictionary;
}

export function newSession(): SavedSession {
  return { version: 1, id: crypto.randomUUID(), hasHistory: false, kept: {} };
}

/** Saved sessions by the handle that bb keeps for them. In memory until it is given a folder. */
export class SessionStore {
  folder?: string;
  private readonly memory = new Map<string, string>();

  /** Undefined only if there is none that any release could read. A new one then takes its place. */
  load(handle: string): SavedSession | undefined {
    const json = this.read(handle);
    if (json === undefined) return undefined;
    const saved = parseJson(json);
    if (saved?.version === 1 && typeof saved.id === "string") return saved;
    if (saved?.version > 1)
      throw new Refusal(
        "unrestorable",
        "A newer version of this plugin saved this thread. Update the plugin to go on.",
      );
    renameSync(this.path(handle), `${this.path(handle)}.${Date.now()}.damaged`);
    return undefined;
  }

  save(handle: string, json: string): void {
    if (!this.folder) return void this.memory.set(handle, json);
    const staging = `${this.path(handle)}.${process.pid}.tmp`;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      writeFileSync(staging, json, { mode: 0o600 });
      renameSync(staging, this.path(handle));
    } catch (error) {
      rmSync(staging, { force: true });
      throw error;
    }
  }

  remove(handle: string): void {
    this.memory.delete(handle);
    if (this.folder) rmSync(this.path(handle), { force: true });
  }

  private read(handle: string): string | undefined {
    try {
      return this.folder ? readFileSync(this.path(handle), "utf8") : this.memory.get(handle);
    } catch (error) {
      if (/^E(NOENT|NOTDIR|NAMETOOLONG)$/.test((error as NodeJS.ErrnoException).code ?? ""))
        return undefined;
      throw error;
    }
  }

  private path(handle: string): string {
    return join(this.folder ?? "", `${encodeURIComponent(handle)}.json`);
  }
}
