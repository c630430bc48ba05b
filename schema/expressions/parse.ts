import { parse } from "acorn";
import type { Expression, ExpressionStatement } from "acorn";
import { LIMITS } from "../limits.js";

const MAX_TREES = 5000;

export class ExpressionError extends Error {
  /** Characters from the `=`. */
  readonly offset: number;
  readonly hint?: string;

  constructor(message: string, offset: number, hint?: string) {
    super(message);
    this.offset = offset;
    this.hint = hint;
  }
}

export function isExpression(value: unknown): value is `=${string}` {
  return typeof value === "string" && value.startsWith("=");
}

/** Several checks and the compiler read each expression. None of them changes its tree. */
const trees = new Map<string, Expression>();

/** `source` starts with `=`, and positions in the tree count from there. */
export function parseExpression(source: string): Expression {
  const tree = trees.get(source) ?? toTree(source);
  if (trees.size >= MAX_TREES) trees.clear();
  trees.set(source, tree);
  return tree;
}

function toTree(source: string): Expression {
  if (source.length > LIMITS.expressionLength) {
    throw new ExpressionError(
      `An expression can have at most ${LIMITS.expressionLength} characters.`,
      0,
    );
  }
  let body;
  try {
    // The parenthesis takes the place of the `=`, and makes `{ a: 1 }` an object.
    ({ body } = parse(`(${source.slice(1)}\n)`, {
      ecmaVersion: 2022,
      sourceType: "module",
      preserveParens: false,
    }));
  } catch (error) {
    const { message, pos = 0 } = error as SyntaxError & { pos?: number };
    const cause = pos >= source.length ? "it ends too soon" : message.replace(/ \(\d+:\d+\)$/, "");
    throw new ExpressionError(
      `This expression does not parse: ${cause}.`,
      Math.min(pos, source.length),
    );
  }
  if (body.length !== 1) throw new ExpressionError("Write one expression.", 0);
  return (body[0] as ExpressionStatement).expression;
}

export function parses(source: string): boolean {
  try {
    return parseExpression(source).type !== "SequenceExpression";
  } catch {
    return false;
  }
}
