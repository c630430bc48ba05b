// What a published JSON Schema says may stand at some place, however it nests its alternatives.
import { isRecord } from "../../templates/runtime/values.js";
import type { Dictionary, Loose } from "../../templates/runtime/values.js";

/** More than this is taken to allow anything. */
const MAX_SHAPES = 2000;

/** A schema, with the file in which its references are looked up. */
export interface Node {
  schema: Loose;
  root: Dictionary;
}

/** One alternative: schemas that all hold, with no reference or choice left at their top. */
export type Shape = Node[];

export function pointed(root: Dictionary, pointer: string): Loose {
  const keys = decodeURIComponent(pointer)
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys.reduce(
    (at, key) => (typeof at === "object" && at && Object.hasOwn(at, key) ? at[key] : undefined),
    root,
  );
}

export function shapesOf({ schema, root }: Node, trail: unknown[] = []): Shape[] {
  if (schema === false || trail.includes(schema)) return [];
  if (!isRecord(schema) || trail.length > 64) return [[]];
  const inner = (each: unknown): Shape[] => shapesOf({ schema: each, root }, [...trail, schema]);
  const lists = (key: string): unknown[][] => (Array.isArray(schema[key]) ? [schema[key]] : []);
  return together([
    [[{ schema, root }]],
    ...(typeof schema.$ref === "string" ? [inner(pointed(root, schema.$ref))] : []),
    ...lists("allOf").flat().map(inner),
    ...[...lists("oneOf"), ...lists("anyOf")].map((choices) => choices.flatMap(inner)),
  ]);
}

/** Each way to take one shape from every list. */
function together(lists: Shape[][]): Shape[] {
  if (lists.reduce((count, { length }) => count * length, 1) > MAX_SHAPES) return [[]];
  return lists.reduce(
    (all, list) => all.flatMap((shape) => list.map((other) => [...shape, ...other])),
    [[]],
  );
}

/** Undefined if it may be any. */
export function typesOf(shape: Shape): string[] | undefined {
  const lists = shape.flatMap(({ schema }) =>
    schema.type ? [[schema.type].flat().map(String)] : [],
  );
  return lists[0]?.filter((type) => lists.every((list) => list.includes(type)));
}

/** Undefined if it may be any. */
export function valuesOf(shape: Shape): unknown[] | undefined {
  if (String(typesOf(shape)) === "null") return [];
  const lists = shape.flatMap(({ schema }): unknown[][] =>
    "const" in schema ? [[schema.const]] : Array.isArray(schema.enum) ? [schema.enum] : [],
  );
  const isCompound = typesOf(shape)?.every((type) => /^(object|array|null)$/.test(type));
  return (
    lists[0]?.filter((value) => lists.every((list) => list.includes(value))) ??
    (isCompound ? [] : undefined)
  );
}

export function namesOf(shape: Shape): string[] {
  return shape.flatMap(({ schema }) => Object.keys(schema.properties ?? {}));
}

/** It may have fields that its schema does not list. */
export function isOpen(shape: Shape): boolean {
  if (valuesOf(shape)?.length || !(typesOf(shape)?.includes("object") ?? true)) return false;
  return namesOf(shape).length === 0 || shape.some(({ schema }) => schema.additionalProperties);
}

/** What may stand under `key`, which for a list is a number or "length". */
export function fieldOf(shape: Shape, key: string): Shape[] {
  const under = (pick: (schema: Dictionary) => unknown): Shape[][] =>
    shape.flatMap(({ schema, root }) =>
      pick(schema) === undefined ? [] : [shapesOf({ schema: pick(schema), root })],
    );
  const listed = under(({ properties = {} }) =>
    Object.hasOwn(properties, key) ? properties[key] : undefined,
  );
  if (listed.length > 0) return together(listed);
  const types = typesOf(shape) ?? [];
  if (/^\d+$/.test(key) && types.includes("array")) return together(under(({ items }) => items));
  if (key === "length" && (types.includes("array") || types.includes("string"))) return [[]];
  return isOpen(shape) ? together(under(({ additionalProperties }) => additionalProperties)) : [];
}
