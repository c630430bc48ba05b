// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Scope } from "../contract/scope.js";
import type { Item, Outcome, Place, Row, Status } from "../contract/sink.js";
import type { CallFields, OutputFields, ResultFields } from "../contract/verbs.js";
import { isPresent, MAX_FIELD_LENGTH, toLabel, toNumber, toText } from "../values.js";
import type { Dictionary } from "../values.js";
import { pieces } from "./outbox.js";
import type { Growing, Outbox } from "./outbox.js";
import { present } from "./presentation.js";
import { toItem, toolRow } from "./rows.js";
import type { ToolEntry, ToolFields } from "./rows.js";

/** How much streamed output the finished row keeps, from its end. */
const KEPT_OUTPUT = 512 * 1024;
const OF_RESULT = new Set(["text", "exitCode", "failed", "denied"]);
const NONE = Object.freeze({});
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
  /** A result that stands for its own call has been shown already. */
  private readonly opening: CallFields;
  /** What the tool table said when `row` was made. */
  private fields: ToolFields;
  /** What it has printed, less the text of `growing`: joining each piece twice would be slow. */
  private printed = "";
  private growing?: Growing;
  private snapshot = "";

  constructor(context: CallContext, place: Place, opening: CallFields, row?: Row) {
    const { id, name, input } = (this.opening = opening);
    this.context = context;
    this.place = place;
    this.key = toLabel(id) ?? place.id;
    this.name = toLabel(name) ?? "tool";
    this.input = input;
    this.fixedRow = row;
    const fields = (this.fields = this.evaluate());
    this.row = this.toRow(fields);
    context.outbox.add({ kind: "open", place, row: this.row });
    if (this.row.item.type === "delegation" && fields.delegation?.childTurn) {
      this.childTurn = this.row.item.childRef;
      context.outbox.add({ kind: "childOpen", childTurn: this.childTurn, parent: place.id });
    }
  }

  private get output(): string {
    const all = this.printed + (this.growing?.text ?? "");
    return all.length > 2 * KEPT_OUTPUT ? tail(all, KEPT_OUTPUT) : all;
  }

  update({ name, input, patch }: CallFields): void {
    if (input === undefined && !patch) return;
    if (patch) this.name = toLabel(name) ?? this.name;
    this.input = input;
    this.fields = this.evaluate();
    this.show(this.toRow(this.fields));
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
        this.printed = tail(snapshot, KEPT_OUTPUT);
        this.growing = undefined;
        if (isShown)
          this.context.outbox.add({ kind: "snapshot", place: this.place, text: this.printed });
      }
    }
    if (text === "") return;
    for (const piece of pieces(text)) {
      const growing = isShown ? this.context.outbox.addText(this.place, piece) : { text: piece };
      if (growing === this.growing) continue;
      this.printed = this.output;
      this.growing = growing;
    }
  }

  finish(given: ResultFields): void {
    const isSameInput = !isPresent(given.input) || given === this.opening;
    this.input = given.input ?? this.input;
    const text = toText(given.text) || this.output || undefined;
    const fields = this.evaluate(given.text === text ? given : Object.assign({}, given, { text }));
    if (!isSameInput || !showsSame(fields, this.fields)) this.show(this.toRow(fields), true);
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

  private evaluate(result: Dictionary = NONE): ToolFields {
    const entry = this.context.tools?.get(this.name);
    if (!entry) return NONE;
    // Spelt out, as a spread costs many times more, and this runs for every call.
    const { session, options, settings, vars, kept, uid } = this.context.scope;
    return (
      entry({ session, options, settings, vars, kept, uid, input: this.input, result }) ?? NONE
    );
  }

  private toRow(fields: ToolFields): Row {
    if (this.fixedRow) return this.fixedRow;
    const { place, context } = this;
    const item = fields === NONE ? undefined : toItem(fields, place.id, context.scope.session.cwd);
    if (!item) return toolRow(this.name, this.input, fields.presentation);
    return { item, presentation: present(item, fields.presentation) };
  }
}

/** Most results leave the row as it is, which saves making and writing it a second time. */
function showsSame(left: Dictionary, right: Dictionary): boolean {
  for (const key in left) if (left[key] !== right[key] && !OF_RESULT.has(key)) return false;
  for (const key in right) if (!(key in left)) return false;
  return true;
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
