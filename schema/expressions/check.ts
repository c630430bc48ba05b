// Holds an expression to the subset that compiles to code which can only compute a value.
import type { AnyNode, CallExpression, MemberExpression, Property } from "acorn";
import { LIMITS } from "../limits.js";
import { suggest } from "../suggest.js";
import { CALLBACKS, FUNCTIONS, METHODS, REGEX_METHODS } from "./library.js";
import type { Parameter, Signature } from "./library.js";
import { ExpressionError, parseExpression } from "./parse.js";

/** A read of the scope, such as `event.usage.input`, as far as its keys are fixed. */
export interface Reference {
  keys: { name: string; offset: number }[];
  /** What it is tested for being equal to. */
  comparedWith?: { value: unknown; offset: number };
}

const OPERATORS = new Set("+ - * / % === !== == != < <= > >= && || ?? ! typeof".split(" "));
const OUT_OF_REACH = new Set(["constructor", "prototype", "__proto__"]);

/** `a.b` and `a["b"]` give "b"; `a[b]` gives nothing. */
export function fixedKey({ computed, property }: MemberExpression): string | undefined {
  if (!computed) return "name" in property ? property.name : undefined;
  return property.type === "Literal" && !property.regex ? String(property.value) : undefined;
}

/** "Number" or "Math.max", if that is what `callee` spells. */
export function functionName(callee: AnyNode): string | undefined {
  if (callee.type === "Identifier") return callee.name;
  if (callee.type !== "MemberExpression" || callee.object.type !== "Identifier") return undefined;
  return /^(Array|JSON|Math|Object)$/.test(callee.object.name)
    ? `${callee.object.name}.${fixedKey(callee)}`
    : undefined;
}

/** The name of a key that is written out. */
export function keyOf({ key }: Pick<Property, "key">): string {
  return key.type === "Identifier" ? key.name : String((key as { value?: unknown }).value);
}

export function isRegex(node: AnyNode): boolean {
  return node.type === "Literal" && node.regex !== undefined;
}

/** Throws an ExpressionError, or returns what the expression reads. */
export function checkExpression(source: string): Reference[] {
  const checker = new Checker();
  checker.visit(parseExpression(source), []);
  return checker.references;
}

function refuse(node: AnyNode, message: string, hint?: string): never {
  throw new ExpressionError(message, node.start, hint);
}

class Checker {
  readonly references: Reference[] = [];
  private depth = 0;

  visit(node: AnyNode, locals: string[]): Reference | undefined {
    if (++this.depth > LIMITS.expressionNesting) {
      refuse(node, `An expression can be nested at most ${LIMITS.expressionNesting} levels deep.`);
    }
    const reference = this.dispatch(node, locals);
    this.depth--;
    return reference;
  }

  private dispatch(node: AnyNode, locals: string[]): Reference | undefined {
    const all = (...nodes: (AnyNode | null)[]): undefined => {
      for (const each of nodes)
        this.visit(each ?? refuse(node, "A list cannot have a gap."), locals);
    };
    if ("operator" in node && !OPERATORS.has(node.operator)) {
      const hint = node.operator === "=" ? 'To compare, write "===".' : undefined;
      refuse(node, `An expression cannot use "${node.operator}".`, hint);
    }
    switch (node.type) {
      case "Literal":
        if (node.bigint !== undefined) refuse(node, "An expression cannot use a BigInt.");
        return undefined;
      case "Identifier": {
        if (node.name === "undefined" || locals.includes(node.name)) return undefined;
        const reference = { keys: [{ name: node.name, offset: node.start }] };
        this.references.push(reference);
        return reference;
      }
      case "MemberExpression":
        return this.member(node, locals);
      case "CallExpression":
        return this.call(node, locals);
      case "ChainExpression":
        return this.visit(node.expression, locals);
      case "TemplateLiteral":
        return all(...node.expressions);
      case "ArrayExpression":
        return all(...node.elements);
      case "ObjectExpression": {
        const keys = node.properties.map((field) =>
          field.type === "Property" && !field.computed ? keyOf(field) : undefined,
        );
        const twice = keys.findIndex((key, at) => key !== undefined && keys.indexOf(key) < at);
        if (twice >= 0)
          refuse(node.properties[twice] ?? node, `"${keys[twice]}" is given twice here.`);
        return all(...node.properties);
      }
      case "Property": {
        if (node.method || node.kind !== "init") refuse(node, "An object cannot have methods.");
        if (!node.computed && keyOf(node) === "__proto__")
          refuse(node, '"__proto__" cannot be a key.');
        return node.computed ? all(node.key, node.value) : all(node.value);
      }
      case "SpreadElement":
      case "UnaryExpression":
        return all(node.argument);
      case "BinaryExpression": {
        const [left, right] = [this.visit(node.left, locals), this.visit(node.right, locals)];
        const [reference, other] = left ? [left, node.right] : [right, node.left];
        if (reference && other.type === "Literal" && /^[!=]=/.test(node.operator))
          reference.comparedWith = { value: other.value, offset: other.start };
        return undefined;
      }
      case "LogicalExpression":
        return all(node.left, node.right);
      case "ConditionalExpression":
        return all(node.test, node.consequent, node.alternate);
      case "ArrowFunctionExpression":
        return refuse(node, "A function can only be the argument of a list method, such as map.");
      default: {
        const what = node.type
          .replace(/Expression$/, "")
          .replace(/(?<!^)[A-Z]/g, " $&")
          .toLowerCase();
        return refuse(
          node,
          `An expression cannot use "${what}".`,
          "For anything that needs real code, use a hook.",
        );
      }
    }
  }

  private member(node: MemberExpression, locals: string[]): Reference | undefined {
    const reference = this.visit(node.object, locals);
    const name = fixedKey(node);
    if (name === undefined) return void this.visit(node.property, locals);
    if (OUT_OF_REACH.has(name)) refuse(node.property, `An expression cannot read "${name}".`);
    reference?.keys.push({ name, offset: node.property.start });
    return reference;
  }

  private call(node: CallExpression, locals: string[]): undefined {
    const { callee } = node;
    const name = functionName(callee);
    if (name !== undefined) {
      const known = [...FUNCTIONS.keys()];
      const signature =
        FUNCTIONS.get(name) ?? refuse(callee, `"${name}" cannot be called.`, suggest(name, known));
      // It looks in the thread's workspace.
      if (name === "exists")
        this.references.push({ keys: [{ name: "session", offset: node.start }] });
      return this.arguments(node, name, signature, locals);
    }
    if (callee.type !== "MemberExpression")
      return refuse(callee, "Only the listed methods can be called.");
    const method =
      fixedKey(callee) ?? refuse(callee.property, "A method's name must be written out.");
    this.visit(callee.object, locals);
    const known = isRegex(callee.object) ? REGEX_METHODS : [...METHODS.keys()];
    if (!known.includes(method))
      refuse(callee.property, `There is no method "${method}".`, suggest(method, known));
    const [pattern] = node.arguments;
    if (
      method === "replaceAll" &&
      pattern?.type === "Literal" &&
      pattern.regex?.flags.includes("g") === false
    ) {
      refuse(pattern, "replaceAll needs the g flag on its pattern.");
    }
    return this.arguments(
      node,
      method,
      METHODS.get(method) ?? { parameters: ["any"], gives: "unknown" },
      locals,
    );
  }

  private arguments(
    node: CallExpression,
    name: string,
    signature: Signature,
    locals: string[],
  ): undefined {
    const { parameters, least = parameters.length, isVariadic } = signature;
    const count = node.arguments.length;
    if (count < least || (count > parameters.length && !isVariadic)) {
      const most = isVariadic
        ? " or more"
        : least < parameters.length
          ? ` or ${parameters.length}`
          : "";
      refuse(
        node,
        `${name} takes ${least}${most} argument${least === 1 && !most ? "" : "s"}, not ${count}.`,
      );
    }
    node.arguments.forEach((argument, index) =>
      this.argument(argument, parameters[index] ?? parameters[0], locals),
    );
  }

  private argument(node: AnyNode, parameter: Parameter | undefined, locals: string[]): void {
    if (node.type === "SpreadElement") refuse(node, "Arguments cannot be spread.");
    if (parameter === "regex" && !isRegex(node))
      refuse(node, "Give a regular expression here, such as /\\d+/.");
    if (parameter !== "function") return void this.visit(node, locals);
    if (node.type === "Identifier" && CALLBACKS.includes(node.name)) return;
    if (
      node.type !== "ArrowFunctionExpression" ||
      node.async ||
      !node.expression ||
      node.params.length > 2
    ) {
      refuse(node, "Give an arrow function here, such as (item) => item.text.");
    }
    const names = node.params.map((param) =>
      param.type === "Identifier" ? param.name : refuse(param, "A parameter must be a plain name."),
    );
    this.visit(node.body, [...locals, ...names]);
  }
}
