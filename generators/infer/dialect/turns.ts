// Says how turns end and fail. A failing exit shows which errors were fatal.
import type { Dictionary } from "../../../templates/runtime/values.js";
import type { DraftRow, Guess } from "../guess.js";
import { either, nearest } from "../lines/fields.js";
import type { Observed } from "../lines/observe.js";
import { groupBy, outside, rootOf } from "../lines/shapes.js";
import type { Line, Node, Turn } from "../lines/shapes.js";
import { MEANS } from "../lines/words.js";
import { isError } from "./endings.js";
import type { Ending } from "./endings.js";
import * as problems from "./problems.js";
import type { Sign } from "./problems.js";

const { inlineErrorIn, kindIn, messageIn, ownFields, problemOf } = problems;

/** Unlike a message, stderr has line numbers and times. */
const LOGGED = /(?<![\w./-]|\w:)(40[0-3]|429|5\d\d)\b(?![.:]\d| ?ms)/;
const LOG_ROW = {
  on: "stderr",
  if: `=${LOGGED}.test(event.text)`,
  set: { kind: `=event.text.match(${LOGGED})[1]` },
};

function signOf(node: Node): Sign | undefined {
  const sign = problems.signAmong(ownFields(node));
  const exit = nearest(ownFields(node), /^exit_?code$/, Number.isInteger);
  return exit && !sign?.holds ? { test: exit.code, holds: exit.value !== 0 } : sign;
}

export function draftTurns(
  { lines, turns }: Observed,
  endings: Ending[],
  content: Set<Line>,
): { guesses: Guess[]; rows: DraftRow[] } {
  const guesses: Guess[] = [];
  const rows = new Set<Dictionary>();
  const ends = new Set(endings.flatMap(({ nodes }) => nodes.map(({ line }) => line)));
  const isNotice = (line: Line): boolean => isError(line) || MEANS.notice.test(line.shape.meaning);
  const isAside = (line: Line): boolean => !content.has(line) && !ends.has(line);
  const told = new Set<Turn>();

  /** Remembers in `vars` what an earlier line of each turn has said of the error. */
  const recall = (
    name: string,
    own: Turn[],
    read: (node: Node) => string | undefined,
  ): string | undefined => {
    const isAbout = (line: Line): boolean =>
      isAside(line) && (isNotice(line) || !!signOf(rootOf(line))?.holds);
    const holders = own.flatMap(
      (turn) => turn.lines.filter(isAbout).map(rootOf).findLast(read) ?? [],
    );
    for (const nodes of groupBy(holders, ({ source }) => source))
      guesses.push({ nodes, verbs: { set: { [name]: either("??", nodes.map(read)) } } });
    const isLogged =
      name === "kind" && own.some(({ stderr }) => stderr.some((text) => LOGGED.test(text)));
    if (isLogged) rows.add(LOG_ROW);
    return holders.length > 0 || isLogged ? `vars.${name}` : undefined;
  };
  const kindOf = (node: Node): string | undefined => Object.values(kindIn(node) ?? {})[0];
  const failOf = (nodes: Node[]): Dictionary => {
    for (const { line } of nodes) told.add(line.turn);
    const vague = nodes.filter((node) => !kindIn(node)).map(({ line }) => line.turn);
    return problemOf(nodes, recall("kind", vague, kindOf));
  };

  for (const { nodes, test } of endings) {
    const whole = nodes.filter(({ line }) => !line.turn.isStopped);
    const failed = whole.filter((node) => signOf(node)?.holds);
    const isFailed = problems.failureTest((test ? failed : whole).map(signOf));
    // With no failure to learn from, the message is likely to be where the reply is.
    const fail = failed.length > 0 ? failOf(failed) : problemOf([nodes[0]]);
    for (const node of failed) if (!messageIn(node)) told.delete(node.line.turn);
    const nested = [
      isFailed ? { if: isFailed, fail } : [],
      { if: test && `=${test}`, end: "completed" },
    ];
    const doubt = MEANS.finish.test(nodes[0].line.shape.meaning)
      ? undefined
      : "Taken for the end only because it comes last.";
    guesses.push({
      nodes,
      doubt,
      ...(isFailed || test ? { verbs: {}, rows: nested.flat() } : { verbs: { end: "completed" } }),
    });
  }

  const inline = outside(lines).filter((node) => inlineErrorIn(node) && !told.has(node.line.turn));
  const isFatal = ({ line, line: { turn } }: Node): boolean => {
    const rest = turn.lines.slice(turn.lines.indexOf(line) + 1);
    const isOver =
      turn.isFailed || rest.length === 0 || !turn.lines.some((each) => content.has(each));
    return isOver && !told.has(turn) && !rest.some((each) => content.has(each) || isError(each));
  };
  const notices = lines.filter((line) => isAside(line) && isNotice(line) && !line.turn.isStopped);
  for (const nodes of groupBy(notices.map(rootOf), ({ source }) => source)) {
    const { meaning } = nodes[0].line.shape;
    const retry = (/retry/.test(meaning) && !MEANS.finish.test(meaning)) || undefined;
    const mayFail = isError(nodes[0].line) && !retry;
    const doubt = mayFail
      ? "A turn went on after this line, so it only warns. Can it be fatal?"
      : undefined;
    if (mayFail && nodes.every(isFatal)) guesses.push({ nodes, verbs: { fail: failOf(nodes) } });
    else if (nodes.some(messageIn))
      guesses.push({ nodes, verbs: { warn: { message: problemOf(nodes).message, retry } }, doubt });
  }
  const places = groupBy(
    inline.filter(({ line }) => !ends.has(line)),
    ({ source }) => source,
  );
  const nodes = places.find(([node]) => MEANS.finish.test(node.context)) ?? places[0];
  if (nodes) {
    const verbs = { fail: { ...failOf(nodes), grace: 1000 } };
    const doubt = "The failure waits a second, in case the agent tries again.";
    guesses.push({ nodes, verbs, needs: inlineErrorIn(nodes[0]), doubt });
  }

  const untold = turns.filter((turn) => turn.isFailed && !told.has(turn));
  const message = either("??", [
    recall("problem", untold, (node) => messageIn(node)?.code),
    "event.stderr",
  ]);
  const fail = { message, code: either("??", [recall("kind", untold, kindOf)]) };
  if (message !== "=event.stderr" || untold.some(({ stderr }) => stderr.length > 0))
    rows.add({ on: "exit", if: "=event.code", fail });
  return { guesses, rows: [...rows].map((row) => ({ row, doubts: [] })) };
}
