// Finds the line that ends a turn. A line that work follows is not it.
import { claimOf } from "../guess.js";
import type { Refuted } from "../guess.js";
import { telling } from "../lines/fields.js";
import type { Observed, Run } from "../lines/observe.js";
import { commonest, preferring, rootOf } from "../lines/shapes.js";
import type { Group, Line, Node, Shape } from "../lines/shapes.js";
import { MEANS } from "../lines/words.js";
import { inlineErrorIn } from "./problems.js";

export interface Ending {
  nodes: Group<Node>;
  /** Tells them from the lines of this shape that end a mere step. */
  test?: string;
}

export const isError = ({ shape }: Line): boolean => MEANS.error.test(shape.meaning);

/** The lines that work follows, unless a prompt that was waiting or a retry accounts for it. */
function earlyIn({ turns }: Run, shape: Shape, content: Set<Line>): Line[] {
  let waiting = 0;
  return turns.flatMap(({ lines }, at) => {
    const lastContent = lines.findLastIndex((line) => content.has(line));
    let isFailing = false;
    waiting = Math.max(waiting, 0) + Math.sign(at);
    return lines.filter((line, index) => {
      isFailing = line.nodes.some(inlineErrorIn) || (isFailing && !content.has(line));
      return line.shape === shape && !isFailing && --waiting < 1 && index < lastContent;
    });
  });
}

function lastsIn({ turns, sent, isOneShot }: Run, content: Set<Line>, refuted: Refuted): Line[] {
  // Answers to a side request can follow the end of a turn. The answer to the prompt itself cannot.
  const sideIds = new Set(
    sent.flatMap(({ value, promptPath }) => (!promptPath && value?.id) || []),
  );
  return turns.flatMap(({ lines }) => {
    const lastContent = lines.findLastIndex((line) => content.has(line));
    const tail = lines
      .slice(Math.max(lastContent, lines.length - 20, 0))
      .filter(({ value, shape }) => !sideIds.has(value.id) && !refuted.has(claimOf("end", shape)));
    const isAlone = (line: Line): boolean =>
      lines.every((other) => other === line || other.shape !== line.shape);
    const isNamed = (line: Line): boolean =>
      MEANS.finish.test(line.shape.meaning) &&
      (!content.has(line) || !/\b(item|message|block|part|tool)\b/.test(line.shape.meaning));
    // Where the process ends with the turn, its exit says more than a line that only comes last.
    const end =
      tail.findLast((line) => isNamed(line) && (isAlone(line) || line === tail.at(-1))) ??
      tail.findLast((line) => isAlone(line) && !content.has(line) && !isOneShot);
    return end && lastContent >= 0 && !tail.slice(-1).some(isError) ? end : [];
  });
}

export function findEndings(
  { runs, turns, lines }: Observed,
  content: Set<Line>,
  refuted: Refuted,
): Ending[] {
  const lasts = refuted.has(claimOf("end"))
    ? []
    : runs.flatMap((run) => lastsIn(run, content, refuted));
  const followed = new Set(
    turns.flatMap((turn) => turn.lines.slice(0, -1).map(({ shape }) => shape)),
  );
  // The shape that ends most turns. Others count only if nothing ever follows them.
  return commonest(
    preferring(lasts, ({ turn }) => !turn.isStopped),
    ({ shape }) => shape,
  )
    .map(([{ shape }]) => shape)
    .filter(
      (shape, rank) => rank === 0 || (!followed.has(shape) && MEANS.finish.test(shape.meaning)),
    )
    .flatMap((shape) => {
      const early = new Set(runs.flatMap((run) => earlyIn(run, shape, content)));
      const nodes = lines.filter((line) => line.shape === shape && !early.has(line)).map(rootOf);
      const test = telling(nodes, [...early].map(rootOf));
      const isStep = early.size > 0 || (MEANS.step.test(shape.meaning) && runs[0]?.isOneShot);
      return isStep && !test ? [] : { nodes: nodes as Group<Node>, test };
    });
}
