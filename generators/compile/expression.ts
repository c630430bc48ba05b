// Prints a checked expression as TypeScript that type-checks, and cannot throw on absent or mistyped data.
import type {
  AnyNode,
  BinaryExpression,
  CallExpression,
  LogicalExpression,
  MemberExpression,
  Property,
} from "acorn";
import { fixedKey, functionName, isRegex, keyOf } from "../../schema/expressions/check.js";
import { FUNCTIONS, METHODS } from "../../schema/expressions/library.js";
import type { Kind, Method } from "../../schema/expressions/library.js";
import { parseExpression } from "../../schema/expressions/parse.js";
import type { JsonSchema } from "../../schema/spec/index.js";
import * as helpers from "../../templates/runtime/expressions.js";
import { access, code, literal, name, property } from "./code.js";
import type { Code } from "./code.js";
import type { Imports } from "./imports.js";
import { fieldType, isPrimitive, SCOPE_TYPES, typeFor } from "./printed.js";
import type { Printed } from "./printed.js";

type Locals = Map<string, Code>;

/** Where the value goes: among a command's arguments, into a message, or anywhere else. */
export type Use = "argument" | "message" | undefined;

/** Scope names that always hold an object. */
const ALWAYS_THERE = new Set(
  "event session options settings vars kept prompt files result output answers choices".split(" "),
);
/** The engine fills these in, and never with null. */
const NEVER_NULL =
  /^((session|options|prompt|files|mcp|answers|choices)\??\.\w+|allowed|answers|choices|attachments)$/;
const INHERITED = [String, Array, Number].map(({ prototype }) => prototype);

const HELPER_OF: Record<string, string> = {
  Number: "number",
  String: "text",
  "Array.isArray": "isList",
  "JSON.stringify": "toJson",
  "Object.fromEntries": "fromEntries",
};

const sure = (printed: Code, kind: Kind): Printed => ({ code: printed, kind, isSure: true });
const open = (printed: Code, kind: Kind = "unknown"): Printed => ({
  code: printed,
  kind,
  type: "loose",
  mayBeNull: kind === "unknown",
});

export class ExpressionPrinter {
  /** The scope names that have been read. */
  readonly used: Set<string> = new Set();
  /** The declared types of `event` or `input`, where the code being printed has them. */
  declared: Record<string, JsonSchema | undefined> = {};
  private readonly imports: Imports;
  private use: Use;

  constructor(imports: Imports) {
    this.imports = imports;
  }

  /** `it` is the variable that holds the innermost loop's element. */
  print(source: string, it: Code, use?: Use): Printed {
    this.use = use;
    return this.node(parseExpression(source), new Map([["it", it]]));
  }

  call(helper: keyof typeof helpers, ...args: Code[]): Code {
    return code`${this.imports.runtime(helper, "expressions")}(${args})`;
  }

  /** A value to test for truth. TypeScript objects to a test whose outcome it knows, and draws conclusions from others. */
  condition(printed: Printed): Code {
    const isTestable = printed.kind === "boolean" || isPrimitive(printed.type);
    return isTestable && printed.code !== "true" && printed.code !== "false"
      ? printed.code
      : this.loose(printed);
  }

  /** The value of a key. In a message, null is left out like any absent value. */
  entry(printed: Printed, use: Use): Code {
    if (use !== "message" || !printed.mayBeNull) return printed.code;
    return printed.code === "null"
      ? literal(undefined)
      : code`(${this.fallible(printed)} ?? undefined)`;
  }

  equals(left: Printed, right: Printed): Code {
    const isFree =
      left.type === "loose" &&
      (right.type === "loose" || /^["\d]|^(true|false|null|undefined)$/.test(right.code));
    return isFree ? code`(${left.code} === ${right.code})` : this.call("is", left.code, right.code);
  }

  loose(printed: Printed): Code {
    return printed.type === "loose" ? printed.code : this.call("loose", printed.code);
  }

  /** A field of a name of the scope, or of the loop's element. */
  path(root: string, keys: string[], it: Code): Printed {
    return keys.reduce(
      (target, key) => this.field(target, key),
      this.identifier(root, new Map([["it", it]])),
    );
  }

  /** The left side of `??`. */
  private fallible(printed: Printed): Code {
    return isPrimitive(printed.type) ? printed.code : this.loose(printed);
  }

  private node(node: AnyNode, locals: Locals): Printed {
    const of = (inner: AnyNode): Printed => this.node(inner, locals);
    switch (node.type) {
      case "Literal": {
        if (node.regex) return sure(node.raw as Code, "unknown");
        const kind = ({ string: "text", number: "number", boolean: "boolean" } as const)[
          typeof node.value as "string"
        ];
        const printed = literal(node.value);
        return printed === "null"
          ? { code: printed, kind: "unknown", mayBeNull: true }
          : sure(printed, kind);
      }
      case "Identifier":
        return this.identifier(node.name, locals);
      case "ChainExpression":
        return of(node.expression);
      case "MemberExpression": {
        const key = fixedKey(node);
        if (key !== undefined) return this.field(of(node.object), key);
        return open(this.call("member", of(node.object).code, of(node.property).code));
      }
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
        const elements = node.elements.map((element): Printed =>
          element?.type === "SpreadElement"
            ? open(code`...${this.call("list", of(element.argument).code)}`)
            : of(element as AnyNode),
        );
        const list = code`[${elements.map((element) => element.code)}]`;
        return elements.every(({ isSure }) => isSure)
          ? sure(list, "list")
          : { ...open(this.call("present", list), "list"), isSure: true };
      }
      case "ObjectExpression": {
        const fields = node.properties.map((field) =>
          field.type === "SpreadElement"
            ? code`...${this.call("record", of(field.argument).code)}`
            : this.property(field, locals),
        );
        return sure(code`({ ${fields} })`, "unknown");
      }
      case "UnaryExpression":
        if (node.operator === "!")
          return sure(code`(!${this.condition(of(node.argument))})`, "boolean");
        if (node.operator === "typeof")
          return sure(this.call("typeOf", of(node.argument).code), "text");
        return this.arithmetic(node, locals);
      case "BinaryExpression":
        return /^[-*/%]$/.test(node.operator)
          ? this.arithmetic(node, locals)
          : this.binary(node, of(node.left), of(node.right));
      case "LogicalExpression":
        return this.logical(node, of(node.left), of(node.right));
      case "ConditionalExpression": {
        const [yes, no] = [of(node.consequent), of(node.alternate)];
        return {
          ...either(yes, no),
          code: code`(${this.condition(of(node.test))} ? ${yes.code} : ${no.code})`,
        };
      }
      default:
        throw new Error(`${node.type} passed the expression check, but has no printer.`);
    }
  }

  private identifier(symbol: string, locals: Locals): Printed {
    const local = locals.get(symbol);
    if (local) return open(local);
    if (symbol === "undefined") return { code: name(symbol), kind: "unknown" };
    this.used.add(symbol);
    if (symbol === "uid") return sure(code`uid()`, "text");
    const schema = this.declared[symbol] ?? SCOPE_TYPES[symbol];
    const isSure = ALWAYS_THERE.has(symbol) || symbol === "allowed";
    const kind = symbol === "allowed" ? "boolean" : "unknown";
    return {
      code: name(symbol),
      kind,
      isSure,
      type: schema && typeFor(schema),
      mayBeNull: !isSure && !NEVER_NULL.test(symbol),
    };
  }

  private field(target: Printed, key: string): Printed {
    const isObject = target.isSure && ALWAYS_THERE.has(target.code);
    const isInherited =
      key in Object.prototype ||
      (!isObject && key !== "length" && INHERITED.some((each) => key in each));
    if (isInherited) return open(this.call("member", target.code, literal(key)));
    const type = fieldType(target.type, key);
    const printed = access(type ? target.code : this.loose(target), key, !isObject);
    return {
      code: printed,
      kind: "unknown",
      type: type ?? "loose",
      mayBeNull: !NEVER_NULL.test(printed),
    };
  }

  private property({ key, value, computed }: Property, locals: Locals): Code {
    const printed = this.entry(this.node(value, locals), this.use);
    if (computed)
      return code`...${this.call("fromEntries", code`[[${this.node(key, locals).code}, ${printed}]]`)}`;
    return code`${property(keyOf({ key }))}: ${printed}`;
  }

  private logical({ operator }: LogicalExpression, left: Printed, right: Printed): Printed {
    if (operator === "??") {
      const { kind, type } = either(left, right);
      // TypeScript objects to a second `??` only after a value that is never null.
      const isChained = !right.isSure && typeof right.type === "object";
      return {
        ...right,
        kind,
        type: isChained ? (left.type === "loose" ? "loose" : undefined) : type,
        code: code`(${this.fallible(left)} ?? ${right.code})`,
      };
    }
    const test = this.condition(left);
    // `condition && "--flag"` gives the flag or nothing, while a plain false is a word.
    if (this.use === "argument" && operator === "&&" && right.kind !== "boolean")
      return { code: code`(${test} ? ${right.code} : undefined)`, kind: right.kind };
    return { ...either(left, right), code: code`(${test} ${operator as Code} ${right.code})` };
  }

  private binary({ operator }: BinaryExpression, left: Printed, right: Printed): Printed {
    if (operator === "+") {
      // One call for a whole chain reads better than a nest of them.
      const chained = /^concat\((.*)\)$/s.exec(left.code)?.[1];
      const isPlainChain = chained !== undefined && !/[()]/.test(chained);
      const isKnownText = [left, right].some(({ kind, isSure }) => kind === "text" && isSure);
      if (!isKnownText)
        return { ...open(this.call("add", left.code, right.code)), mayBeNull: false };
      return {
        code: this.call("concat", isPlainChain ? (chained as Code) : left.code, right.code),
        kind: "text",
      };
    }
    if (/^[<>]/.test(operator))
      return sure(
        code`(${this.call("order", left.code, right.code)} ${operator as Code} 0)`,
        "boolean",
      );
    if (operator.length === 2)
      return sure(
        code`(${this.loose(left)} ${operator as Code} ${right.code === "null" ? right.code : this.loose(right)})`,
        "boolean",
      );
    const same = this.equals(left, right);
    if (operator === "===") return sure(same, "boolean");
    return sure(
      same.startsWith("(") ? code`(${left.code} !== ${right.code})` : code`(!${same})`,
      "boolean",
    );
  }

  /** NaN and infinities go no further than the outermost operation. */
  private arithmetic(node: AnyNode, locals: Locals): Printed {
    const printed = this.operand(node, locals);
    return /^\(-[\d.]+\)$/.test(printed)
      ? sure(printed, "number")
      : { code: this.call("number", printed), kind: "number" };
  }

  private operand(node: AnyNode, locals: Locals): Code {
    const of = (inner: AnyNode): Code => this.operand(inner, locals);
    if (node.type === "BinaryExpression" && /^[-*%]$/.test(node.operator))
      return code`(${of(node.left)} ${node.operator as Code} ${of(node.right)})`;
    if (node.type === "BinaryExpression" && node.operator === "/")
      return this.call("operand", this.call("number", code`${of(node.left)} / ${of(node.right)}`));
    if (node.type === "UnaryExpression" && /^[-+]$/.test(node.operator))
      return code`(${node.operator as Code}${of(node.argument)})`;
    const { code: printed, kind, isSure } = this.node(node, locals);
    return kind === "number" && isSure ? printed : this.call("operand", printed);
  }

  private invocation(node: CallExpression, locals: Locals): Printed {
    const global = functionName(node.callee) ?? "";
    if (FUNCTIONS.has(global)) return this.global(global, node.arguments, locals);
    const callee = node.callee as MemberExpression;
    const key = fixedKey(callee) ?? "";
    const target = this.node(callee.object, locals);
    const args = (): Code[] => node.arguments.map((argument) => this.node(argument, locals).code);
    if (isRegex(callee.object) && key === "test")
      return sure(this.call("matches", target.code, ...args()), "boolean");
    if (isRegex(callee.object)) return open(this.call("match", ...args(), target.code), "list");
    if (key === "match") return open(this.call("match", target.code, ...args()), "list");
    const method = METHODS.get(key);
    if (!method) throw new Error(`${key} passed the expression check, but is not a method.`);
    return this.method(key, method, target, node.arguments, locals);
  }

  private method(
    key: string,
    { on, gives, parameters }: Method,
    target: Printed,
    given: AnyNode[],
    locals: Locals,
  ): Printed {
    const kind = gives === "same" ? target.kind : gives;
    const receiver = this.call(on === "list" ? "array" : on, target.code);
    const direct = (args: Code[]): Code => code`${receiver}?.${name(key)}(${args})`;
    if (parameters[0] === "function" || key === "flat") {
      const printed = direct(given.map((argument) => this.callback(argument, locals)));
      return /^(map|flat)/.test(key)
        ? open(this.call("present", printed), "list")
        : { code: printed, kind, mayBeNull: kind === "unknown" };
    }
    if (parameters[0] === "number") {
      const position = (argument: AnyNode): Code =>
        this.node(argument, locals).isSure
          ? this.operand(argument, locals)
          : this.call("number", this.node(argument, locals).code);
      return open(direct(given.map(position)), kind);
    }
    const args = given.map((argument) => this.node(argument, locals));
    const words = args.map((argument) => argument.code);
    const isPlain =
      key !== "join" && args.every((argument) => argument.kind === "text" && argument.isSure);
    if (!isPlain) return open(this.call("method", receiver, literal(key), ...words), kind);
    return on === "sequence" ? open(direct(words), kind) : { code: direct(words), kind };
  }

  private global(global: string, given: AnyNode[], locals: Locals): Printed {
    const kind = FUNCTIONS.get(global)?.gives as Kind;
    if (global.startsWith("Math."))
      return {
        code: this.call(
          "number",
          code`${global as Code}(${given.map((argument) => this.operand(argument, locals))})`,
        ),
        kind,
      };
    const { code: argument } = this.node(given[0] as AnyNode, locals);
    if (global === "exists") {
      this.used.add("session");
      return sure(this.call("exists", code`session`, argument), kind);
    }
    if (global === "JSON.parse")
      return open(this.call("parseJson", code`${this.call("text", argument)} ?? ""`));
    const helper = HELPER_OF[global] as keyof typeof helpers | undefined;
    if (helper) return { code: this.call(helper, argument), kind, isSure: kind === "boolean" };
    return sure(
      code`${global as Code}(${global === "Boolean" ? argument : code`Object(${argument})`})`,
      kind,
    );
  }

  private callback(node: AnyNode, locals: Locals): Code {
    if (node.type !== "ArrowFunctionExpression") {
      const helper = HELPER_OF[(node as { name: string }).name];
      return helper ? this.imports.runtime(helper, "expressions") : code`Boolean`;
    }
    const inner = new Map(locals);
    const params = node.params.map((param, index) => {
      const symbol = (param as { name: string }).name;
      // A parameter must not hide what the printed code itself relies on.
      const isTaken =
        symbol.replace(/_+$/, "") in helpers ||
        /^(undefined|session|it\d+|[A-Z]\w*)_*$/.test(symbol);
      const safe = (isTaken ? `${symbol}_` : symbol) as Code;
      inner.set(symbol, safe);
      return index === 0
        ? safe
        : code`${safe}: ${this.imports.runtimeType("Loose", "expressions")}`;
    });
    return code`(${params}) => ${this.node(node.body, inner).code}`;
  }
}

/** What is known of a value that is one of two. */
function either(left: Printed, right: Printed): Omit<Printed, "code"> {
  return {
    kind: left.kind === right.kind ? left.kind : "unknown",
    isSure: left.isSure && right.isSure,
    mayBeNull: left.mayBeNull || right.mayBeNull,
    type: left.type === "loose" && right.type === "loose" ? "loose" : undefined,
  };
}
