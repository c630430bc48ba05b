// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Files for one thread's agent that only this user can read. They end with the thread. */
export class Scratch {
  private folder?: string;

  write(name: string, content: string | Uint8Array): string {
    this.folder ??= mkdtempSync(join(tmpdir(), "bb-provider-"));
    const path = join(this.folder, name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  remove(): void {
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
    this.folder = undefined;
  }
}
