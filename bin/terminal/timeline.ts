import type { Report } from "../../templates/runtime/contract/sink.js";
import { Timeline } from "../../templates/testing/transcripts/timeline.js";
import type { Entry, RowEntry, TextEntry } from "../../templates/testing/transcripts/timeline.js";
import {
  bodyOf,
  describe,
  outcomeText,
  subjectOf,
} from "../../templates/testing/transcripts/timeline-text.js";
import { paint, print } from "./output.js";
import type { Colour } from "./output.js";

const COLOURS: Partial<Record<Entry["kind"], Colour>> = {
  prompt: "bold",
  reasoning: "dim",
  row: "cyan",
  usage: "dim",
  context: "dim",
  state: "dim",
  notice: "yellow",
  retry: "yellow",
  replaced: "yellow",
  rateLimit: "yellow",
  unhandled: "yellow",
};

function colourOf(entry: Entry): Colour | undefined {
  if (entry.kind === "turnEnd")
    return ({ completed: "green", failed: "red", interrupted: "yellow" } as const)[entry.status];
  return entry.kind === "row" && entry.outcome?.status === "failed" ? "red" : COLOURS[entry.kind];
}

function paintLine(line: string, colour: Colour | undefined): string {
  const mark = /^ *│ (.?)/.exec(line)?.[1];
  return paint(
    mark === undefined ? colour : ({ "+": "green", "-": "red" } as const)[mark as "+"],
    line,
  );
}

export function entryText(entry: Entry): string {
  return describe(entry)
    .map((line) => `${paintLine(line, colourOf(entry))}\n`)
    .join("");
}

/** Draws a timeline as it streams. */
export class LiveTimeline {
  private readonly timeline = new Timeline();
  /** What the last output was about, and whether it left a line open. */
  private last?: Entry;
  private isMidLine = false;
  private readonly streamed = new WeakMap<Entry, string>();
  /** What arrives while the user is typing an answer. */
  private held?: Report[];

  hold(): void {
    this.endLine();
    this.held = [];
  }

  release(): void {
    const { held = [] } = this;
    this.held = undefined;
    for (const report of held) this.see(report);
  }

  see(report: Report): void {
    if (this.held) return void this.held.push(report);
    const entry = this.timeline.add(report);
    if (!entry) return;
    if (entry.kind === "row") this.row(entry, report);
    else if ("depth" in entry) this.text(entry, report);
    else this.block(entry, entryText(entry));
  }

  private text(entry: TextEntry, report: Report): void {
    const before = this.streamed.get(entry) ?? "";
    this.streamed.set(entry, entry.text);
    const label = entry.kind === "message" ? "reply: " : "thinking: ";
    if (report.kind === "text") this.stream(entry, label, report.text);
    else if (entry.text.startsWith(before))
      this.stream(entry, label, entry.text.slice(before.length));
    else if (entry.text.trim() !== before.trim()) this.block(entry, entryText(entry));
  }

  private row(entry: RowEntry, report: Report): void {
    const indent = "    ".repeat(entry.depth);
    const { item } = entry.row;
    const heading = `${paint(colourOf(entry), indent + subjectOf(item).replaceAll("\n", `\n${indent}  `))}\n`;
    const body = (lines: string[]): string =>
      lines.map((line) => `${paintLine(indent + line, undefined)}\n`).join("");
    if (report.kind === "open") {
      // An edit shows at once, as the user may be asked about it.
      this.block(entry, heading + body(bodyOf(entry)));
      this.streamed.set(entry, bodyOf(entry).join("\n"));
    } else if (report.kind === "output") {
      if (this.last !== entry) this.block(entry, heading);
      this.stream(entry, "  │ ", report.text);
    } else if (report.kind === "close") {
      const lines = entry.output ? [] : bodyOf(entry);
      const shown = this.streamed.get(entry) ?? "";
      const rest =
        shown && lines.join("\n").startsWith(shown) ? lines.slice(shown.split("\n").length) : lines;
      const ending = `${paint(colourOf(entry), `${indent}  ${outcomeText(entry.outcome)}`)}\n`;
      this.block(entry, (this.last === entry ? "" : heading) + body(rest) + ending);
    }
  }

  private stream(entry: TextEntry | RowEntry, label: string, text: string): void {
    if (text === "") return;
    const indent = "    ".repeat(entry.depth);
    const isNew = this.last !== entry;
    if (isNew) this.endLine();
    const margin = indent + (entry.kind === "row" ? label : "  ");
    const start = this.isMidLine ? "" : isNew ? indent + label : margin;
    print(
      paint(
        entry.kind === "reasoning" ? "dim" : undefined,
        start + text.replace(/\n(?!$)/g, `\n${margin}`),
      ),
    );
    this.last = entry;
    this.isMidLine = !text.endsWith("\n");
  }

  private block(entry: Entry, text: string): void {
    this.endLine();
    print(text);
    this.last = entry;
  }

  private endLine(): void {
    if (this.isMidLine) print("\n");
    this.isMidLine = false;
  }
}
