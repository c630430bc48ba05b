// Extensions, renderers, bb tools, hooks and the JSON Schemas among them.
import { parses } from "../expressions/parse.js";
import type { Facts } from "../facts.js";
import type { Path } from "../problem.js";
import type { JsonSchema, Spec } from "../spec/index.js";
import { suggest } from "../suggest.js";
import type { Findings } from "./findings.js";

export function checkExtras(facts: Facts, found: Findings): void {
  const { extensions, renderers, bbTools } = facts.spec;
  if (Object.keys(extensions).length > 32)
    found.error(["extensions"], "A provider can declare at most 32 extension kinds.");
  for (const [name, { item, state }] of Object.entries(extensions)) {
    if (!item && !state)
      found.error(["extensions", name], "Give an item schema, a state schema or both.");
    if (name === "tool" || name === "command")
      found.error(["extensions", name], `"${name}" is one of bb's own kinds of row.`);
  }
  const renderable = [
    "tool",
    "command",
    ...Object.keys(extensions).filter((name) => extensions[name]?.item),
  ];
  found.unique(["renderers"], renderers);
  renderers.forEach((name, index) => {
    if (!renderable.includes(name))
      found.error(
        ["renderers", index],
        `No kind of row is called "${name}".`,
        suggest(name, renderable),
      );
  });
  for (const [name, tool] of Object.entries(bbTools)) {
    if ((tool.result === undefined) === (tool.hook === undefined))
      found.error(["bbTools", name], "Give either result or hook.");
    if (tool.parameters.type !== "object")
      found.error(["bbTools", name, "parameters"], "A tool's parameters must have type: object.");
    for (const [key, label] of Object.entries(tool.presentation?.label ?? {})) {
      if (typeof label !== "string" || !label.trim() || label.length > 80) {
        found.error(
          ["bbTools", name, "presentation", "label", key],
          "A label is text of 1 to 80 characters.",
        );
      }
    }
  }
  checkHooks(facts, found);
  for (const { path, schema } of schemasOf(facts.spec)) checkSchema(schema, schema, path, found);
}

function checkHooks(facts: Facts, found: Findings): void {
  const roles = new Map<string, string>();
  for (const { name, role, path } of facts.hooks) {
    const other = roles.get(name) ?? role;
    if (other !== role)
      found.error(path, `The hook "${name}" already serves ${other}, which has another type.`);
    if (!parses(`=(${name}) => 0`))
      found.error(path, `"${name}" is a JavaScript keyword, so no function can have that name.`);
    roles.set(name, other);
  }
}

export interface SchemaAt {
  path: Path;
  schema: JsonSchema;
}

export function schemasOf(spec: Spec): SchemaAt[] {
  const under = (
    section: "settings" | "extensions" | "bbTools" | "hostRpc",
    ...keys: string[]
  ): SchemaAt[] =>
    Object.entries(spec[section]).flatMap(([name, entry]) =>
      keys
        .filter((key) => entry[key])
        .map((key) => ({ path: [section, name, key], schema: entry[key] })),
    );
  return [
    ...Object.entries(spec.events).map(([name, schema]) => ({ path: ["events", name], schema })),
    ...under("settings", "schema"),
    ...under("extensions", "item", "state"),
    ...under("bbTools", "parameters"),
    ...under("hostRpc", "input", "output"),
  ];
}

function target(root: JsonSchema, reference: string): JsonSchema | undefined {
  const [, group, name = ""] = reference.split("/");
  const named = (group === "$defs" ? root.$defs : root.definitions) ?? {};
  return Object.hasOwn(named, name) ? named[name] : undefined;
}

/** Whether following references comes back round without ever stepping into the value. */
function loops(
  schema: JsonSchema | undefined,
  root: JsonSchema,
  trail: JsonSchema[],
  cleared: Set<JsonSchema>,
): boolean {
  if (!schema || cleared.has(schema)) return false;
  if (trail.includes(schema)) return true;
  const next = [
    schema.$ref ? target(root, schema.$ref) : undefined,
    schema.anyOf,
    schema.oneOf,
    schema.allOf,
  ].flat();
  if (next.some((inner) => loops(inner, root, [...trail, schema], cleared))) return true;
  cleared.add(schema);
  return false;
}

function checkSchema(schema: JsonSchema, root: JsonSchema, path: Path, found: Findings): void {
  if (schema.$ref && !target(root, schema.$ref))
    found.error([...path, "$ref"], `${schema.$ref} is not defined at the top of this schema.`);
  if (schema.$ref && loops(schema, root, [], new Set()))
    found.error([...path, "$ref"], "This reference leads back to itself.");
  try {
    RegExp(schema.pattern ?? "", "u");
  } catch (error) {
    found.error([...path, "pattern"], `${(error as Error).message}.`);
  }
  for (const key of ["items", "additionalProperties"] as const) {
    const inner = schema[key];
    if (typeof inner === "object") checkSchema(inner, root, [...path, key], found);
  }
  for (const key of ["properties", "definitions", "$defs", "anyOf", "oneOf", "allOf"] as const) {
    for (const [name, inner] of Object.entries(schema[key] ?? {})) {
      checkSchema(
        inner,
        root,
        [...path, key, Array.isArray(schema[key]) ? Number(name) : name],
        found,
      );
    }
  }
}
