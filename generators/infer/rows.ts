// Puts the guesses together as rows of a dialect.
import { VERBS } from "../../schema/spec/dialect.js";
import { valueAt } from "../../schema/value-at.js";
import { isPresent } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import type { DraftRow, Guess } from "./guess.js";
import { either } from "./lines/fields.js";
import { accessOf, fieldOf, groupBy, isText, keyOf, rootOf } from "./lines/shapes.js";
import type { Line, Node, Shape } from "./lines/shapes.js";
import { KEYS } from "./lines/words.js";

const nodeOf = (guess: Guess): Node => guess.nodes[0];
const weight = ({ when, has }: Shape): number => Object.keys(when).length + has.flat().length;

export function conditionsOf({ when, has }: Shape, root: string, test?: string): Dictionary {
  return {
    when: Object.keys(when).length > 0 ? when : undefined,
    if: either("&&", [...has.map((path) => `${accessOf(root, path)} != null`), test]),
  };
}

/** Subagents' lines name the call that started them. */
function parentOf(lines: Line[]): string | undefined {
  const line = lines.find(({ value }) => keyOf(value, KEYS.parentId, isText));
  return line && fieldOf(rootOf(line), keyOf(line.value, KEYS.parentId, isText) ?? "");
}

function verbsOf(guesses: Guess[]): Dictionary {
  const all: Dictionary = Object.assign({}, ...guesses.toReversed().map(({ verbs }) => verbs));
  for (const verb of ["set", "keep"])
    all[verb] &&= Object.assign({}, ...guesses.map(({ verbs }) => verbs[verb]));
  // A request for permission that is also the only word of its call belongs to that call's row.
  if (all.approve && all.call) all.approve = { id: all.call.id, ...all.approve };
  return Object.fromEntries(VERBS.filter((verb) => all[verb]).map((verb) => [verb, all[verb]]));
}

/** The rows for lines of one shape: usually one, and one more for a call that only some of them hold. */
function rowsFor(guesses: Guess[], lines: Line[]): DraftRow[] {
  const { shape } = nodeOf(guesses[0] as Guess).line;
  const alike = lines.filter((line) => line.shape === shape);
  const parent = parentOf(alike);
  const direct = guesses.filter((guess) => !nodeOf(guess).list);
  const testOf = ({ nodes, needs, verbs, if: test }: Guess): string | undefined =>
    test ??
    (needs && (verbs.fail || nodes.length < alike.length)
      ? `${fieldOf(nodes[0], needs).slice(1)} != null`
      : undefined);
  const usual = direct.filter((guess) => !testOf(guess));
  const lists = groupBy(
    guesses.filter((guess) => nodeOf(guess).list),
    (guess) => String(nodeOf(guess).list?.path),
  );
  // A row loops over one list. Text can do without the loop, and calls cannot.
  const isProse = (list: Guess[]): boolean =>
    list.every(({ verbs }) => verbs.message ?? verbs.reasoning);
  const isAlsoText = (list: Guess[]): boolean =>
    direct.some(({ verbs }) => Object.values(verbs.message ?? {}).includes(`=${listOf(list)}`));
  const [listed] = lists
    .filter((list) => !isProse(list) || !isAlsoText(list))
    .sort(
      (left, right) => Number(isProse(left)) - Number(isProse(right)) || right.length - left.length,
    );
  const inline = lists
    .filter((list) => list !== listed && isProse(list))
    .map((list) => flattened(list, isAlsoText(list)));

  const build = (own: Guess[], test?: string): DraftRow => {
    const ending = own.find(({ rows }) => rows)?.rows;
    const row: Dictionary = {
      ...conditionsOf(shape, "event", test),
      parent,
      ...Object.assign(verbsOf(own), ...inline),
      each: undefined,
      rows: ending,
    };
    // Nested rows run after the verbs, so they would come too late for a turn that ends here.
    if (listed && !ending && !row.end) {
      const elements = groupBy(listed, (guess) => nodeOf(guess).list?.shape.key ?? "").map(
        (group) => ({ group, of: nodeOf(group[0]).list?.shape as Shape }),
      );
      row.each = `=${listOf(listed)}`;
      row.rows = elements
        .sort((left, right) => weight(right.of) - weight(left.of))
        .map(({ group, of }) => ({
          ...conditionsOf(of, "it", group.every((guess) => guess.if) ? group[0].if : undefined),
          ...verbsOf(group),
        }));
    } else if (listed) {
      Object.assign(row, flattened(listed));
    }
    return { shape, row, doubts: [...own, ...(listed ?? [])].flatMap(({ doubt }) => doubt ?? []) };
  };
  const occasional = groupBy(direct.filter(testOf), testOf);
  return [
    ...occasional.map((group) => build([...group, ...usual], testOf(group[0]))),
    build(usual),
  ];
}

const listOf = ([guess]: Guess[]): string => accessOf("event", guess?.nodes[0]?.list?.path ?? []);

/** Text held in a list, as expressions, for a row that cannot loop over it. */
function flattened(listed: Guess[], isAlsoText = false): Dictionary {
  const joined = (verb: string): [string, Dictionary][] => {
    const guess = listed.find(({ verbs }) => verbs[verb]);
    const [field] = Object.values<string>(guess?.verbs[verb] ?? {});
    const ofBlock = field?.replace(/^=it/, "block");
    const piece =
      isAlsoText && verb === "message"
        ? `typeof block === "string" ? block : ${ofBlock ?? "block.text"}`
        : ofBlock;
    return piece ? [[verb, { whole: `=${listOf(listed)}.map((block) => ${piece}).join("")` }]] : [];
  };
  return Object.fromEntries(["reasoning", "message"].flatMap(joined));
}

export function draftRows(guesses: Guess[], lines: Line[]): DraftRow[] {
  const order = new Map(
    groupBy(lines, ({ shape }) => shape.key).map(([line], index) => [line?.shape, index]),
  );
  const groups = groupBy(guesses, (guess) => nodeOf(guess).line.shape.key).map((group) => ({
    shape: nodeOf(group[0]).line.shape,
    rows: rowsFor(group, lines),
  }));
  const quiet = [...order.keys()].filter(
    (shape): shape is Shape => !!shape && !groups.some((group) => group.shape === shape),
  );
  const examples = new Map(lines.map(({ shape, value }) => [shape, value]));
  const includes = (wide: Shape, narrow: Shape): boolean => {
    const at = (path: string[]): unknown => valueAt(examples.get(narrow), path);
    const isMet = Object.entries(wide.when).every(([path, value]) => at(path.split(".")) === value);
    return isMet && wide.has.every((path) => isPresent(at(path)));
  };

  // A quiet shape needs a row of its own only where a wider row would take its lines.
  const shielded = quiet.filter((shape) => groups.some((group) => includes(group.shape, shape)));
  const all = [
    ...groups,
    ...shielded.map((shape) => ({
      shape,
      rows: [{ shape, row: conditionsOf(shape, "event"), doubts: [] }],
    })),
  ];
  all.sort((left, right) => (order.get(left.shape) ?? 0) - (order.get(right.shape) ?? 0));
  const placed: typeof all = [];
  for (const group of all) {
    const wider = placed.findIndex(({ shape }) => includes(shape, group.shape));
    placed.splice(wider === -1 ? placed.length : wider, 0, group);
  }
  const noise = noiseRows(quiet.filter((shape) => !shielded.includes(shape)));
  const rows = [...placed.flatMap((group) => group.rows), ...noise];
  // Of rows with the same conditions, only the first could ever run.
  return groupBy(rows, ({ row }) => JSON.stringify([row.when, row.if])).map(([row]) => row);
}

function noiseRows(shapes: Shape[]): DraftRow[] {
  const typeOf = (shape: Shape): [string, unknown] | undefined =>
    Object.entries(shape.when).find(([path]) => !path.includes("."));
  const typed = groupBy(shapes.filter(typeOf), (shape) => typeOf(shape)?.[0] ?? "").map((group) => {
    const values = [...new Set(group.map((shape) => typeOf(shape)?.[1]))];
    return { when: { [typeOf(group[0])?.[0] ?? ""]: values.length > 1 ? values : values[0] } };
  });
  const others = shapes
    .filter((shape) => !typeOf(shape))
    .sort((left, right) => weight(right) - weight(left));
  const doubts = ["These lines are taken for noise, or for repeats of what other rows show."];
  return [...typed, ...others.map((shape) => conditionsOf(shape, "event"))].map((row, index) => ({
    row,
    doubts: index === 0 ? doubts : [],
  }));
}
