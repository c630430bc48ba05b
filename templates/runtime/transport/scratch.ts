import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Apart, so that an agent can be let into the attachments and not into what restrains it. */
type Room = "files" | "attachments";

/** Files for one thread's agent that only this user can read. They end with the thread. */
export class Scratch {
  readonly id: string = crypto.randomUUID();
  private root?: string;

  /** Made again if the system has cleaned it away. */
  folder(room: Room): string {
    if (!this.root || !existsSync(this.root)) {
      mkdirSync(tmpdir(), { recursive: true });
      this.root = mkdtempSync(join(tmpdir(), "bb-provider-"));
    }
    mkdirSync(join(this.root, room), { recursive: true });
    return join(this.root, room);
  }

  write(room: Room, name: string, content: string | Uint8Array): string {
    const path = join(this.folder(room), name);
    // Not through whatever the agent may have put there.
    rmSync(path, { force: true });
    writeFileSync(path, content, { mode: 0o600, flag: "wx" });
    return path;
  }

  remove(): void {
    if (this.root) rmSync(this.root, { recursive: true, force: true });
    this.root = undefined;
  }
}
