// Holds a dialect to the events of a published schema, and makes types of the parts that it reads.
import type { Findings } from "../checks/findings.js";
import { isExpression } from "../expressions/parse.js";
import { lineConditions } from "../rows.js";
import type { RowAt } from "../rows.js";
import type { JsonSchema, Row, Value } from "../spec/index.js";
import { closest, suggest } from "../suggest.js";
import { fieldOf, isOpen, namesOf, typesOf, valuesOf } from "./shapes.js";
import type { Shape } from "./shapes.js";

type When = NonNullable<Row["when"]>;

/** The fields that are read, and those under each. */
type Used = Map<string, Used>;

/** What may stand at a place, given the conditions that hold below it. */
class Place {
  readonly shapes: Shape[];
  private readonly conditions: [string[], unknown[]][];

  constructor(shapes: Shape[], conditions: Place["conditions"] = []) {
    this.conditions = conditions;
    this.shapes = shapes.filter((shape) =>
      conditions.every(([keys, values]) => admits(shape, keys, values)),
    );
  }

  get names(): string[] {
    return [...new Set(this.shapes.flatMap(namesOf))];
  }

  /** The words that are known for it. */
  get words(): string[] {
    return [...new Set(this.shapes.flatMap((shape) => valuesOf(shape) ?? []))].filter(
      (value) => typeof value === "string",
    );
  }

  at(key: string): Place {
    const below = this.conditions.filter(([keys]) => keys[0] === key);
    return new Place(
      this.shapes.flatMap((shape) => fieldOf(shape, key)),
      below.map(([keys, values]) => [keys.slice(1), values]),
    );
  }
}

function admits(shape: Shape, [key, ...rest]: string[], values: unknown[]): boolean {
  if (key !== undefined) return fieldOf(shape, key).some((field) => admits(field, rest, values));
  return valuesOf(shape)?.some((value) => values.includes(value)) ?? true;
}

function conditionsOf(when: When): [string[], unknown[]][] {
  return Object.entries(when)
    .map(([key, value]): [string[], unknown[]] => [key.split("."), [value].flat()])
    .filter(([, values]) => !values.some((value) => value === null || isExpression(value)));
}

export class Catalog {
  private readonly events: Shape[];
  /** The field whose value tells the events apart. */
  private readonly tag?: string;
  /** By the value of that field. */
  private readonly used = new Map<unknown, Used>();

  constructor(events: Shape[]) {
    const all = new Place(events);
    this.events = events;
    this.tag = all.names.toSorted(
      (left, right) => all.at(right).words.length - all.at(left).words.length,
    )[0];
  }

  /** Each of a row's `when` entries must name a field, and a value that it can have. */
  check({ row, above, path }: RowAt, found: Findings): void {
    if (above.some(({ each }) => each)) return;
    const holding = { ...lineConditions({ row: {}, above }) };
    // What is wrong above has been said there.
    if (new Place(this.events, conditionsOf(holding)).shapes.length === 0) return;
    const first = ([key]: [string, unknown]): number =>
      key === this.tag ? 0 : /(type|kind|update)$/i.test(key) ? 1 : 2;
    for (const [key, value] of Object.entries(row.when ?? {}).sort(
      (left, right) => first(left) - first(right),
    )) {
      const problem = problemWith(this.view({ ...holding }, row.when), key, [value].flat());
      if (problem) return found.error([...path, "when", key], ...problem);
      holding[key] = value;
    }
  }

  /** What `event` may be in a row, as a schema that is worked out as far as it is read. */
  shapeIn(at: Pick<RowAt, "row" | "above">): JsonSchema {
    const when = lineConditions(at);
    return this.view(when, when);
  }

  /** For each event that a row picks out: the fields that are read, as an ordinary schema. */
  get types(): Record<string, JsonSchema> {
    const { tag = "" } = this;
    const entries = [...this.used].flatMap(([value, used]) => {
      const place = new Place(this.events, [[[tag], [value]]]);
      if (typeof value !== "string" || place.shapes.length === 0) return [];
      const { properties } = pruned(place, used);
      return [
        [
          value,
          {
            type: "object",
            properties: { ...properties, [tag]: { const: value } },
            required: [tag],
          },
        ],
      ];
    });
    return Object.fromEntries(entries);
  }

  private view(holding: When, all: When = {}): JsonSchema {
    const value = holding[this.tag ?? ""] ?? all[this.tag ?? ""];
    const used = this.used.get(value) ?? new Map();
    this.used.set(value, used);
    return viewOf(new Place(this.events, conditionsOf(holding)), used);
  }
}

function viewOf(place: Place, used: Used): JsonSchema {
  const { shapes, names, words } = place;
  const field = (name: string): PropertyDescriptor => ({
    enumerable: true,
    get: () =>
      viewOf(place.at(name), used.get(name) ?? used.set(name, new Map()).get(name) ?? used),
  });
  const isObject =
    names.length > 0 && !shapes.some((shape) => isOpen(shape) || typesOf(shape)?.includes("array"));
  return {
    properties: Object.defineProperties(
      {},
      Object.fromEntries(names.map((name) => [name, field(name)])),
    ),
    additionalProperties: !isObject,
    get items() {
      return viewOf(place.at("0"), new Map());
    },
    ...(words.length > 0 && { words, isClosed: shapes.every((shape) => valuesOf(shape)) }),
  };
}

/** Where any word is allowed, only one that is nearly a known one is taken for a slip. */
export function wrongWord({ words, isClosed }: JsonSchema, word: unknown): string | undefined {
  if (!words || typeof word !== "string" || isExpression(word) || words.includes(word))
    return undefined;
  return isClosed || closest(word, words) ? suggest(word, words) : undefined;
}

function problemWith(
  event: JsonSchema,
  key: string,
  values: unknown[],
): [string, string?] | undefined {
  let [shape, trail] = [event, "event"];
  for (const name of key.split(".")) {
    const { properties = {}, additionalProperties } = shape;
    if (!Object.hasOwn(properties, name) && !additionalProperties)
      return [`${trail} has no field "${name}".`, suggest(name, Object.keys(properties))];
    shape = (Object.hasOwn(properties, name)
      ? properties[name]
      : /^\d+$/.test(name) && shape.items) || { additionalProperties: true };
    trail += `.${name}`;
  }
  const wrong = values.find((value) => wrongWord(shape, value));
  return wrong === undefined
    ? undefined
    : [`${trail} is never "${wrong}".`, wrongWord(shape, wrong)];
}

function pruned(place: Place, used: Used): JsonSchema {
  const { shapes, words } = place;
  if (used.size > 0) {
    const fields = [...used].map(([name, inner]) => [name, pruned(place.at(name), inner)]);
    return { type: "object", properties: Object.fromEntries(fields) };
  }
  const types = [...new Set(shapes.flatMap((shape) => typesOf(shape) ?? "any"))];
  const values = shapes.map(valuesOf);
  const isPlain = (type: string): boolean => /^(string|number|integer|boolean|null)$/.test(type);
  if (
    words.length > 0 &&
    values.every(Boolean) &&
    types.every((type) => isPlain(type) || type === "any")
  )
    return {
      enum: [...new Set([...values.flat(), ...(types.includes("null") ? [null] : [])])] as Value[],
    };
  return types.length > 0 && types.every(isPlain)
    ? { type: types.length > 1 ? types : types[0] }
    : {};
}
