// Drafts a JSON Schema for each kind of line that the dialect reads.
import { isRecord } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { groupBy } from "./lines/shapes.js";
import type { Line } from "./lines/shapes.js";
import { looksLikeId } from "./lines/words.js";

/** Deeper objects, and those with more keys, are left open. */
const MAX_DEPTH = 2;
const MAX_KEYS = 24;

function schemaOf(values: unknown[], depth: number): Dictionary {
  const types = new Set(
    values
      .filter((value) => value !== null)
      .map((value) => (Array.isArray(value) ? "array" : typeof value)),
  );
  const [type] = types;
  if (types.size !== 1) return {};
  const records = values.filter(isRecord);
  const keys = [...new Set(records.flatMap(Object.keys))];
  const isListed =
    keys.length > 0 && keys.length <= MAX_KEYS && depth < MAX_DEPTH && !keys.some(looksLikeId);
  const fields = (): Dictionary =>
    Object.fromEntries(
      keys.map((key) => [
        key,
        schemaOf(
          records.filter((record) => Object.hasOwn(record, key)).map((record) => record[key]),
          depth + 1,
        ),
      ]),
    );
  return {
    type: values.includes(null) ? [type, "null"] : type,
    properties: isListed ? fields() : undefined,
  };
}

export function draftEvents(lines: Line[], read: Set<string>): Dictionary {
  const typeOf = ({ shape }: Line): [string, unknown] | undefined =>
    Object.entries(shape.when).find(([path, value]) => !path.includes(".") && value !== true);
  const groups = groupBy(lines.filter(typeOf), (line) => JSON.stringify(typeOf(line)));
  const entries = groups.flatMap((group) => {
    const [key, value] = typeOf(group[0]) ?? [""];
    const schema = schemaOf(
      group.map((line) => line.value),
      0,
    );
    if (!schema.properties || !group.some(({ shape }) => read.has(shape.key))) return [];
    // A few transcripts do not show every field, so others stay allowed.
    const properties = { ...schema.properties, [key]: { const: value } };
    return [
      [
        String(value).replace(/[^\w-]+/g, "_"),
        { ...schema, properties, additionalProperties: true },
      ],
    ];
  });
  return Object.fromEntries(entries);
}
