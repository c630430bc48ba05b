// Finds the token counts. Sums show what each figure includes, and what it covers.
import type { Guess } from "../guess.js";
import { either, fieldsOf } from "../lines/fields.js";
import type { Field } from "../lines/fields.js";
import { groupBy, keyOf, outside } from "../lines/shapes.js";
import type { Group, Line, Node, Shape } from "../lines/shapes.js";
import { MEANS, plain, wordsOf } from "../lines/words.js";

const COUNTS = {
  input:
    /^((total_|num_|n_)?(tokens?_|tok_)?(input|prompt|in)(_eval)?(_tokens?|_toks?)?(_count)?|read|sent)$/,
  output:
    /^((total_|num_|n_)?(tokens?_|tok_)?(output|completion|out|candidates|eval|generated|response)(_tokens?|_toks?)?(_count)?|written|received)$/,
  cached: /^(?!.*(write|creat|miss|un_?cache|no_?cache)).*cache/,
  written: /cache.*(write|creat)/,
  reasoning: /reason|think|thought/,
  total: /^total(_tokens?)?(_count)?$/,
};
type Name = keyof typeof COUNTS;
type Counts = Partial<Record<Name, Field>> & { node: Node };

const CACHE: Name[] = ["cached", "written"];

function countsIn(node: Node): Counts | [] {
  const input = keyOf(node.value, COUNTS.input, (value) => Number(value) > 0);
  const isUsage = MEANS.usage.test(`${node.context} ${wordsOf(input ?? "").join(" ")}`);
  if (!input || !(isUsage || MEANS.finish.test(node.context))) return [];
  const worth = ({ key, path }: Field): number =>
    Number(/^(?!total_).*tok/.test(key)) - 2 * path.length;
  const numbers = fieldsOf(node)
    .filter(
      ({ value, code }) => Number.isInteger(value) && !/cost|ms$|duration|price|usd/i.test(code),
    )
    .sort((left, right) => worth(right) - worth(left));
  const counts: Counts = { node };
  for (const [name, meaning] of Object.entries(COUNTS))
    counts[name as Name] = numbers.find(
      ({ path }) => path.length < 3 && meaning.test(plain(path.join())),
    );
  return counts.input && counts.output ? counts : [];
}

const sum = (all: Counts[], ...names: Name[]): number =>
  all.flatMap((counts) => names.map((name) => counts[name]?.value ?? 0)).reduce((a, b) => a + b, 0);

/** What the input and the output leave out, if the numbers show it. */
function leftOut(source: Counts[]): Name[] | undefined {
  const addsUp = (extras: Name[]): boolean =>
    sum(source, "input", "output", ...extras) === sum(source, "total");
  const isLess = source.some((counts) => sum([counts], "cached") > sum([counts], "input"));
  const choices: Name[][] = [[], CACHE, ["reasoning"], [...CACHE, "reasoning"]];
  return choices.find(addsUp) ?? (isLess ? CACHE : undefined);
}

export function findUsage(lines: Line[], endings: Set<Shape>): Guess[] {
  const placeOf = ({ node: { line, path } }: Counts): string =>
    JSON.stringify([Object.values(line.shape.when).slice(0, 2), line.shape.has, path]);
  const sources = groupBy(outside(lines).flatMap(countsIn), placeOf).map((all) => {
    const turns = groupBy(all, ({ node }) => node.line.turn);
    const longest = turns.reduce((most, turn) => (turn.length > most.length ? turn : most));
    const outputs = longest.map((counts) => sum([counts], "output"));
    const isRunning =
      outputs.length > 3 && outputs.every((count, at) => count > (outputs[at - 1] ?? 0));
    const isAtEnd = endings.has(all[0].node.line.shape);
    return { all, turns, longest, isRunning, isAtEnd };
  });
  type Source = (typeof sources)[number];
  // A figure at the end that equals that of the last of several calls is not the turn's.
  const isOfLastCall = ({ all }: Source): boolean =>
    sources.some(({ longest, isRunning }) => {
      const own = all.filter(({ node }) => node.line.turn === longest[0].node.line.turn);
      return (
        !isRunning && longest.length > 2 && sum(own, "output") === sum(longest.slice(-1), "output")
      );
    });
  const cost = (source: Source): number =>
    (source.all.some(({ cached }) => cached) ? 0 : 20) +
    (source.isAtEnd && !isOfLastCall(source) ? 0 : source.isAtEnd || source.isRunning ? 15 : 10) +
    source.all[0].node.path.length;
  const [source] = sources.sort(
    (left, right) => right.turns.length - left.turns.length || cost(left) - cost(right),
  );
  if (!source) return [];

  const codeOf = (name: Name): string | undefined =>
    source.all.find((each) => each[name])?.[name]?.code;
  const proven = leftOut(source.all);
  // Where the cache has input tokens of its own, read and created, each token is counted once.
  const extras = proven ?? (/read.?input/i.test(codeOf("cached") ?? "") ? CACHE : []);
  const field = (name: Name, ...more: Name[]): string | undefined =>
    either("+", [name, ...more.filter((each) => extras.includes(each))].map(codeOf));
  const usage = {
    per: source.isAtEnd || source.isRunning ? "turn" : "call",
    input: field("input", ...CACHE),
    cached: field("cached"),
    output: field("output", "reasoning"),
    reasoning: field("reasoning"),
  };
  const doubt = `If these numbers keep growing from turn to turn, write \`per: session\`.${
    usage.cached && !proven ? " No total shows whether the agent's input includes the cache." : ""
  }`;
  const nodes = source.all.map(({ node }) => node) as Group<Node>;
  return groupBy(nodes, (node) => node.source).map((own) => ({
    nodes: own,
    verbs: { usage },
    doubt,
  }));
}
