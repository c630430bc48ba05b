import { Composer, CST, isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, Parser } from "yaml";
import type { Document, Node, Pair, Scalar, YAMLError } from "yaml";
import { LIMITS } from "../limits.js";
import { InputError } from "../problem.js";
import type { Finding, Path, Problem } from "../problem.js";
import { findTrap } from "./traps.js";

interface Entry {
  key?: Node;
  value?: Node;
}

/** A YAML file as plain data, and the way back from a path in that data to a line and column. */
export class YamlSource {
  readonly file: string;
  readonly text: string;
  readonly data: unknown;
  /** What is wrong with the YAML though it parses. */
  readonly problems: Problem[] = [];
  private readonly lines = new LineCounter();
  private readonly entries = new WeakMap<object, Map<string | number, Entry>>();
  private readonly anchors = new Map<string, Node>();
  private values = 0;

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
    const [document, second] = this.parse().filter(
      (each) => each.errors.length > 0 || !isEmpty(each),
    );
    if (second)
      throw new InputError([
        this.problemAt(second.range?.[0] ?? 0, "A spec is one YAML document."),
      ]);
    this.data = this.toData(document?.contents, 0);
    if (!document?.errors.length) return;
    const explained = new Set(this.problems.map(({ line }) => line));
    // One slip makes the parser stumble on every line after it; the first is the one to show.
    const [first] = document.errors.map((error) => this.syntaxProblem(error));
    if (first && !explained.has(first.line) && !explained.has((first.line ?? 0) - 1))
      this.problems.push(first);
    throw new InputError(this.problems.sort((left, right) => (left.line ?? 0) - (right.line ?? 0)));
  }

  /** The node at `path`, or the nearest one above it. */
  entryAt(path: Path): Entry & { isExact: boolean } {
    let found: Entry = {};
    let value = this.data;
    for (const key of path) {
      const entry =
        typeof value === "object" && value ? this.entries.get(value)?.get(key) : undefined;
      if (!entry) return { ...found, isExact: false };
      found = entry;
      value = (value as Record<string | number, unknown>)[key];
    }
    return { ...found, isExact: true };
  }

  /** A scalar as it was typed, which for `1.10` is not what it parses to. */
  writtenAt(path: Path): string | undefined {
    const { value, isExact } = this.entryAt(path);
    return isExact && isScalar(value) ? value.source : undefined;
  }

  locate({ path, message, hint, onKey, offset, isWarning }: Finding): Problem {
    const { key, value, isExact } = this.entryAt(path);
    const node = onKey || !isExact || !isScalar(value) ? (key ?? value) : value;
    let at = node?.range?.[0] ?? 0;
    if (
      offset !== undefined &&
      node === value &&
      isScalar(value) &&
      !value.type?.startsWith("BLOCK")
    ) {
      at += offset + (value.type === "PLAIN" ? 0 : 1);
    }
    return { ...this.problemAt(at, message, hint), severity: isWarning ? "warning" : "error" };
  }

  private problemAt(offset: number, message: string, hint?: string): Problem {
    const { line, col } = this.lines.linePos(offset);
    const { lineStarts } = this.lines;
    const source = this.text.slice(lineStarts[line - 1], lineStarts[line]).replace(/\n$/, "");
    return { severity: "error", message, hint, file: this.file, line, column: col, source };
  }

  private refuse(offset: number, message: string): never {
    throw new InputError([this.problemAt(offset, message)]);
  }

  private parse(): Document[] {
    const parser = new Parser(this.lines.addNewLine);
    const tokens: CST.Token[] = [];
    this.lines.addNewLine(0);
    let values = 0;
    for (const lexeme of new Lexer().lex(this.text)) {
      // Counted here too, as the rest of a file that is far too long takes seconds to parse.
      if (STARTS_A_VALUE.has(lexeme.charAt(0)) && ++values > LIMITS.values)
        this.refuse(parser.offset, tooMany);
      tokens.push(...parser.next(lexeme));
      if (parser.stack.length > LIMITS.nesting + 2) this.refuse(parser.offset, tooDeep);
    }
    tokens.push(...parser.end());
    // The library's own check for repeated keys takes quadratic time.
    return [...new Composer({ uniqueKeys: false }).compose(tokens, true, this.text.length)];
  }

  private syntaxProblem(error: YAMLError): Problem {
    const problem = this.problemAt(error.pos[0], `This is not valid YAML: ${error.message}.`);
    if (/^\s*\t/.test(problem.source ?? "")) problem.hint = "Indent with spaces, not tabs.";
    if (/^\s*\u00a0/.test(problem.source ?? ""))
      problem.hint = "Replace the no-break spaces with plain ones.";
    return problem;
  }

  private toData(node: unknown, depth: number, isAliased = false): unknown {
    if (!isAlias(node) && !isScalar(node) && !isSeq(node) && !isMap(node)) return null;
    const at = node.range?.[0] ?? 0;
    if (depth > LIMITS.nesting) this.refuse(at, tooDeep);
    if (++this.values > LIMITS.values) this.refuse(at, tooMany);
    if (isAlias(node)) {
      const target =
        this.anchors.get(node.source) ??
        this.refuse(at, `No anchor &${node.source} comes before this alias.`);
      return this.toData(target, depth + 1, true);
    }
    if (node.anchor && !isAliased) this.anchors.set(node.anchor, node);
    if (isScalar(node)) return this.toScalar(node, isAliased);
    const entries = new Map<string | number, Entry>();
    const data = isSeq(node)
      ? node.items.map((item, index) => {
          entries.set(index, { value: item as Node });
          return this.toData(item, depth + 1, isAliased);
        })
      : this.toRecord(node.items, entries, depth, isAliased);
    this.entries.set(data, entries);
    return data;
  }

  private toScalar(node: Scalar, isAliased: boolean): unknown {
    // A long text repeated by aliases costs as much as many values.
    if (isAliased) this.values += (node.source?.length ?? 0) >> 4;
    const trap = isAliased ? undefined : findTrap(node, this.text);
    if (trap) this.problems.push(this.problemAt(node.range?.[0] ?? 0, trap.message, trap.hint));
    return typeof node.value === "object" && node.value !== null ? node.source : node.value;
  }

  private toRecord(
    pairs: Pair[],
    entries: Map<string | number, Entry>,
    depth: number,
    isAliased: boolean,
  ): object {
    const record: Record<string, unknown> = {};
    const own = new Set<string>();
    for (const pair of pairs) {
      const key = pair.key as Node;
      const name = isScalar(key) ? String(key.source ?? key.value) : undefined;
      const complain = (message: string): void =>
        void this.problems.push(this.problemAt(key?.range?.[0] ?? 0, message));
      // An expression that holds ": " is read as a key, and is explained there.
      this.toData(key, depth + 1, isAliased);
      const value = this.toData(pair.value, depth + 1, isAliased);
      if (name === undefined) {
        complain(
          "A key must be plain text. Put quotes around text that starts with a brace or bracket.",
        );
      } else if (name === "__proto__") {
        complain('"__proto__" cannot be a key.');
      } else if (name === "<<") {
        for (const merged of [value].flat()) {
          for (const [inner, entry] of this.entries.get(merged as object) ?? []) {
            if (entries.has(inner)) continue;
            entries.set(inner, entry);
            record[inner] = (merged as Record<string, unknown>)[inner];
          }
        }
      } else {
        if (own.has(name) && !isAliased) complain(`"${name}" is given twice here.`);
        own.add(name);
        entries.set(name, { key, value: pair.value as Node });
        record[name] = value;
      }
    }
    return record;
  }
}

const tooDeep = `The spec is nested more than ${LIMITS.nesting} levels deep.`;
const tooMany = `The spec holds more than ${LIMITS.values} keys and values once its aliases are expanded.`;
const STARTS_A_VALUE = new Set([CST.SCALAR, '"', "'", "[", "{", "*"]);

function isEmpty({ contents }: Document): boolean {
  return contents === null || (isScalar(contents) && contents.value === null);
}
