// Compiles a spec value: a literal, an expression, a `$` form, or a list or map of those.
import { isExpression } from "../../schema/expressions/parse.js";
import type { Path } from "../../schema/problem.js";
import { isRecord } from "../../templates/runtime/values.js";
import { code, literal, name, object } from "./code.js";
import type { Code } from "./code.js";
import { ExpressionPrinter } from "./expression.js";
import type { Use } from "./expression.js";
import type { Imports } from "./imports.js";
import type { Printed } from "./printed.js";

/** Lets `replay` see which rows run and which expressions have values. */
export interface Tracer {
  row(path: Path): Code;
  expression(path: Path, printed: Code): Code;
}

export interface Position {
  path: Path;
  /** How many loops are around it. */
  depth: number;
  use?: Use;
}

export function loopVariable(depth: number): Code {
  return name(depth > 1 ? `it${depth}` : "it");
}

/** Compiles the values of one function, and so knows which scope names that function needs. */
export class ValueCompiler {
  readonly expressions: ExpressionPrinter;
  private readonly tracer?: Tracer;

  constructor(imports: Imports, tracer?: Tracer) {
    this.expressions = new ExpressionPrinter(imports);
    this.tracer = tracer;
  }

  /** The names read so far, as a pattern that takes them from the scope. */
  pattern(...except: string[]): Code | undefined {
    const names = [...this.expressions.used].filter((used) => !except.includes(used));
    return names.length > 0 ? code`{ ${names.sort().map(name)} }` : undefined;
  }

  arrow(body: Code): Code {
    return code`(${this.pattern() ?? code``}) => (${body})`;
  }

  /** An expression, as something to build on. */
  printed(source: string, at: Position): Printed {
    const printed = this.expressions.print(source, loopVariable(at.depth), at.use);
    return { ...printed, code: this.tracer?.expression(at.path, printed.code) ?? printed.code };
  }

  condition(source: unknown, at: Position): Code {
    return this.expressions.condition(this.printed(String(source), { ...at, use: undefined }));
  }

  value(value: unknown, at: Position): Code {
    if (isExpression(value)) return this.expressions.entry(this.printed(value, at), at.use);
    if (Array.isArray(value)) return this.list(value, at);
    if (isRecord(value)) return this.map(value, at);
    return literal(at.use === "argument" ? String(value) : value);
  }

  /** The list of arguments itself, which unlike the lists inside it is not all-or-nothing. */
  arguments(values: unknown[], path: Path): Code {
    return code`[${values.flatMap((value, index) => {
      const at = { path: [...path, index], depth: 0, use: "argument" as const };
      return Array.isArray(value) && !isDynamic(value)
        ? this.elements(value, at)
        : this.value(value, at);
    })}]`;
  }

  /** Each step keeps its place when it is absent, as the list is worked out again after each answer. */
  steps(values: unknown[], path: Path): Code {
    return code`[${this.elements(values, { path, depth: 0, use: "message" })}]`;
  }

  fields(map: Record<string, unknown>, at: Position): Record<string, Code> {
    const entries = Object.entries(map).filter(([, value]) => value !== undefined);
    return Object.fromEntries(
      entries.map(([key, value]) => [key, this.value(value, { ...at, path: [...at.path, key] })]),
    );
  }

  private elements(values: unknown[], at: Position): Code[] {
    return values.map((value, index) => {
      const printed = this.value(value, { ...at, path: [...at.path, index] });
      return isRecord(value) && "$each" in value && at.use !== "argument"
        ? code`...${printed}`
        : printed;
    });
  }

  private list(values: unknown[], at: Position): Code {
    const elements = this.elements(values, at);
    const [only] = elements;
    if (elements.length === 1 && only?.startsWith("...")) return only.slice(3) as Code;
    if (at.use === "argument" && isDynamic(values))
      return this.expressions.call("group", ...elements);
    return values.some(mayLack)
      ? this.expressions.call("present", code`[${elements}]`)
      : code`[${elements}]`;
  }

  private map(map: Record<string, unknown>, at: Position): Code {
    const { $each, $if, $match, $else, $value, ...plain } = map;
    const part = (key: string, where = at): Code =>
      this.value(map[key], { ...where, path: [...at.path, key] });
    if ($each !== undefined) {
      const inner = { ...at, depth: at.depth + 1 };
      const { $each: _, ...rest } = map;
      const element = this.map(rest, inner);
      const list = code`${this.expressions.call("list", part("$each", { ...at, use: undefined }))}.map((${loopVariable(inner.depth)}) => (${element}))`;
      return !mayLack(rest) ? list : this.expressions.call("present", list);
    }
    let body: Code;
    if ($value !== undefined) {
      body = part("$value");
    } else if ($match !== undefined) {
      const otherwise = $else === undefined ? [] : [part("$else")];
      body = this.expressions.call(
        "lookup",
        part("$match", { ...at, use: undefined }),
        object(this.fields(plain, at)),
        ...otherwise,
      );
    } else {
      body = object(this.fields(plain, { ...at, use: at.use && "message" }));
    }
    if ($if === undefined) return body;
    return code`(${this.condition($if, { ...at, path: [...at.path, "$if"] })} ? ${body} : undefined)`;
  }
}

function mayLack(value: unknown): boolean {
  if (!isRecord(value)) return isExpression(value);
  return !("$each" in value) && ("$if" in value || "$match" in value || mayLack(value.$value));
}

function isDynamic(value: unknown): boolean {
  return typeof value === "object" && value !== null
    ? Object.values(value).some(isDynamic)
    : isExpression(value);
}

/** One value as a function of its scope. */
export function compileFunction(value: unknown, path: Path, imports: Imports, use?: Use): Code {
  const compiler = new ValueCompiler(imports);
  return compiler.arrow(compiler.value(value, { path, depth: 0, use }));
}

export function compileArguments(values: unknown[], path: Path, imports: Imports): Code {
  const compiler = new ValueCompiler(imports);
  return compiler.arrow(compiler.arguments(values, path));
}

export function compileSteps(value: unknown, path: Path, imports: Imports): Code {
  if (!Array.isArray(value)) return compileFunction(value, path, imports, "message");
  const compiler = new ValueCompiler(imports);
  return compiler.arrow(compiler.steps(value, path));
}
