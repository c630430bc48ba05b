// `patch`: several lines, in any order, add up to one call.
import type { CallFields, Verbs } from "../contract/verbs.js";
import { isPresent, isRecord, toLabel } from "../values.js";
import type { Dictionary } from "../values.js";
import type { Turns } from "./turns.js";

/** Past this many calls, the older half is forgotten. */
const MAX_KNOWN = 20_000;

/** `say` with some verbs replaced, under a parent too. */
export function changed(say: Verbs, change: (inner: Verbs) => Partial<Verbs>): Verbs {
  const under = (id: unknown): Verbs => (isPresent(id) ? changed(say.under(id), change) : verbs);
  const verbs: Verbs = Object.assign(Object.create(say), { under }, change(say));
  return verbs;
}

export function withPatches(say: Verbs, turns: Pick<Turns, "rows">): Verbs {
  /** Each call of this launch, with the turn that it was in. An ended one has no fields. */
  let known = new Map<string, { turn: object | undefined; fields?: CallFields }>();

  /** Undefined for a call that is over. */
  const merged = <Fields extends CallFields>(given: Fields): Fields | undefined => {
    const id = given.patch ? toLabel(given.id) : undefined;
    if (!id) return given;
    const before = known.get(id);
    const isOfThisTurn = before && before.turn === turns.rows;
    // A call that the user has denied has ended too.
    if (
      isOfThisTurn
        ? !before.fields || turns.rows?.isFinished(id)
        : before && given.patch === "update"
    )
      return undefined;
    const { name, input } = (isOfThisTurn && before.fields) || {};
    return { ...given, name: given.name ?? name, input: overlaid(input, given.input) };
  };
  const note = ({ id, patch }: CallFields, fields?: CallFields): void => {
    if (known.size >= MAX_KNOWN) known = new Map([...known].slice(MAX_KNOWN / 2));
    if (patch) known.set(toLabel(id) ?? "", { turn: turns.rows, fields });
  };
  return changed(say, (inner) => ({
    call(given) {
      const fields = merged(given);
      if (!fields) return;
      if (given.patch !== "early") inner.call(fields);
      note(given, fields);
    },
    approve(given) {
      // Whatever the agent asks must be answered, and shown if the user is to answer.
      const fields = merged(given) ?? given;
      inner.approve(fields);
      note(given, fields);
    },
    result(given) {
      const fields = merged(given);
      if (!fields) return;
      // What has only now become clear about the call may still change its kind of row.
      if (given.patch) inner.call(fields);
      inner.result(fields);
      note(given);
    },
  }));
}

/** A field that is absent keeps its value. */
function overlaid(before: unknown, patch: unknown): unknown {
  if (!isRecord(before) || !isRecord(patch)) return patch ?? before;
  const after: Dictionary = { ...before };
  for (const key in patch) if (isPresent(patch[key])) after[key] = patch[key];
  return after;
}
