// Tells whether a spec value can depend on a name, by putting a constant in that name's place.
// Only constants are compared and chosen between: nothing of the spec is run.
import type { AnyNode } from "acorn";
import { isPresent, isRecord } from "../../templates/runtime/values.js";
import { fixedKey } from "./check.js";
import { isExpression, parseExpression } from "./parse.js";

/** Constants by dotted name, such as "options.permissionMode". */
export type Known = Record<string, string | boolean | undefined>;

/** What is left to work out at run time. Equal shapes give equal values. */
class Open {
  readonly shape: unknown;

  constructor(...shape: unknown[]) {
    this.shape = shape;
  }
}

const isOpen = (value: unknown): boolean =>
  value instanceof Open || (Array.isArray(value) && value.some(isOpen));

/** `value` with all worked out that `known` settles. Compare results as JSON. */
export function fold(value: unknown, known: Known): unknown {
  if (isExpression(value)) return foldNode(parseExpression(value), known);
  if (Array.isArray(value)) return value.map((element) => fold(element, known));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, fold(inner, known)]);
  const { $each, $if, $match, $else, $value, ...cases } = Object.fromEntries(entries);
  let body = "$value" in value ? $value : cases;
  if ("$match" in value) {
    const key = String($match);
    body = isOpen($match)
      ? new Open($match, cases, $else)
      : Object.hasOwn(cases, key)
        ? cases[key]
        : $else;
  }
  if ("$if" in value) body = choose($if, body, undefined);
  return "$each" in value ? new Open($each, body) : body;
}

function choose(test: unknown, yes: unknown, no: unknown): unknown {
  if (!(test instanceof Open)) return test ? yes : no;
  return JSON.stringify(yes) === JSON.stringify(no) ? yes : new Open(test, yes, no);
}

function dotted(node: AnyNode): string | undefined {
  if (node.type === "Identifier") return node.name;
  return node.type === "MemberExpression" ? `${dotted(node.object)}.${fixedKey(node)}` : undefined;
}

function foldNode(node: AnyNode, known: Known): unknown {
  const of = (inner: AnyNode): unknown => foldNode(inner, known);
  const name = dotted(node) ?? "";
  if (name === "undefined" || Object.hasOwn(known, name)) return known[name];
  switch (node.type) {
    case "Literal":
      return node.regex ? new Open(node.raw) : node.value;
    case "ChainExpression":
      return of(node.expression);
    case "ArrayExpression":
      return node.elements.map((element) => element && of(element));
    case "MemberExpression":
      return new Open(of(node.object), fixedKey(node) ?? of(node.property));
    case "ConditionalExpression":
      return choose(of(node.test), of(node.consequent), of(node.alternate));
    case "LogicalExpression": {
      const [left, right] = [of(node.left), of(node.right)];
      if (left instanceof Open) return new Open(left, node.operator, right);
      if (node.operator === "??") return isPresent(left) ? left : right;
      return node.operator === "&&" ? left && right : left || right;
    }
    case "UnaryExpression": {
      const argument = of(node.argument);
      return node.operator === "!" && !isOpen(argument)
        ? !argument
        : new Open(node.operator, argument);
    }
    case "BinaryExpression": {
      const sides = [of(node.left), of(node.right)].map((side) => side ?? undefined);
      if (isOpen(sides) || !/^[!=]=/.test(node.operator)) return new Open(node.operator, sides);
      return (sides[0] === sides[1]) === node.operator.startsWith("=");
    }
    case "CallExpression": {
      const { callee } = node;
      const args = node.arguments.map(of);
      const isIncludes = callee.type === "MemberExpression" && fixedKey(callee) === "includes";
      const list = isIncludes && of(callee.object);
      return Array.isArray(list) && !isOpen([list, args])
        ? list.includes(args[0])
        : new Open(of(callee), args);
    }
    default: {
      const parts = Object.entries(node).filter(([key]) => key !== "start" && key !== "end");
      const part = (value: unknown): unknown =>
        isRecord(value) && value.type ? of(value as AnyNode) : value;
      return new Open(parts.map(([, value]) => [value].flat().map(part)));
    }
  }
}
