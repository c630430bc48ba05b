import type { Scope } from "../contract/scope.js";
import type { Item, Outcome, Place, Row, Status } from "../contract/sink.js";
import type { CallFields, OutputFields, ResultFields } from "../contract/verbs.js";
import { MAX_FIELD_LENGTH, toLabel, toNumber, toText } from "../values.js";
import type { Dictionary } from "../values.js";
import type { Outbox } from "./outbox.js";
import { present } from "./presentation.js";
import { toItem, toolItem } from "./rows.js";
import type { ToolEntry, ToolFields } from "./rows.js";

/** How much streamed output the finished row keeps, from its end. */
const KEPT_OUTPUT = 512 * 1024;
const CUT = "[earlier output left out]\n";

export interface CallContext {
  outbox: Outbox;
  scope: Scope;
  tools?: ReadonlyMap<string, ToolEntry>;
}

/** One tool call, and the row that shows it. */
export class Call {
  /** The agent's id for the call, if it gave one. */
  readonly key: string;
  name: string;
  input: unknown;
  place: Place;
  row: Row;
  isOpen = true;
  /** The key of the turn that holds a delegation's work, where the spec asks for one. */
  readonly childTurn?: string;
  private readonly context: CallContext;
  private readonly fixedRow?: Row;
  private output = "";
  private snapshot = "";

  constructor(context: CallContext, place: Place, { id, name, input }: CallFields, row?: Row) {
    this.context = context;
    this.place = place;
    this.key = toLabel(id) ?? place.id;
    this.name = toLabel(name) ?? "tool";
    this.input = input;
    this.fixedRow = row;
    const fields = this.evaluate({});
    this.row = this.toRow(fields);
    context.outbox.add({ kind: "open", place, row: this.row });
    if (this.row.item.type === "delegation" && fields.delegation?.childTurn) {
      this.childTurn = this.row.item.childRef;
      context.outbox.add({ kind: "childOpen", childTurn: this.childTurn, parent: place.id });
    }
  }

  update({ name, input, patch }: CallFields): void {
    if (input === undefined && !patch) return;
    if (patch) this.name = toLabel(name) ?? this.name;
    this.input = input;
    this.show(this.toRow(this.evaluate({})));
  }

  print(fields: OutputFields): void {
    const snapshot = toText(fields.snapshot);
    let text = toText(fields.delta) ?? "";
    const isShown = this.row.item.type === "command";
    if (snapshot) {
      const continues = snapshot.startsWith(this.snapshot);
      text = continues ? snapshot.slice(this.snapshot.length) : "";
      this.snapshot = snapshot;
      if (!continues) {
        this.output = tail(snapshot, KEPT_OUTPUT);
        if (isShown)
          this.context.outbox.add({ kind: "snapshot", place: this.place, text: this.output });
      }
    }
    if (text === "") return;
    this.output += text;
    if (this.output.length > 2 * KEPT_OUTPUT) this.output = tail(this.output, KEPT_OUTPUT);
    if (isShown) this.context.outbox.addText({ kind: "output", place: this.place, text });
  }

  finish(given: ResultFields): void {
    this.input = given.input ?? this.input;
    const text = toText(given.text) || this.output || undefined;
    const fields = this.evaluate(Object.assign({}, given, { text }));
    this.show(this.toRow(fields), true);
    const exitCode = toNumber(fields.exitCode ?? given.exitCode);
    const denied = Boolean(fields.denied ?? given.denied);
    const failed = denied || Boolean(fields.failed ?? given.failed) || (exitCode ?? 0) !== 0;
    const shownText = toText(fields.text) ?? text;
    this.close({
      status: failed ? "failed" : "completed",
      denied,
      exitCode,
      text: shownText && tail(shownText, MAX_FIELD_LENGTH),
    });
  }

  /** The turn is over and the agent never reported a result. A plan needs none. */
  abandon(): void {
    const status: Status = this.row.item.type === "planSteps" ? "completed" : "interrupted";
    this.close({ status, text: this.output || undefined });
  }

  close(outcome: Outcome): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    const { outbox } = this.context;
    const { childTurn, place, row } = this;
    if (childTurn) outbox.add({ kind: "childEnd", childTurn, status: outcome.status });
    outbox.add({ kind: "close", place, row, outcome });
  }

  /**
   * bb takes neither a second open nor a change of type, so most updates wait for the close. A
   * plan is worth seeing as it changes, and so is a call whose kind has only now become clear. The
   * user judges an edit by its row, so that must never name other files than the call does.
   */
  private show(row: Row, isFinal = false): void {
    const before = this.row.item;
    const isNewKind = row.item.type !== before.type;
    const mayChange = before.type === "tool" || before.type === "fileChange";
    if (isNewKind && (isFinal || !mayChange || row.item.type === "delegation")) return;
    if (isNewKind || (!isFinal && !isSame(gistOf(before), gistOf(row.item)))) {
      const { outbox } = this.context;
      const presentation = { ...this.row.presentation, suppress: true };
      const outcome: Outcome = { status: "completed" };
      outbox.add({
        kind: "close",
        place: this.place,
        row: { item: before, presentation },
        outcome,
      });
      this.place = { ...this.place, id: outbox.newId() };
      outbox.add({ kind: "open", place: this.place, row });
    }
    this.row = row;
  }

  private evaluate(result: Dictionary): ToolFields {
    const entry = this.context.tools?.get(this.name);
    // Spelt out, as a spread costs many times more, and this runs for every call.
    const { session, options, settings, vars, kept, uid } = this.context.scope;
    return (
      entry?.({ session, options, settings, vars, kept, uid, input: this.input, result }) ?? {}
    );
  }

  private toRow(fields: ToolFields): Row {
    if (this.fixedRow) return this.fixedRow;
    const item =
      toItem(fields, this.place.id, this.context.scope.session.cwd) ??
      toolItem(this.name, this.input);
    return { item, presentation: present(item, fields.presentation) };
  }
}

function gistOf(item: Item): unknown {
  if (item.type === "fileChange") return item.changes.map(({ path, movePath }) => [path, movePath]);
  return item.type === "planSteps" ? item : undefined;
}

export function isSame(left: unknown, right: unknown): boolean {
  return JSON.stringify(left) === JSON.stringify(right);
}

function tail(text: string, limit: number): string {
  return text.length > limit ? CUT + text.slice(-limit) : text;
}
