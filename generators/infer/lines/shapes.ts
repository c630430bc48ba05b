// Sorts an agent's lines by shape, and takes each apart into the objects that may mean something.
import { isRecord } from "../../../templates/runtime/values.js";
import type { Dictionary } from "../../../templates/runtime/values.js";
import { access } from "../../compile/code.js";
import type { Code } from "../../compile/code.js";
import { FAILURE, isWord, KEYS, looksLikeId, PENDING, plain, SUCCESS, wordsOf } from "./words.js";

export type When = Record<string, string | boolean>;

/** What tells one kind of line, or of list element, from the others. */
export interface Shape {
  key: string;
  when: When;
  /** For an agent with no type field: the paths that must be there. */
  has: string[][];
  /** The words of its types and of those paths, with spaces between. */
  meaning: string;
}

/** What followed one prompt. */
export interface Turn {
  /** Counted over all transcripts. */
  number: number;
  lines: Line[];
  stderr: string[];
  /** The client has interrupted it, so it shows neither how a turn ends nor how one fails. */
  isStopped?: boolean;
  /** The agent has left it with a failing exit code. */
  isFailed?: boolean;
}

export interface Line {
  value: Dictionary;
  shape: Shape;
  turn: Turn;
  nodes: Node[];
}

/** One object within a line. */
export interface Node {
  line: Line;
  value: Dictionary;
  /** From the line, or from the element if it is in a list. */
  path: string[];
  list?: { path: string[]; shape: Shape };
  /** The words of its path and of the type fields above it, with spaces between. */
  context: string;
  /** Equal for the nodes at the same place in lines of the same shape. */
  source: string;
}

const MAX_DEPTH = 5;
/** Lists that hold alternatives, of which only the first is used. */
const FIRST_ONLY = /^(choices|candidates)$/;

/** The arguments of a call hold whatever the model wrote, so no meaning is looked for in them. */
function isOpaque(key: string, parent: Dictionary): boolean {
  return KEYS.input.test(plain(key)) && !("method" in parent);
}

function children(value: Dictionary): [string[], Dictionary][] {
  return Object.entries(value).flatMap(([key, inner]): [string[], Dictionary][] => {
    if (FIRST_ONLY.test(key) && isRecord(inner?.[0])) return [[[key, "0"], inner[0]]];
    const isNamed = /^[^.[]+$/.test(key) && !looksLikeId(key);
    return isRecord(inner) && !isOpaque(key, value) && isNamed ? [[[key], inner]] : [];
  });
}

export class Shapes {
  private readonly known = new Map<string, Shape>();
  /** A top-level key that works as a type field, though its name does not say so. */
  private readonly ownTypeKey?: string;
  private readonly everywhere: Set<string>;

  constructor(sample: Dictionary[]) {
    const keys = Object.keys(sample[0] ?? {}).filter((key) => sample.every((line) => key in line));
    const isTypeLike = (key: string): boolean => {
      const values = new Set(sample.map((line) => line[key]));
      const isKind = (value: unknown): boolean => isWord(value) && !/\d{3}/.test(value);
      const isField = !key.includes(".") && !KEYS.id.test(plain(key));
      return values.size > 1 && values.size <= 60 && isField && [...values].every(isKind);
    };
    this.ownTypeKey = keys.some((key) => KEYS.type.test(plain(key)) && isTypeLike(key))
      ? undefined
      : keys.find(isTypeLike);
    this.everywhere = new Set(keys);
  }

  of(value: Dictionary, isElement = false): Shape {
    const when: When = {};
    this.collect(value, [], when, isElement ? 1 : 3);
    const isTyped = Object.keys(when).some((path) => !path.includes("."));
    const has = isTyped ? [] : this.telling(value, isElement);
    const key = JSON.stringify([Object.entries(when).sort(), has]);
    const words = Object.entries(when).map(([path, type]) =>
      type === true || /finish/.test(path) ? `${path} ${type}` : type,
    );
    const meaning = (): string => [...words, ...has.flat()].map(String).flatMap(wordsOf).join(" ");
    const shape = this.known.get(key) ?? { key, when, has, meaning: meaning() };
    this.known.set(key, shape);
    return shape;
  }

  private collect(value: Dictionary, path: string[], when: When, levels: number): void {
    for (const [key, field] of Object.entries(value)) {
      if (key.includes(".") || key === "__proto__") continue;
      const [word, dotted] = [plain(key), [...path, key].join(".")];
      if (field === true && KEYS.isLast.test(word) && levels > 1) when[dotted] = true;
      if (!isWord(field)) continue;
      // How something ended is not part of its shape: an ending never seen must match too.
      const isOutcome =
        (Object.keys(when).length > 0 || "type" in value) &&
        dotted !== "type" &&
        (/error|(result|output|meta\w*)\./i.test(dotted) ||
          (word === "subtype" && (SUCCESS.test(field) || FAILURE.test(field))));
      const isType =
        (path.length === 0 && key === this.ownTypeKey) ||
        (KEYS.type.test(word) && !(/^(.|source|from)$/.test(word) && path.length > 0));
      const isOther = /^(mime|media)_type$/.test(word) || (word === "role" && path.length > 1);
      const isStage =
        KEYS.stage.test(word) &&
        ((word === "finish_reason" && path.length > 1) ||
          (word !== "stop_reason" && PENDING.test(field)));
      if ((isType && !isOutcome && !isOther) || isStage) when[dotted] = field;
    }
    if (levels === 1) return;
    for (const [keys, inner] of children(value))
      this.collect(inner, [...path, ...keys], when, levels - 1);
  }

  /** The keys that not every line has; and within a lone wrapper, its first key too. */
  private telling(value: Dictionary, isElement: boolean): string[][] {
    const isTelling = (key: string): boolean =>
      value[key] !== null &&
      !KEYS.id.test(plain(key)) &&
      !looksLikeId(key) &&
      (isElement || !this.everywhere.has(key));
    const keys = Object.keys(value)
      .filter(isTelling)
      .slice(0, isElement ? 1 : 3);
    const [only = ""] = keys;
    const inner =
      keys.length === 1 && /^(result|params|data|payload)$/.test(only) && isRecord(value[only])
        ? Object.keys(value[only]).filter(isWord).slice(0, 1)
        : [];
    return keys.map((key) => [key, ...inner]);
  }
}

export function nodesOf(line: Line, shapes: Shapes): Node[] {
  const nodes: Node[] = [];
  const visit = (value: Dictionary, path: string[], above: string[], list?: Node["list"]): void => {
    const { when } = list?.shape ?? line.shape;
    const isOwn = (key: string): boolean =>
      key !== "object" && Object.hasOwn(when, [...path, key].join("."));
    const types = Object.keys(value)
      .filter(isOwn)
      .flatMap((key) => wordsOf(value[key] === true ? key : value[key]));
    const words = [...above, ...types];
    const source = JSON.stringify([line.shape.key, list?.path, list?.shape.key, path]);
    nodes.push({ line, value, path, list, context: words.join(" "), source });
    if (path.length >= MAX_DEPTH) return;
    for (const [keys, inner] of children(value))
      visit(inner, [...path, ...keys], [...words, ...wordsOf(keys[0] ?? "")], list);
    if (list) return;
    for (const [key, elements] of Object.entries(value)) {
      if (!Array.isArray(elements) || FIRST_ONLY.test(key) || isOpaque(key, value)) continue;
      for (const element of elements.slice(0, 50).filter(isRecord)) {
        visit(element, [], [...words, ...wordsOf(key)], {
          path: [...path, key],
          shape: shapes.of(element, true),
        });
      }
    }
  };
  visit(line.value, [], []);
  return nodes;
}

export function accessOf(root: string, path: string[]): string {
  return path.reduce<Code>((target, key) => access(target, key, false), root as Code);
}

/** The expression for a field of a node. */
export function fieldOf(node: Node, ...keys: string[]): string {
  return `=${accessOf(node.list ? "it" : "event", [...node.path, ...keys])}`;
}

/** The first key that has this meaning and whose value passes `test`. */
export function keyOf(
  value: Dictionary,
  meaning: RegExp,
  test: (field: unknown) => boolean = () => true,
): string | undefined {
  return Object.keys(value).find((key) => meaning.test(plain(key)) && test(value[key]));
}

export type Group<T> = [T, ...T[]];

export function groupBy<T>(items: Iterable<T>, keyFor: (item: T) => unknown): Group<T>[] {
  const groups = new Map<unknown, Group<T>>();
  for (const item of items) {
    const group = groups.get(keyFor(item));
    if (group) group.push(item);
    else groups.set(keyFor(item), [item]);
  }
  return [...groups.values()];
}

/** The biggest group first. */
export const commonest = <T>(items: T[], keyFor: (item: T) => unknown): Group<T>[] =>
  groupBy(items, keyFor).sort((left, right) => right.length - left.length);

/** Those that pass, or all if none does. */
export const preferring = <T>(items: T[], test: (item: T) => unknown): T[] =>
  items.some(test) ? items.filter(test) : items;

export const rootOf = (line: Line): Node => line.nodes[0] as Node;

/** The nodes that a row can read without a loop. */
export const outside = (lines: Line[]): Node[] =>
  lines.flatMap((line) => line.nodes).filter((node) => !node.list);

export const isText = (value: unknown): value is string => typeof value === "string";
