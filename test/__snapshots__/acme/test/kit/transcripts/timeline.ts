// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// What a user would see of a thread.
import type { Channel, Outcome, Question, Report, Row } from "../../../src/runtime/contract/sink.js";
import type { Dictionary } from "../../../src/runtime/values.js";

export interface TextEntry {
  kind: Channel;
  depth: number;
  text: string;
}

export interface RowEntry {
  kind: "row";
  depth: number;
  row: Row;
  /** What has been streamed. */
  output: string;
  /** Absent while the row is open. */
  outcome?: Outcome;
}

/** What passes between the user and the bridge outside the deltas. */
export type Note =
  | { kind: "prompt"; text: string }
  | { kind: "opened"; how: "resume" | "fork" }
  | { kind: "refused"; message: string }
  | { kind: "recipe"; name: string; result: Dictionary }
  | { kind: "approval"; title: string; allowed?: boolean }
  | { kind: "questions"; questions: Question[]; allowed?: boolean };

const SHOWN_AS_THEY_ARE = [
  "turnEnd",
  "usage",
  "context",
  "rateLimit",
  "notice",
  "retry",
  "state",
  "title",
  "compacted",
  "unhandled",
  "replaced",
] as const;

export type Entry =
  TextEntry | RowEntry | Note | (Report & { kind: (typeof SHOWN_AS_THEY_ARE)[number] });

export class Timeline {
  readonly entries: Entry[] = [];
  private readonly open = new Map<string, TextEntry | RowEntry>();

  note<Kind extends Note["kind"]>(note: Note & { kind: Kind }): Note & { kind: Kind } {
    this.entries.push(note);
    return note;
  }

  /** Gives the entry that the report added or changed. */
  add(report: Report): Entry | undefined {
    if (!("place" in report)) {
      if (!SHOWN_AS_THEY_ARE.some((kind) => kind === report.kind)) return undefined;
      this.entries.push(report as Entry);
      return report as Entry;
    }
    const { id, parent } = report.place;
    if (report.kind === "open" || report.kind === "textOpen") {
      const depth = (this.open.get(parent ?? "")?.depth ?? -1) + 1;
      const entry: Entry =
        report.kind === "open"
          ? { kind: "row", depth, row: report.row, output: "" }
          : { kind: report.channel, depth, text: "" };
      this.open.set(id, entry);
      this.entries.push(entry);
      return entry;
    }
    const entry = this.open.get(id);
    if (entry?.kind === "row") {
      if (report.kind === "close")
        Object.assign(entry, { row: report.row, outcome: report.outcome });
      else entry.output = (report.kind === "snapshot" ? "" : entry.output) + report.text;
    } else if (entry && report.kind !== "close") {
      entry.text = report.kind === "text" ? entry.text + report.text : (report.text ?? entry.text);
    }
    if (report.kind === "close" || report.kind === "textClose") this.open.delete(id);
    return entry;
  }
}
