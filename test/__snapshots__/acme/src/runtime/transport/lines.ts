// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { stripVTControlCharacters } from "node:util";
import { parseJson } from "../values.js";
import { Outline } from "./outline.js";
import type { Listener } from "./transport.js";

export const MAX_LINE_BYTES: number = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

/** Splits bytes into lines at LF alone: `readline` also splits at U+2028, and has no limit. */
export class LineSplitter {
  private readonly onLine: (line: string) => void;
  private readonly onOversized: (outline: string) => void;
  private readonly limit: number;
  private pending: Buffer[] = [];
  private pendingBytes = 0;
  private oversized?: Outline;

  constructor(
    onLine: (line: string) => void,
    onOversized: (outline: string) => void,
    limit = MAX_LINE_BYTES,
  ) {
    this.onLine = onLine;
    this.onOversized = onOversized;
    this.limit = limit;
  }

  push(chunk: Buffer): void {
    const last =
      chunk[chunk.length - 1] === NEWLINE ? chunk.length - 1 : chunk.lastIndexOf(NEWLINE);
    if (last === -1) return this.hold(chunk);
    let start = 0;
    if (this.pendingBytes > 0) {
      start = chunk.indexOf(NEWLINE) + 1;
      this.hold(chunk.subarray(0, start - 1));
      this.end();
    }
    // Decoding the chunk once costs far less than decoding each line.
    if (start <= last)
      for (const line of chunk.toString("utf8", start, last).split("\n")) this.emit(line);
    if (last + 1 < chunk.length) this.hold(chunk.subarray(last + 1));
  }

  /** Ends the line that is being held. */
  end(): void {
    const { pending, oversized } = this;
    this.pending = [];
    this.pendingBytes = 0;
    this.oversized = undefined;
    if (oversized) this.onOversized(oversized.toString());
    else if (pending.length > 0) this.emit(Buffer.concat(pending).toString());
  }

  private hold(bytes: Buffer): void {
    if (bytes.length === 0) return;
    this.pendingBytes += bytes.length;
    this.pending.push(bytes);
    if (this.pendingBytes <= this.limit) return;
    this.oversized ??= new Outline();
    for (const held of this.pending.splice(0)) this.oversized.push(held);
  }

  private emit(line: string): void {
    this.onLine(line[line.length - 1] === "\r" ? line.slice(0, -1) : line);
  }
}

// oxlint-disable-next-line no-control-regex
const TITLE_ESCAPE = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g;

export function withoutEscapes(line: string): string {
  return stripVTControlCharacters(line.replace(TITLE_ESCAPE, ""));
}

/** Hands a line of stdout to the listener: as an event if it holds JSON, else as text. */
export function readLine(
  line: string,
  listener: Pick<Listener, "event" | "text" | "readsJson">,
): void {
  if (!listener.readsJson) return listener.text(withoutEscapes(line));
  let event = line.charCodeAt(0) === 0x7b ? parseJson(line) : undefined;
  if (event === undefined) {
    const text = withoutEscapes(line);
    const trimmed = text.trim();
    if (trimmed === "") return;
    event = /^[{[]/.test(trimmed) ? parseJson(trimmed) : undefined;
    if (event === undefined) return listener.text(text);
  }
  listener.event(event);
}
