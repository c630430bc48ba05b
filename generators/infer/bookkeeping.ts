// Finds what frames a turn: the session's id, usage, errors and the end.
import { valueAt } from "../../schema/value-at.js";
import { literal } from "../compile/code.js";
import type { Guess } from "./guess.js";
import { leavesOf } from "./observe.js";
import type { Run } from "./observe.js";
import { failureTest, problemOf } from "./outcome.js";
import { accessOf, fieldOf, groupBy, isText, keyOf } from "./shapes.js";
import type { Line, Node } from "./shapes.js";
import { KEYS, MEANS, plain, wordsOf } from "./words.js";

const rootOf = (line: Line): Node => line.nodes[0] as Node;
const outside = (lines: Line[]): Node[] =>
  lines.flatMap((line) => line.nodes).filter((node) => !node.list);

/** A line's type words, and the keys that mark it where it has none. */
function meaningOf({ shape }: Line): string {
  const types = Object.entries(shape.when).map(([path, value]) =>
    value === true || path.endsWith("finish_reason") ? `${path} ${value}` : String(value),
  );
  return [...types, ...shape.has.flat()].flatMap(wordsOf).join(" ");
}

export function findSession(runs: Run[]): { guesses: Guess[]; ids: Set<string> } {
  const keyIn = ({ value, context }: Node): string | undefined =>
    keyOf(value, KEYS.sessionId, isText) ??
    (MEANS.session.test(context) && !MEANS.tool.test(context)
      ? keyOf(value, /^(id|uuid)$/, isText)
      : undefined);
  const firsts = runs.flatMap((run) => outside(run.lines).find(keyIn) ?? []);
  const guesses = groupBy(firsts, ({ source }) => source).map((nodes) => {
    const [first] = nodes as [Node];
    return { nodes, verbs: { session: fieldOf(first, keyIn(first) ?? "") } };
  });
  return { guesses, ids: new Set(firsts.map((node) => node.value[keyIn(node) ?? ""])) };
}

function countsOf({ value, context }: Node): Record<string, string | undefined> | undefined {
  const count = (meaning: RegExp): string | undefined =>
    Object.keys(value)
      .filter(
        (key) =>
          typeof value[key] === "number" &&
          meaning.test(plain(key)) &&
          !/cost|ms|duration|price|usd/i.test(key),
      )
      .sort((left, right) => Number(/tok/i.test(right)) - Number(/tok/i.test(left)))[0];
  const input = count(
    /^((total_|num_|n_)?(tokens?_|tok_)?(input|prompt|in)(_eval)?(_tokens?|_toks?)?(_count)?|read|sent)$/,
  );
  const output = count(
    /^((total_|num_|n_)?(tokens?_|tok_)?(output|completion|out|candidates|eval|generated|response)(_tokens?|_toks?)?(_count)?|written|received)$/,
  );
  if (
    !input ||
    !output ||
    !(MEANS.usage.test(`${context} ${wordsOf(input).join(" ")}`) || MEANS.finish.test(context))
  )
    return undefined;
  return {
    input,
    output,
    cached: count(/^(?!.*(write|creat)).*cache/),
    reasoning: count(/reason|think|thought/),
    total: count(/^total(_tokens?)?(_count)?$/),
  };
}

export function findUsage(lines: Line[], endings: Set<string>): Guess[] {
  const counted = outside(lines).filter((node) => node.value[countsOf(node)?.input ?? ""] > 0);
  const cost = ([node]: Node[]): number =>
    (endings.has(node?.line.shape.key ?? "") ? 0 : 10) + (node?.path.length ?? 0);
  const turns = (nodes: Node[]): number => new Set(nodes.map(({ line }) => line.turn)).size;
  const [nodes] = groupBy(counted, ({ source }) => source).sort(
    (left, right) => turns(right) - turns(left) || cost(left) - cost(right),
  );
  const [first] = nodes ?? [];
  const keys = first && countsOf(first);
  if (!nodes || !first || !keys) return [];
  const field = (name: string): string | undefined => keys[name] && fieldOf(first, keys[name]);
  const [input, output, cached, total] = ["input", "output", "cached", "total"].map(
    (name): number => first.value[keys[name] ?? ""] ?? 0,
  ) as [number, number, number, number];
  const leavesCachedOut = cached > 0 && (total === input + output + cached || cached > input);
  const usage = {
    per: endings.has(first.line.shape.key) && turns(nodes) === nodes.length ? "turn" : "call",
    input: leavesCachedOut ? `${field("input")} + ${field("cached")?.slice(1)}` : field("input"),
    cached: field("cached"),
    output: field("output"),
    reasoning: field("reasoning"),
  };
  return [
    {
      nodes,
      verbs: { usage },
      doubt: "If these numbers keep growing from turn to turn, write `per: session`.",
    },
  ];
}

/** Answers to a side request can follow the end of a turn. The answer to the prompt itself cannot. */
function isSideAnswer(line: Line, runs: Run[]): boolean {
  const { id } = line.value;
  const sent = runs.find((run) => run.lines.includes(line))?.sent ?? [];
  return id !== undefined && sent.some(({ value, promptPath }) => value?.id === id && !promptPath);
}

/** A line of this shape may also end a mere step of the turn. Then some word tells the two apart. */
function finalityTest(group: Line[], ends: Set<Line>): string | undefined {
  const [final, early] = [
    group.filter((line) => ends.has(line)),
    group.filter((line) => !ends.has(line)),
  ];
  const valuesAt = (lines: Line[], path: string[]): unknown[] =>
    lines.map(({ value }) => valueAt(value, path));
  const isWord = ({ path, value }: { path: string[]; value: unknown }): boolean =>
    /reason|status|state|final|last|more/i.test(path.at(-1) ?? "") &&
    (typeof value === "boolean" || isText(value));
  const isStep = early.some((line) => final.some(({ turn }) => turn === line.turn));
  const telling = leavesOf(early[0]?.value).find(
    (leaf) => isWord(leaf) && !valuesAt(final, leaf.path).includes(leaf.value),
  );
  return isStep && telling
    ? `=${accessOf("event", telling.path)} !== ${literal(telling.value)}`
    : undefined;
}

function endingOf(group: Line[], ends: Set<Line>): Guess {
  const nodes = group.map(rootOf);
  const [failed, isFinal] = [failureTest(nodes), finalityTest(group, ends)];
  const isNamed = MEANS.finish.test(meaningOf(group[0] as Line));
  const doubt = isNamed ? undefined : "Taken for the end only because it comes last.";
  if (!failed && !isFinal) return { nodes, verbs: { end: "completed" }, doubt };
  const rows = [
    ...(failed ? [{ if: failed, fail: problemOf(nodes) }] : []),
    { if: isFinal, end: "completed" },
  ];
  return { nodes, verbs: {}, rows, doubt };
}

/** An error that has no line of its own, but sits in a field of an ordinary one. */
export function findInlineErrors(lines: Line[], others: Guess[]): Guess[] {
  const isOrdinary = (node: Node): boolean =>
    !MEANS.tool.test(node.context) && !MEANS.notice.test(node.context);
  const keyIn = (node: Node): string | undefined =>
    keyOf(node.value, /^error_(message|msg|text)$/, isText);
  const failing = new Set(
    others.filter(({ verbs, rows }) => verbs.fail ?? rows).map(({ nodes }) => nodes[0]?.line.shape),
  );
  const holders = outside(lines).filter(
    (node) => keyIn(node) && isOrdinary(node) && !failing.has(node.line.shape),
  );
  const sources = groupBy(holders, ({ source }) => source);
  const nodes = sources.find(([node]) => MEANS.finish.test(node?.context ?? "")) ?? sources[0];
  if (!nodes?.[0]) return [];
  const doubt = "The failure waits a second, in case the agent tries again.";
  return [
    { nodes, verbs: { fail: { ...problemOf(nodes), grace: 1000 } }, needs: keyIn(nodes[0]), doubt },
  ];
}

export function findEndings(
  runs: Run[],
  content: Set<Line>,
): { guesses: Guess[]; endings: Set<string> } {
  const lines = runs.flatMap((run) => run.lines);
  const turns = groupBy(lines, ({ turn }) => String(turn));
  const isError = (line: Line): boolean => MEANS.error.test(meaningOf(line));
  const ends = turns.flatMap((turn) => {
    const lastContent = turn.findLastIndex((line) => content.has(line));
    const tail = turn
      .slice(Math.max(lastContent, 0))
      .slice(-20)
      .filter((line) => !isSideAnswer(line, runs));
    const isAlone = (line: Line): boolean =>
      turn.every((other) => other === line || other.shape !== line.shape);
    const isNamed = (line: Line): boolean =>
      MEANS.finish.test(meaningOf(line)) &&
      (!content.has(line) || !/\b(item|message|block|part|tool)\b/.test(meaningOf(line)));
    const end =
      tail.findLast((line) => isNamed(line) && (isAlone(line) || line === tail.at(-1))) ??
      tail.findLast((line) => isAlone(line) && !content.has(line));
    return end && lastContent >= 0 && !isError(tail.at(-1) ?? end) ? [end] : [];
  });
  // The shape that ends most turns. Others count only if nothing ever follows them.
  const isAlwaysLast = ([line]: Line[]): boolean =>
    turns.every((turn) =>
      turn.every((other, at) => other.shape !== line?.shape || at === turn.length - 1),
    );
  const chosen = groupBy(ends, ({ shape }) => shape.key)
    .sort((left, right) => right.length - left.length)
    .filter(
      (group, rank) =>
        rank === 0 || (isAlwaysLast(group) && MEANS.finish.test(meaningOf(group[0] as Line))),
    );
  const endings = new Set(chosen.map(([line]) => line?.shape.key ?? ""));

  const guesses = groupBy(lines, ({ shape }) => shape.key).flatMap((group): Guess[] => {
    const [first] = group as [Line];
    const nodes = group.map(rootOf);
    if (endings.has(first.shape.key)) return [endingOf(group, new Set(ends))];
    if (content.has(first) || !(isError(first) || MEANS.notice.test(meaningOf(first)))) return [];
    const holders = outside(group).filter((node) => keyOf(node.value, KEYS.problem, isText));
    const problem = problemOf(holders.length > 0 ? holders : nodes);
    if (isError(first) && isAlwaysLast(group)) return [{ nodes, verbs: { fail: problem } }];
    const doubt = isError(first)
      ? "More lines followed this one, so it only warns. If it is fatal, make it `fail`."
      : undefined;
    return holders.length > 0
      ? [
          {
            nodes,
            verbs: {
              warn: {
                message: problem.message,
                retry: /retry/.test(meaningOf(first)) || undefined,
              },
            },
            doubt,
          },
        ]
      : [];
  });
  return { guesses, endings };
}

/** Subagents' lines name the call that started them. */
export function parentOf(lines: Line[]): string | undefined {
  const line = lines.find(({ value }) => keyOf(value, KEYS.parentId, isText));
  return line && fieldOf(rootOf(line), keyOf(line.value, KEYS.parentId, isText) ?? "");
}
