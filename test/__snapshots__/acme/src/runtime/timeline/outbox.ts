// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Report, Sink } from "../contract/sink.js";
import { MAX_FIELD_LENGTH } from "../values.js";

/**
 * Collects what one chunk of agent output gives, and sends it as one batch with adjacent text
 * merged. It waits for no timer, so a lone line goes out at once.
 */
export class Outbox {
  private readonly sink: Sink;
  private reports: Report[] = [];
  private isSealed = false;
  // Agents reuse their ids between turns and processes, so rows get ids of our own.
  private readonly prefix = Math.random().toString(36).slice(2, 10);
  private ids = 0;

  constructor(sink: Sink) {
    this.sink = sink;
  }

  newId(): string {
    return `${this.prefix}-${++this.ids}`;
  }

  add(report: Report): void {
    if (this.isSealed) return;
    if (this.reports.push(report) === 1) process.nextTick(this.flush);
  }

  addText(report: Extract<Report, { text: string }>): void {
    const last = this.reports[this.reports.length - 1];
    const { text } = report;
    if (text.length > MAX_FIELD_LENGTH) {
      for (const piece of pieces(text)) this.add({ ...report, text: piece });
    } else if (
      last?.kind === report.kind &&
      last.place === report.place &&
      last.text.length < MAX_FIELD_LENGTH
    ) {
      last.text += text;
    } else {
      this.add(report);
    }
  }

  readonly flush = (): void => {
    const { reports } = this;
    if (reports.length === 0) return;
    this.reports = [];
    this.sink.report(reports);
  };

  /** bb files what follows a stop under some other thread, so nothing may. */
  seal(): void {
    this.flush();
    this.isSealed = true;
  }
}

function* pieces(text: string): Generator<string> {
  for (let start = 0; start < text.length;) {
    let end = start + MAX_FIELD_LENGTH;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    yield text.slice(start, end);
    start = end;
  }
}
