// Finds the reply and the reasoning. Agents print each several times, and it must show once.
import { claimOf } from "../guess.js";
import type { Guess, Refuted } from "../guess.js";
import { fieldOf, groupBy, isText } from "../lines/shapes.js";
import type { Group, Line, Node, Turn } from "../lines/shapes.js";
import { KEYS, MEANS, plain, wordsOf } from "../lines/words.js";

interface Piece {
  node: Node;
  key: string;
  text: string;
}

interface Source {
  pieces: Piece[];
  verb: "message" | "reasoning";
  mode: "delta" | "snapshot" | "whole";
  score: number;
}

function piecesOf(node: Node): Piece[] {
  const { when } = (node.list ?? node.line).shape;
  return Object.entries(node.value).flatMap(([key, text]) => {
    const isType = Object.hasOwn(when, [...node.path, key].join("."));
    const isProse =
      isText(text) &&
      /\w \w/.test(text) &&
      !/name|title|path|cwd|model|version|time|date|desc|label|command|id$/i.test(key);
    return isText(text) && text !== "" && !isType && (KEYS.text.test(plain(key)) || isProse)
      ? { node, key, text }
      : [];
  });
}

/** Each piece beside the one just before it in the same turn. */
function neighbours(pieces: Piece[], order: Map<Line, number>): [string, string][] {
  return pieces.slice(1).flatMap((piece, index): [string, string][] => {
    const before = pieces[index] as Piece;
    const isNext = order.get(piece.node.line) === (order.get(before.node.line) ?? 0) + 1;
    return isNext && before.node.line.turn === piece.node.line.turn
      ? [[before.text, piece.text]]
      : [];
  });
}

function judge(pieces: Piece[], order: Map<Line, number>, prompts: Set<string>): Source[] {
  const [{ node, key }] = pieces as [Piece];
  const context = `${node.context} ${wordsOf(key).join(" ")}`;
  const flags = Object.keys(node.value)
    .filter((name) => node.value[name] === true)
    .flatMap(wordsOf)
    .join(" ");
  const isReasoning =
    MEANS.reasoning.test(`${node.context} ${flags}`) || /reasoning|think|thought/i.test(key);
  const isSpoken = /\b(assistant|agent|ai|bot|reply|answer)\b/.test(node.context);
  const isOther =
    [MEANS.user, MEANS.error, MEANS.notice].some((meaning) => meaning.test(context)) ||
    /\b(json|tool|toolcall|arguments)\b/.test(context);
  if (
    isOther ||
    (MEANS.aside.test(context) &&
      !isSpoken &&
      !isReasoning &&
      !/\b(text|delta|chunk|token)\b/.test(node.context))
  )
    return [];
  if (
    pieces.every(({ text }) => prompts.has(text.trim())) ||
    (MEANS.tool.test(node.context) &&
      !MEANS.assistant.test(node.context) &&
      !MEANS.finish.test(node.context) &&
      !isReasoning)
  )
    return [];

  const pairs = neighbours(pieces, order);
  const grows =
    pairs.length > 0 &&
    pairs.every(([before, after]) => after.startsWith(before)) &&
    pairs.some(([before, after]) => after !== before);
  const isCut = pairs.some(([before, after]) => /^\s/.test(after) || /[\s\p{L},]$/u.test(before));
  const isStream = MEANS.stream.test(`${context} ${flags}`) && !MEANS.finish.test(node.context);
  const isFinal =
    MEANS.finish.test(context) || /\b(assistant|message|answer|reply)\b/.test(node.context);
  const mode = grows ? "snapshot" : isCut || isStream || !isFinal ? "delta" : "whole";
  const isProse = pieces.some(({ text }) => /\s/.test(text));
  const depth = node.path.length + (node.list ? node.list.path.length + 1 : 0);
  const score =
    (isCut && !grows ? 8 : 0) +
    (isStream ? 4 : 0) +
    (isSpoken ? 2 : 0) +
    (MEANS.assistant.test(context) || isReasoning ? 3 : 0) +
    (KEYS.text.test(plain(key)) ? 2 : 0) +
    (isProse ? 1 : -3) -
    depth / 2 -
    (MEANS.finish.test(node.context) ? 1 : 0);
  return [{ pieces, verb: isReasoning ? "reasoning" : "message", mode, score }];
}

export function findText(
  lines: Line[],
  claimed: Set<Node>,
  prompts: Set<string>,
  refuted: Refuted,
): Guess[] {
  const order = new Map(lines.map((line, index) => [line, index]));
  const ofCalls = new Set(
    [...claimed].filter((node) => !node.list && node.path.length === 0).map((node) => node.line),
  );
  const isFree = (node: Node): boolean =>
    !ofCalls.has(node.line) &&
    !node.line.nodes.some(
      (other) =>
        claimed.has(other) &&
        (other === node || (other.list ? other.list === node.list : isBelow(node, other))),
    );
  // What is said in a turn that fails is likely to be the error.
  const isWhole = ({ turn }: Line): boolean => !turn.isFailed;
  const pieces = (lines.some(isWhole) ? lines.filter(isWhole) : lines)
    .flatMap((line) => line.nodes)
    .filter(isFree)
    .flatMap(piecesOf);
  const sources = groupBy(pieces, ({ node, key }) => `${node.source}${key}`)
    .flatMap((group) => judge(group, order, prompts))
    .filter(({ pieces: [piece], verb }) => !refuted.has(claimOf(verb, piece?.node.line.shape)))
    .sort((left, right) => right.score - left.score);

  const shown = new Map<Turn, string>();
  const taken = new Set<string>();
  const squeeze = (text: string): string => text.replace(/\s+/g, "");
  return sources.flatMap(({ pieces: own, verb, mode, score }): Guess[] => {
    const [{ node, key }] = own as [Piece];
    const fresh = own.filter(
      (piece) => !shown.get(piece.node.line.turn)?.includes(squeeze(piece.text)),
    );
    const isRepeat = fresh.length < own.length;
    const slot = `${verb}${node.line.shape.key}`;
    const isWeak = score < 4 && [...taken].some((each) => each.startsWith(verb));
    if (fresh.length === 0 || taken.has(slot) || isWeak || (isRepeat && mode === "snapshot"))
      return [];
    taken.add(slot);
    for (const piece of fresh)
      shown.set(
        piece.node.line.turn,
        (shown.get(piece.node.line.turn) ?? "") + squeeze(piece.text),
      );
    // What repeats streamed text is the whole of it, which the engine shows only where it is new.
    const verbs = { [verb]: { [isRepeat ? "whole" : mode]: fieldOf(node, key) } };
    const doubt =
      score < 4 ? `Is this the agent's ${verb === "message" ? "reply" : "reasoning"}?` : undefined;
    return [{ nodes: own.map((piece) => piece.node) as Group<Node>, verbs, doubt }];
  });
}

function isBelow(node: Node, other: Node): boolean {
  const path = node.list?.path ?? node.path;
  return other.path.every((key, index) => path[index] === key);
}
