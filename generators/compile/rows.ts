// Compiles the dialect's rows into plain `if` statements, in the spec's order.
import { isDeepStrictEqual } from "node:util";
import { isExpression } from "../../schema/expressions/parse.js";
import type { Path } from "../../schema/problem.js";
import { constantsOf, eventOf, hasVerbs } from "../../schema/rows.js";
import { VERBS } from "../../schema/spec/dialect.js";
import type { Verb } from "../../schema/spec/dialect.js";
import type { Row, Spec } from "../../schema/spec/index.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { access, code, lines, literal, name, object } from "./code.js";
import type { Code } from "./code.js";
import type { Imports } from "./imports.js";
import { OTHER_EVENT } from "./printed.js";
import type { Printed } from "./printed.js";
import type { TypeNames } from "./types.js";
import { loopVariable, ValueCompiler } from "./value.js";
import type { Position, Tracer } from "./value.js";

interface Nesting {
  above: Row[];
  depth: number;
  say: Code;
}

const ANSWERS = ["allowed", "cancelled", "answers", "choices"];

export interface RowsContext {
  spec: Spec;
  imports: Imports;
  types: TypeNames;
  tracer?: Tracer;
}

/** The parameters and body of the function for one source of lines. */
export function compileRows(on: NonNullable<Row["on"]>, context: RowsContext): Code | undefined {
  const rows = context.spec.dialect.flatMap((row, index) =>
    (row.on ?? "line") === on ? [{ row, index }] : [],
  );
  const isPlainText = context.spec.dialect.some((row) => row.on === "text");
  if (rows.length === 0 && (on !== "line" || isPlainText)) return undefined;
  const compiler = new RowCompiler(context);
  const top: Nesting = { above: [], depth: 0, say: code`say` };
  const body = rows.map(({ row, index }) => compiler.row(row, ["dialect", index], top));
  const last = rows.at(-1)?.row;
  const pattern = compiler.values.pattern("event", ...ANSWERS);
  const { hasHook, hasSay } = compiler;
  const usesEvent = hasHook || compiler.values.expressions.used.has("event");
  const params = [
    usesEvent ? code`event` : code`_event`,
    hasSay ? code`say` : code`_say`,
    hasHook ? code`scope` : pattern,
  ];
  const needed = params.slice(
    0,
    params.findLastIndex((param) => param && !param.startsWith("_")) + 1,
  ) as Code[];
  return code`(${needed}) => {\n${lines([
    hasHook && pattern && code`const ${pattern} = scope;`,
    ...body,
    (!last || !isCatchAll(last)) && code`return false;`,
  ])}\n}`;
}

function isCatchAll(row: Row): boolean {
  return Object.keys(row.when ?? {}).length === 0 && row.if === undefined;
}

class RowCompiler {
  readonly values: ValueCompiler;
  hasHook = false;
  hasSay = false;
  private readonly context: RowsContext;

  constructor(context: RowsContext) {
    this.context = context;
    this.values = new ValueCompiler(context.imports, context.tracer);
  }

  row(row: Row, path: Path, outer: Nesting): Code {
    const conditions = this.conditions(row, path, outer);
    this.declareEvent(row, outer.above);
    const value = (key: "parent" | "each"): Code =>
      this.values.value(row[key], { path: [...path, key], depth: outer.depth });
    const say = row.parent === undefined ? outer.say : name(`within${outer.above.length || ""}`);
    this.hasSay ||= row.parent !== undefined;
    const here = { ...outer, say };
    const inner = { above: [...outer.above, row], depth: outer.depth + (row.each ? 1 : 0), say };
    const loop = (body: Code): Code =>
      code`for (const ${loopVariable(inner.depth)} of ${this.values.expressions.call("list", value("each"))}) {\n${body}\n}`;
    const nested =
      row.rows &&
      lines(row.rows.map((each, index) => this.row(each, [...path, "rows", index], inner)));
    const endsItself = row.rows?.some(isCatchAll) && !row.each;
    // A row that only groups others has not understood a line that none of them matches.
    const isUnderstood =
      !row.rows || row.each !== undefined || [...outer.above, row].some(hasVerbs);
    const leave =
      outer.depth > 0 ? code`continue;` : isUnderstood ? code`return true;` : code`return false;`;
    const body = lines([
      this.context.tracer?.row(path),
      row.parent !== undefined && code`const ${say} = ${outer.say}.under(${value("parent")});`,
      row.each && !nested ? loop(this.verbs(row, path, inner)) : this.verbs(row, path, here),
      nested && (row.each ? loop(nested) : nested),
      !endsItself && leave,
    ]);
    if (conditions.length === 0) return body;
    const test = conditions.join(" && ") as Code;
    return body === leave ? code`if (${test}) ${body}` : code`if (${test}) {\n${body}\n}`;
  }

  /** Tells the printer what type `event` has in a row's code. */
  private declareEvent(row: Row, above: Row[]): void {
    const { spec } = this.context;
    const isLine = ((above[0] ?? row).on ?? "line") === "line";
    const [first = ""] = [...above, row].flatMap(
      (each, at) => eventOf(spec, each, above.slice(0, at)) ?? [],
    );
    const schema = Object.hasOwn(spec.events, first) ? spec.events[first] : undefined;
    const isAnswer = /^(answer|error)$/.test((above[0] ?? row).on ?? "");
    this.values.expressions.declared = { event: isLine || isAnswer ? schema : OTHER_EVENT };
  }

  private conditions(row: Row, path: Path, { above, depth }: Nesting): Code[] {
    const { spec, types, imports } = this.context;
    const { expressions } = this.values;
    const event = depth > 0 ? undefined : eventOf(spec, row, above);
    const isNewEvent =
      event !== undefined && !above.some((each, at) => eventOf(spec, each, above.slice(0, at)));
    const guarded = isNewEvent ? constantsOf(spec.events[event] ?? {}).map(([key]) => key) : [];
    if (isNewEvent) expressions.used.add("event");
    this.declareEvent(row, above);
    const tests = Object.entries(row.when ?? {}).flatMap(([key, expected]) => {
      if (guarded.includes(key)) return [];
      const field = expressions.path(
        depth > 0 ? "it" : "event",
        key.split("."),
        loopVariable(depth),
      );
      const options = [expected]
        .flat()
        .map((each): Printed =>
          isExpression(each)
            ? this.values.printed(each, { path: [...path, "when", key], depth })
            : { code: literal(each), kind: "unknown" },
        );
      const codes = options.map((option) => option.code);
      if (
        options.length > 2 &&
        ![expected].flat().some((each) => each === null || isExpression(each))
      )
        return code`[${codes}].includes(${expressions.loose(field)})`;
      const equals = options.map((option) =>
        option.code === "null"
          ? code`${expressions.loose(field)} == null`
          : expressions.equals(field, option),
      );
      return code`(${equals.join(" || ") as Code})`;
    });
    return [
      ...(isNewEvent ? [code`${imports.value(types.guard(event), "./events.js")}(event)`] : []),
      ...tests,
      ...(row.if === undefined
        ? []
        : [this.values.condition(row.if, { path: [...path, "if"], depth })]),
    ];
  }

  private verbs(row: Row, path: Path, nesting: Nesting): Code {
    // Said as one verb, a call that is reported only when it ends can be told from a late report.
    const { call, result } = row;
    const isOneReport =
      call &&
      result &&
      !row.output &&
      !row.approve &&
      !row.ask &&
      isDeepStrictEqual(call.id, result.id);
    const said = VERBS.filter(
      (verb) => row[verb] !== undefined && !(isOneReport && verb === "call"),
    );
    return lines(
      said.map((verb) => {
        if (verb !== "result" || !isOneReport)
          return this.verb(verb, row[verb], [...path, verb], nesting);
        const fields = (key: "call" | "result"): Record<string, Code> =>
          this.values.fields(row[key] ?? {}, { path: [...path, key], depth: nesting.depth });
        this.hasSay = true;
        return code`${nesting.say}.result(${object({ id: fields("call").id, name: literal("tool"), ...fields("call"), ...fields("result") })});`;
      }),
    );
  }

  private verb(verb: Verb, given: unknown, path: Path, { depth, say }: Nesting): Code {
    const at: Position = { path, depth, use: verb === "send" ? "message" : undefined };
    if (verb === "set" || verb === "keep") {
      const target = verb === "set" ? "vars" : "kept";
      this.values.expressions.used.add(target);
      const fields = Object.entries(this.values.fields(given as Dictionary, at));
      return lines(
        fields.map(([key, value]) => code`${access(name(target), key, false)} = ${value};`),
      );
    }
    this.hasSay = true;
    if (verb === "hook") {
      this.hasHook = true;
      const context = object({
        event: code`event`,
        it: depth > 0 ? loopVariable(depth) : undefined,
        say,
        scope: code`scope`,
      });
      return code`${say}.hook(${literal(given)}, () => ${this.context.imports.hook(given as string)}(${context}));`;
    }
    if (verb !== "approve" && verb !== "ask")
      return code`${say}.${name(verb)}(${this.values.value(given, at)});`;

    const { reply, ...rest } = given as Dictionary;
    const { used } = this.values.expressions;
    for (const answer of ANSWERS) used.delete(answer);
    const message = this.values.value(reply, { path: [...path, "reply"], depth, use: "message" });
    const answers = ANSWERS.filter((answer) => used.has(answer)).map(name);
    const params = answers.length > 0 ? code`{ ${answers} }` : code``;
    return code`${say}.${name(verb)}(${object({ ...this.values.fields(rest, at), reply: code`(${params}) => (${message})` })});`;
  }
}
