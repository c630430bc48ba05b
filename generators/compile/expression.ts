// Prints a checked expression as TypeScript that cannot throw on absent or mistyped data.
import type { AnyNode, BinaryExpression, CallExpression, MemberExpression, Property } from "acorn";
import { fixedKey, functionName, isRegex } from "../../schema/expressions/check.js";
import { FUNCTIONS, METHODS } from "../../schema/expressions/library.js";
import type { Kind, Parameter, Signature } from "../../schema/expressions/library.js";
import { parseExpression } from "../../schema/expressions/parse.js";
import { access, code, literal, name, property } from "./code.js";
import type { Code } from "./code.js";
import type { Imports } from "./imports.js";

interface Printed {
  code: Code;
  kind: Kind;
  /** It is never absent. */
  isSure?: boolean;
}

/** Scope names that always hold an object. */
const ALWAYS_THERE = new Set(
  "event session options settings vars kept prompt files result output answers choices".split(" "),
);

/** An arrow function's parameter must not hide what the printed code itself relies on. */
const TAKEN =
  /^(add|array|concat|exists|fromEntries|list|matches|member|number|operand|parseJson|record|sequence|text|undefined|it\d+|[A-Z]\w*)_*$/;

export class ExpressionPrinter {
  /** The scope names that have been read. */
  readonly used: Set<string> = new Set();
  private readonly imports: Imports;
  private isArgument = false;

  constructor(imports: Imports) {
    this.imports = imports;
  }

  /** `it` is the variable that holds the innermost loop's element. */
  print(source: string, it: Code, isArgument = false): Code {
    this.isArgument = isArgument;
    const { code: text, kind, isSure } = this.node(parseExpression(source), new Map([["it", it]]));
    // NaN would be sent as null, and an absent value must be left out.
    return kind === "number" && isSure && !/^[\d.]+$/.test(text) ? this.call("number", text) : text;
  }

  call(helper: string, ...args: Code[]): Code {
    return code`${this.imports.runtime(helper, "expressions")}(${args})`;
  }

  private node(node: AnyNode, locals: Map<string, Code>): Printed {
    const of = (inner: AnyNode): Printed => this.node(inner, locals);
    const both = (left: Printed, right: Printed): Kind =>
      left.kind === right.kind ? left.kind : "unknown";
    switch (node.type) {
      case "Literal": {
        if (node.regex) return { code: node.raw as Code, kind: "unknown", isSure: true };
        const kind = ({ string: "text", number: "number", boolean: "boolean" } as const)[
          typeof node.value as "string"
        ];
        return { code: literal(node.value), kind: kind ?? "unknown", isSure: node.value !== null };
      }
      case "Identifier":
        return this.identifier(node.name, locals);
      case "ChainExpression":
        return of(node.expression);
      case "MemberExpression":
        return this.member(node, locals);
      case "CallExpression":
        return this.invocation(node, locals);
      case "TemplateLiteral": {
        const parts = node.quasis.flatMap(({ value: { cooked } }, index) => {
          const inner = node.expressions[index];
          return [...(cooked ? [literal(cooked)] : []), ...(inner ? [of(inner).code] : [])];
        });
        return { code: this.call("concat", ...parts), kind: "text" };
      }
      case "ArrayExpression": {
        const elements = node.elements.map((element) =>
          element?.type === "SpreadElement"
            ? code`...${this.call("list", of(element.argument).code)}`
            : of(element as AnyNode).code,
        );
        return { code: code`[${elements}]`, kind: "list", isSure: true };
      }
      case "ObjectExpression": {
        const fields = node.properties.map((field) =>
          field.type === "SpreadElement"
            ? code`...${this.call("record", of(field.argument).code)}`
            : this.field(field, locals),
        );
        return { code: code`({ ${fields} })`, kind: "unknown", isSure: true };
      }
      case "UnaryExpression": {
        const argument = of(node.argument);
        if (node.operator === "!")
          return { code: code`(!${argument.code})`, kind: "boolean", isSure: true };
        if (node.operator === "typeof")
          return { code: code`(typeof ${argument.code})`, kind: "text", isSure: true };
        return {
          code: code`(${node.operator as Code}${this.numeric(argument)})`,
          kind: "number",
          isSure: true,
        };
      }
      case "BinaryExpression":
        return this.binary(node, of(node.left), of(node.right));
      case "LogicalExpression": {
        const [left, right] = [of(node.left), of(node.right)];
        // `condition && "--flag"` gives the flag or nothing, while a plain false is a word.
        if (this.isArgument && node.operator === "&&" && right.kind !== "boolean")
          return { code: code`(${left.code} ? ${right.code} : undefined)`, kind: right.kind };
        return {
          code: code`(${left.code} ${node.operator as Code} ${right.code})`,
          kind: both(left, right),
        };
      }
      case "ConditionalExpression": {
        const [yes, no] = [of(node.consequent), of(node.alternate)];
        return {
          code: code`(${of(node.test).code} ? ${yes.code} : ${no.code})`,
          kind: both(yes, no),
        };
      }
      default:
        throw new Error(`${node.type} passed the expression check, but has no printer.`);
    }
  }

  private identifier(symbol: string, locals: Map<string, Code>): Printed {
    const local = locals.get(symbol);
    if (local) return { code: local, kind: "unknown" };
    if (symbol !== "undefined") this.used.add(symbol);
    if (symbol === "uid") return { code: code`uid()`, kind: "text", isSure: true };
    return { code: name(symbol), kind: "unknown", isSure: ALWAYS_THERE.has(symbol) };
  }

  private member(node: MemberExpression, locals: Map<string, Code>): Printed {
    const target = this.node(node.object, locals);
    const key = fixedKey(node);
    if (key === undefined)
      return {
        code: this.call("member", target.code, this.node(node.property, locals).code),
        kind: "unknown",
      };
    const base = node.object.type === "Literal" ? code`(${target.code})` : target.code;
    return { code: access(base, key, !target.isSure), kind: "unknown" };
  }

  private field({ key, value, computed }: Property, locals: Map<string, Code>): Code {
    const printed = this.node(value, locals).code;
    if (computed) return code`[String(${this.node(key, locals).code})]: ${printed}`;
    return code`${property(key.type === "Identifier" ? key.name : String((key as { value?: unknown }).value))}: ${printed}`;
  }

  private binary({ operator }: BinaryExpression, left: Printed, right: Printed): Printed {
    const infix = (a: Code, b: Code): Code => code`(${a} ${operator as Code} ${b})`;
    const isText = left.kind === "text" || right.kind === "text";
    if (operator === "+") {
      if (!isText) return { code: this.call("add", left.code, right.code), kind: "unknown" };
      // One call for a whole chain reads better than a nest of them.
      const chained = /^concat\((.*)\)$/s.exec(left.code)?.[1];
      const isPlainChain = chained !== undefined && !/[()]/.test(chained);
      return {
        code: this.call("concat", isPlainChain ? (chained as Code) : left.code, right.code),
        kind: "text",
      };
    }
    if (/^[!=]=/.test(operator))
      return { code: infix(left.code, right.code), kind: "boolean", isSure: true };
    const isOrder = /^[<>]/.test(operator);
    const operands = [left, right].map((side) =>
      isOrder && isText ? this.textual(side) : this.numeric(side),
    );
    return {
      code: infix(...(operands as [Code, Code])),
      kind: isOrder ? "boolean" : "number",
      isSure: true,
    };
  }

  private invocation(node: CallExpression, locals: Map<string, Code>): Printed {
    const args = (signature: Signature, isTyped = false): Code[] =>
      node.arguments.map((argument, index) =>
        this.argument(
          argument,
          signature.parameters[index] ?? signature.parameters[0],
          locals,
          isTyped,
        ),
      );
    const global = functionName(node.callee);
    const signature = FUNCTIONS.get(global ?? "");
    if (global && signature) return this.global(global, args(signature), signature.gives as Kind);

    const callee = node.callee as MemberExpression;
    const key = fixedKey(callee) ?? "";
    const target = this.node(callee.object, locals);
    if (isRegex(callee.object)) {
      const subject = this.node(node.arguments[0] as AnyNode, locals).code;
      if (key === "test")
        return { code: this.call("matches", target.code, subject), kind: "boolean", isSure: true };
      return { code: code`${this.call("text", subject)}?.match(${target.code})`, kind: "list" };
    }
    const method = METHODS.get(key);
    if (!method) throw new Error(`${key} passed the expression check, but is not a method.`);
    // What `includes` may be given depends on the element type, so a sequence is always made loose.
    const fits = method.on === target.kind;
    const receiver = fits
      ? target.code
      : this.call(method.on === "list" ? "array" : method.on, target.code);
    const printed = code`${access(receiver, key, !(fits && target.isSure))}(${args(method, fits)})`;
    return { code: printed, kind: method.gives === "same" ? target.kind : method.gives };
  }

  private global(global: string, args: Code[], kind: Kind): Printed {
    if (global === "exists") {
      this.used.add("session");
      return { code: this.call("exists", code`session`, ...args), kind, isSure: true };
    }
    const helper = {
      Number: "number",
      String: "text",
      "JSON.parse": "parseJson",
      "Object.fromEntries": "fromEntries",
    }[global];
    if (helper) return { code: this.call(helper, ...args), kind };
    const given = global.startsWith("Object.") ? [this.call("record", ...args)] : args;
    return { code: code`${global as Code}(${given})`, kind, isSure: global !== "JSON.stringify" };
  }

  private argument(
    node: AnyNode,
    parameter: Parameter | undefined,
    locals: Map<string, Code>,
    isTyped: boolean,
  ): Code {
    if (parameter === "function") {
      if (node.type !== "ArrowFunctionExpression") return name((node as { name: string }).name);
      const inner = new Map(locals);
      const params = node.params.map((param) => {
        const symbol = (param as { name: string }).name;
        const safe = (TAKEN.test(symbol) ? `${symbol}_` : symbol) as Code;
        inner.set(symbol, safe);
        return isTyped ? code`${safe}: ${this.imports.runtimeType("Loose", "expressions")}` : safe;
      });
      return code`(${params}) => ${this.node(node.body, inner).code}`;
    }
    const printed = this.node(node, locals);
    if (parameter === "number") return this.numeric(printed);
    return parameter === "text" || (parameter === "pattern" && !isRegex(node))
      ? this.textual(printed)
      : printed.code;
  }

  private numeric({ code: text, kind, isSure }: Printed): Code {
    return kind === "number" && isSure ? text : this.call("operand", text);
  }

  private textual({ code: text, kind, isSure }: Printed): Code {
    return kind === "text" && isSure ? text : code`String(${text})`;
  }
}
