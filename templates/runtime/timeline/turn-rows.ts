import type { Channel, Place, Row } from "../contract/sink.js";
import type { CallFields, ResultFields } from "../contract/verbs.js";
import { toLabel } from "../values.js";
import { Call, isSame } from "./call.js";
import type { CallContext } from "./call.js";
import { TextStream } from "./text-stream.js";

type Streams = Record<Channel, TextStream>;

/** Finished ids are remembered to drop repeated results. A very long turn starts afresh. */
const MAX_FINISHED = 10_000;
const MAX_LATEST = 16;
/** Past this, the oldest call is taken to have been forgotten by the agent. */
const MAX_OPEN = 10_000;

/** The open rows of one turn: its text streams and its calls, by the agent's ids. */
export class TurnRows {
  private readonly context: CallContext;
  private readonly calls = new Map<string, Call>();
  private readonly finished = new Set<string>();
  /** The last few calls that have ended. */
  private readonly latest: Call[] = [];
  private again?: { key: string; fields: CallFields; parentId?: string };
  private readonly main: Streams;
  private readonly children = new Map<Call, Streams>();

  constructor(context: CallContext) {
    this.context = context;
    this.main = this.newStreams(undefined);
  }

  get hasOpenCalls(): boolean {
    return this.calls.size > 0;
  }

  stream(channel: Channel, parentId: string | undefined): TextStream {
    return this.streamsOf(this.parent(parentId))[channel];
  }

  /** A place for a new row. The text before it is closed, so the order is kept. */
  nextPlace(parentId?: string): Place {
    const parent = this.parent(parentId);
    interrupt(this.streamsOf(parent));
    return this.placeUnder(parent);
  }

  /** Without an id: the oldest open call, of that name if one is given. */
  find({ id, name }: CallFields): Call | undefined {
    const key = toLabel(id);
    if (key !== undefined) return this.byKey(key);
    for (const call of this.calls.values()) {
      if (name === undefined || call.name === name) return call;
    }
    return undefined;
  }

  isFinished(id: string): boolean {
    return this.finished.has(id);
  }

  /** A call that is announced again, just as it ended, gets a row only if more of it follows. */
  announce(fields: CallFields, parentId: string | undefined): void {
    const key = toLabel(fields.id) ?? "";
    const last = this.finished.has(key)
      ? this.latest.findLast((each) => each.key === key)
      : undefined;
    const { name = last?.name, input = last?.input } = fields;
    if (last && name === last.name && isSame(input, last.input))
      this.again = { key, fields, parentId };
    else this.call(fields, parentId);
  }

  /** Opens a call, or updates the open one with that id. */
  call(fields: CallFields, parentId: string | undefined): Call {
    const key = toLabel(fields.id);
    const known = key === undefined ? undefined : this.byKey(key);
    known?.update(fields);
    if (known) return known;
    return this.track(new Call(this.context, this.nextPlace(parentId), fields));
  }

  /** Opens a call that the bridge makes itself, and so has a finished row for. */
  adopt(row: Row): Call {
    return this.track(new Call(this.context, this.nextPlace(), {}, row));
  }

  result(fields: ResultFields, parentId: string | undefined): void {
    let call = this.find(fields);
    if (!call && fields.name !== undefined && !this.finished.has(toLabel(fields.id) ?? "")) {
      call = this.call(fields, parentId);
    }
    if (call) this.finish(call, fields);
  }

  finish(call: Call, fields: ResultFields): void {
    if (!call.isOpen) return;
    this.release(call);
    call.finish(fields);
    if (this.latest.push(call) > MAX_LATEST) this.latest.shift();
    if (this.finished.add(call.key).size > MAX_FINISHED) this.finished.clear();
  }

  /** Closes everything. Returns the ids of the calls that had no result. */
  clear(): string[] {
    const ids = [...this.calls.keys()];
    for (const call of this.calls.values()) this.abandon(call);
    interrupt(this.main);
    this.finished.clear();
    this.again = undefined;
    return ids;
  }

  private byKey(key: string): Call | undefined {
    const { again } = this;
    if (again?.key !== key) return this.calls.get(key);
    this.again = undefined;
    return this.call(again.fields, again.parentId);
  }

  private track(call: Call): Call {
    const oldest = this.calls.size >= MAX_OPEN && this.find({});
    if (oldest) this.abandon(oldest);
    this.calls.set(call.key, call);
    this.finished.delete(call.key);
    return call;
  }

  private abandon(call: Call): void {
    this.release(call);
    call.abandon();
  }

  /** A delegation's rows end before it does. */
  private release(call: Call): void {
    this.calls.delete(call.key);
    const streams = this.children.get(call);
    if (!streams) return;
    this.children.delete(call);
    interrupt(streams);
    for (const child of this.calls.values()) {
      if (child.place.parent === call.place.id) this.abandon(child);
    }
  }

  private parent(id: string | undefined): Call | undefined {
    return id === undefined ? undefined : this.calls.get(id);
  }

  private streamsOf(parent: Call | undefined): Streams {
    if (!parent) return this.main;
    const streams = this.children.get(parent) ?? this.newStreams(parent);
    this.children.set(parent, streams);
    return streams;
  }

  private newStreams(parent: Call | undefined): Streams {
    const stream = (channel: Channel): TextStream =>
      new TextStream(this.context.outbox, channel, () => this.placeUnder(parent));
    return { reasoning: stream("reasoning"), message: stream("message") };
  }

  private placeUnder(parent: Call | undefined): Place {
    const childTurn = parent?.childTurn ?? parent?.place.childTurn;
    return { id: this.context.outbox.newId(), parent: parent?.place.id, childTurn };
  }
}

function interrupt(streams: Streams): void {
  streams.reasoning.interrupt();
  streams.message.interrupt();
}
