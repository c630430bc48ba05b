import type { Channel, Place } from "../contract/sink.js";
import type { TextFields } from "../contract/verbs.js";
import { MAX_FIELD_LENGTH, toText } from "../values.js";
import { pieces } from "./outbox.js";
import type { Outbox } from "./outbox.js";

/** How much shown text is remembered, to recognise it when the agent repeats it whole. */
const MEMORY = 256 * 1024;

interface Shown {
  head: string;
  /** Taken at once, which also joins the pieces: kept apart, they slow every garbage collection. */
  trimmed: string;
  length: number;
  streamed: boolean;
}

function shownOf(head: string, length: number, streamed: boolean): Shown {
  return { head, trimmed: head.trim(), length, streamed };
}

/** The messages, or the reasoning, of one speaker in one turn. */
export class TextStream {
  private readonly outbox: Outbox;
  private readonly channel: Channel;
  private readonly newPlace: () => Place;
  private place?: Place;
  private agentId: unknown;
  private snapshot = "";
  /** The start of the open message, and its full length. */
  private head = "";
  private length = 0;
  /** Closed messages that the agent may still repeat. */
  private shown: Shown[] = [];
  private remembered = 0;

  constructor(outbox: Outbox, channel: Channel, newPlace: () => Place) {
    this.outbox = outbox;
    this.channel = channel;
    this.newPlace = newPlace;
  }

  write(fields: TextFields): void {
    if (fields.id !== undefined && fields.id !== this.agentId) {
      if (this.agentId !== undefined) this.interrupt();
      this.agentId = fields.id;
      this.snapshot = "";
    }
    if (fields.delta !== undefined) this.append(toText(fields.delta) ?? "");
    if (fields.snapshot !== undefined) this.advance(toText(fields.snapshot) ?? "");
    if (fields.whole !== undefined) this.complete(toText(fields.whole) ?? "");
    if (fields.close) this.close();
  }

  /** Something else takes the floor: equal text after it is a new message, unless it was streamed. */
  interrupt(): void {
    this.close();
    if (this.shown[0]?.streamed === false) this.forget();
  }

  private append(delta: string): void {
    if (delta === "") return;
    let text = delta;
    if (this.length < MEMORY) this.head += delta;
    this.length += delta.length;
    if (!this.place) {
      // bb never completes a blank message, so leading space waits for the first word.
      if (!delta.trim()) return;
      text = this.length === this.head.length ? this.head : delta;
      this.place = this.newPlace();
      this.outbox.add({ kind: "textOpen", place: this.place, channel: this.channel });
    }
    for (const piece of pieces(text)) this.outbox.addText(this.place, piece, this.channel);
  }

  private advance(snapshot: string): void {
    const continues = snapshot.startsWith(this.snapshot);
    if (!continues) this.close();
    this.append(continues ? snapshot.slice(this.snapshot.length) : snapshot);
    this.snapshot = snapshot;
  }

  private complete(whole: string): void {
    const text = this.withoutShown(whole);
    this.snapshot = "";
    if (!text.trim()) return this.close();
    if (!this.place) {
      this.close();
      this.append(text);
    }
    this.close(text.length <= MAX_FIELD_LENGTH ? text : undefined);
    this.forget();
    this.shown.push(shownOf(whole.slice(0, MEMORY), whole.length, false));
  }

  /** What is new in `whole`, which may repeat one closed message or all of them. */
  private withoutShown(whole: string): string {
    const { shown } = this;
    const repeated = shown.find(({ head, trimmed, length }) =>
      head.length === length
        ? trimmed === whole.trim()
        : length === whole.length && whole.startsWith(head),
    );
    if (repeated && !this.place) return "";
    if (shown.length === 0 || !shown.every(({ streamed }) => streamed)) return whole;
    let rest = whole;
    for (const { head, trimmed, length } of shown) {
      rest = rest.trimStart();
      if (!rest.startsWith(trimmed)) return whole;
      rest = rest.slice(trimmed.length + length - head.length);
    }
    const isOpenMessage = this.place ? rest.trim().startsWith(this.head.trim()) : !rest.trim();
    return isOpenMessage ? rest.trimStart() : whole;
  }

  private close(text?: string): void {
    if (this.place) {
      this.outbox.add({ kind: "textClose", place: this.place, channel: this.channel, text });
      if (this.remembered > MEMORY || this.shown[0]?.streamed === false) this.forget();
      this.shown.push(shownOf(this.head, this.length, true));
      this.remembered += this.head.length + 256;
    }
    this.place = undefined;
    this.head = "";
    this.length = 0;
  }

  private forget(): void {
    this.shown = [];
    this.remembered = 0;
  }
}
