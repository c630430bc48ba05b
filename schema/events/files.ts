// Reads the JSON Schema files that `events` names. Nothing is fetched.
import { dirname, isAbsolute, join } from "node:path";
import { isRecord, messageOf } from "../../templates/runtime/values.js";
import type { Dictionary, Loose } from "../../templates/runtime/values.js";
import { LIMITS } from "../limits.js";
import { InputError } from "../problem.js";
import { readText } from "../read-text.js";
import type { Layers } from "../yaml/layers.js";
import { pointed, shapesOf } from "./shapes.js";
import type { Shape } from "./shapes.js";

export interface EventFiles {
  files: { file: string; text: string }[];
  /** Each kind of event that they describe. */
  events: Shape[];
}

export function readEventFiles(source: Layers): EventFiles | undefined {
  const given = (source.data as Loose)?.events;
  if (typeof given !== "string" && !Array.isArray(given)) return undefined;
  const all = [given].flat().map((name: unknown, at) => {
    const path = ["events", ...(Array.isArray(given) ? [at] : [])];
    const refuse = (message: string): never => {
      throw new InputError([source.locate({ path, message })]);
    };
    const [, relative = "", pointer = ""] = /^([^#]+\.json)(#.*)?$/.exec(String(name)) ?? [];
    if (!relative || isAbsolute(relative) || relative.includes("://"))
      refuse("Give the relative path of a .json file, such as ./schema.json. Nothing is fetched.");
    const file = join(dirname(source.originOf(path).source.file), relative);
    try {
      const text = readText(file, LIMITS.schemaBytes);
      return { file, text, events: eventsOf(text, pointer) };
    } catch (error) {
      return refuse(
        `${file}: ${error instanceof InputError ? error.problems[0]?.message : messageOf(error)}`,
      );
    }
  });
  return {
    files: all.map(({ file, text }) => ({ file, text })),
    events: all.flatMap(({ events }) => events),
  };
}

function eventsOf(text: string, pointer: string): Shape[] {
  const references = new Set<string>();
  const root = JSON.parse(text, (key, value) => {
    if (key === "$ref" && typeof value === "string") references.add(value);
    return value;
  });
  for (const reference of references) {
    if (!reference.startsWith("#"))
      throw new Error(
        `It refers to ${reference}, and only references within the file are followed.`,
      );
    if (pointed(root, reference) === undefined)
      throw new Error(`It refers to ${reference}, which it does not have.`);
  }
  const schema = pointed(root, pointer);
  if (!isRecord(schema)) throw new Error(`There is no schema at ${pointer || "its top"}.`);
  const methods = pointer ? [] : methodsOf(root);
  return shapesOf({ schema: methods.length > 0 ? { oneOf: methods } : schema, root });
}

/** Some schemas leave a message's method open, and name it beside its parameters as `x-method`. */
function methodsOf(root: Dictionary): object[] {
  return Object.entries<Loose>({ ...root.definitions, ...root.$defs })
    .filter(
      ([name, schema]) => typeof schema?.["x-method"] === "string" && !name.endsWith("Response"),
    )
    .map(([, params]) => ({
      type: "object",
      properties: { jsonrpc: {}, id: {}, method: { const: params["x-method"] }, params },
    }));
}
