// Sorts an agent's lines by shape, and takes each apart into the objects that may mean something.
import { isRecord } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { access, name } from "../compile/code.js";
import type { Code } from "../compile/code.js";
import { FAILURE, KEYS, PENDING, plain, SUCCESS, wordsOf } from "./words.js";

export type When = Record<string, string | boolean>;

/** What tells one kind of line, or of list element, from the others. */
export interface Shape {
  key: string;
  when: When;
  /** For an agent with no type field: the paths that must be there. */
  has: string[][];
}

export interface Line {
  value: Dictionary;
  shape: Shape;
  /** Which prompt it followed, counted over all transcripts. */
  turn: number;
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
const TOKEN = /^[A-Za-z][\w.:/-]{0,59}$/;
/** Lists that hold alternatives, of which only the first is used. */
const FIRST_ONLY = /^(choices|candidates)$/;

/** The arguments of a call hold whatever the model wrote, so no meaning is looked for in them. */
function isOpaque(key: string, parent: Dictionary): boolean {
  return KEYS.input.test(plain(key)) && !("method" in parent);
}

function children(value: Dictionary): [string[], Dictionary][] {
  return Object.entries(value).flatMap(([key, inner]): [string[], Dictionary][] => {
    if (FIRST_ONLY.test(key) && isRecord(inner?.[0])) return [[[key, "0"], inner[0]]];
    return isRecord(inner) && !isOpaque(key, value) && /^[^.[]+$/.test(key) ? [[[key], inner]] : [];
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
      const isWord = (value: unknown): boolean =>
        typeof value === "string" && TOKEN.test(value) && !/\d{3}/.test(value);
      return (
        values.size > 1 && values.size <= 60 && !key.includes(".") && [...values].every(isWord)
      );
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
    const key = JSON.stringify([when, has]);
    const shape = this.known.get(key) ?? { key, when, has };
    this.known.set(key, shape);
    return shape;
  }

  private collect(value: Dictionary, path: string[], when: When, levels: number): void {
    for (const [key, field] of Object.entries(value)) {
      if (key.includes(".") || key === "__proto__") continue;
      const [word, dotted] = [plain(key), [...path, key].join(".")];
      if (field === true && KEYS.isLast.test(word) && levels > 1) when[dotted] = true;
      if (typeof field !== "string" || !TOKEN.test(field)) continue;
      const isFirst = Object.keys(when).length === 0;
      // How something ended is not part of its shape: an ending never seen must match too.
      const isOutcome =
        !isFirst &&
        (path.at(-1) === "error" ||
          (word === "subtype" && (SUCCESS.test(field) || FAILURE.test(field))));
      const isType =
        (path.length === 0 && key === this.ownTypeKey) ||
        (KEYS.type.test(word) && !(word.length === 1 && path.length > 0));
      const isStage =
        KEYS.stage.test(word) &&
        (word === "finish_reason" || (word !== "stop_reason" && PENDING.test(field)));
      if (
        (isType &&
          !isOutcome &&
          !/^(mime|media|content)_type$/.test(word) &&
          !(word === "role" && path.length > 1)) ||
        isStage
      )
        when[dotted] = field;
    }
    if (levels === 1) return;
    for (const [keys, inner] of children(value))
      this.collect(inner, [...path, ...keys], when, levels - 1);
  }

  /** The keys that not every line has; and within a lone wrapper, its first key too. */
  private telling(value: Dictionary, isElement: boolean): string[][] {
    const isTelling = (key: string): boolean =>
      value[key] !== null && !KEYS.id.test(plain(key)) && (isElement || !this.everywhere.has(key));
    const keys = Object.keys(value)
      .filter(isTelling)
      .slice(0, isElement ? 1 : 3);
    const [only = ""] = keys;
    const inner =
      keys.length === 1 && /^(result|params|data|payload)$/.test(only) && isRecord(value[only])
        ? Object.keys(value[only]).slice(0, 1)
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
  return path.reduce<Code>((target, key) => access(target, key, false), name(root));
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

export function groupBy<T>(items: Iterable<T>, keyFor: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyFor(item));
    if (group) group.push(item);
    else groups.set(keyFor(item), [item]);
  }
  return [...groups.values()];
}

export const isText = (value: unknown): value is string => typeof value === "string";
