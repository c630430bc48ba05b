// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Channel, Place, Report, Sink } from "../contract/sink.js";
import { MAX_FIELD_LENGTH } from "../values.js";

type TextReport = Extract<Report, { text: string }>;

/** Text that is yet to be sent. More may be added to it until then. */
export type Growing = Readonly<Pick<TextReport, "text">>;

/** More reports than this would outlive a garbage collection, which then has to copy them. */
const BATCH = 200;
/** Text is merged for so many rows that grow at once. */
const MAX_INTERLEAVED = 64;

/**
 * Collects what one chunk of agent output gives, and sends it as one batch with each row's
 * text merged. It waits for no timer, so a lone line goes out at once.
 */
export class Outbox {
  private readonly sink: Sink;
  private reports: Report[] = [];
  /** Where the run of text at the end of `reports` starts. Within it, order counts only in a row. */
  private runStart = 0;
  private isSealed = false;
  // Agents reuse their ids between turns and processes, so rows get ids of our own.
  private readonly prefix = `${Math.random().toString(36).slice(2, 8)}-`;
  private ids = 0;

  constructor(sink: Sink) {
    this.sink = sink;
  }

  get isFull(): boolean {
    return this.reports.length >= BATCH;
  }

  newId(): string {
    return this.prefix + ++this.ids;
  }

  add(report: Report): void {
    this.push(report);
    this.runStart = this.reports.length;
  }

  /**
   * One of `pieces`, for a row: a message if it has a `channel`, and else a command. Gives the
   * report that holds it.
   */
  addText(place: Place, text: string, channel?: Channel): Growing {
    const earlier = this.textOf(place);
    if (earlier && earlier.text.length + text.length <= MAX_FIELD_LENGTH) {
      earlier.text += text;
      return earlier;
    }
    const report: TextReport = channel
      ? { kind: "text", place, text, channel }
      : { kind: "output", place, text };
    this.push(report);
    return report;
  }

  readonly flush = (): void => {
    const { reports } = this;
    if (reports.length === 0) return;
    this.reports = [];
    this.runStart = 0;
    this.sink.report(reports);
  };

  /** bb files what follows a stop under some other thread, so nothing may. */
  seal(): void {
    this.flush();
    this.isSealed = true;
  }

  private push(report: Report): void {
    if (!this.isSealed && this.reports.push(report) === 1) process.nextTick(this.flush);
  }

  private textOf(place: Place): TextReport | undefined {
    const { reports } = this;
    const first = Math.max(this.runStart, reports.length - MAX_INTERLEAVED);
    for (let at = reports.length - 1; at >= first; at--) {
      const report = reports[at] as TextReport;
      if (report.place === place) return report;
    }
    return undefined;
  }
}

/** Text in pieces that fit in a field. */
export function pieces(text: string): string[] {
  if (text.length <= MAX_FIELD_LENGTH) return [text];
  const all: string[] = [];
  for (let start = 0; start < text.length;) {
    let end = start + MAX_FIELD_LENGTH;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    all.push(text.slice(start, end));
    start = end;
  }
  return all;
}
