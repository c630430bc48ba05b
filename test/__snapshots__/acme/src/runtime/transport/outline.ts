// Copied by create-bb-provider, which replaces it. To change it, eject it first.
const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const MAX_TEXT_BYTES = 4096;
const MAX_BYTES = 4 * 1024 * 1024;

/** JSON that is too long to keep, with its long texts emptied: enough to tell what kind of line it was. */
export class Outline {
  private readonly bytes = Buffer.allocUnsafe(MAX_BYTES);
  private length = 0;
  /** Where the open text's content starts. */
  private textAt?: number;
  private textBytes = 0;
  private isEscaped = false;

  push(chunk: Buffer): void {
    for (let at = 0; at < chunk.length && this.length < MAX_BYTES; at++) {
      const byte = chunk[at] ?? 0;
      if (this.textAt === undefined) {
        if (byte === QUOTE) [this.textAt, this.textBytes] = [this.length + 1, 0];
      } else if (byte === QUOTE && !this.isEscaped) {
        if (this.textBytes > MAX_TEXT_BYTES) this.length = this.textAt;
        this.textAt = undefined;
      } else {
        this.isEscaped = byte === BACKSLASH && !this.isEscaped;
        if (++this.textBytes > MAX_TEXT_BYTES) continue;
      }
      this.bytes[this.length++] = byte;
    }
  }

  toString(): string {
    return this.bytes.toString("utf8", 0, this.length);
  }
}
