// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// A Standard Schema validator for the JSON Schema keywords that a spec may use.
// It is this small so that a plugin needs no dependency to validate its payloads.
import { isRecord, toList } from "./values.js";
import type { Dictionary, Loose } from "./values.js";

type Path = (string | number)[];
type Schema = Dictionary | boolean;

export interface Issue {
  message: string;
  path: Path;
}

export interface Validator<T> {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly validate: (value: unknown) => { value: T; issues?: undefined } | { issues: Issue[] };
    readonly types?: { readonly input: T; readonly output: T };
  };
  readonly jsonSchema: Dictionary;
  /** The value, typed. Throws if it does not fit. */
  parse(value: unknown): T;
  is(value: unknown): value is T;
}

export function validator<T>(jsonSchema: Dictionary): Validator<T> {
  const issuesOf = (value: unknown): Issue[] => check(jsonSchema, value, [], jsonSchema);
  const validate = (value: unknown): { value: T } | { issues: Issue[] } => {
    const issues = issuesOf(value);
    return issues.length > 0 ? { issues } : { value: value as T };
  };
  return {
    "~standard": { version: 1, vendor: "create-bb-provider", validate },
    jsonSchema,
    is: (value): value is T => issuesOf(value).length === 0,
    parse(value) {
      const problems = issuesOf(value).map(
        ({ path, message }) => `${path.join(".") || "value"} ${message}`,
      );
      if (problems.length > 0) throw new Error(problems.join("; "));
      return value as T;
    },
  };
}

function hasType(value: unknown, type: string): boolean {
  if (type === "integer") return Number.isInteger(value);
  if (type === "null") return value === null;
  if (type === "array") return Array.isArray(value);
  return type === "object" ? isRecord(value) : typeof value === type;
}

/** Written out because renderers validate in the browser, which has no `node:util`. */
function isEqual(left: Loose, right: Loose): boolean {
  if (!left || !right || typeof left !== "object" || typeof right !== "object")
    return left === right;
  const keys = Object.keys(left);
  const isAlike =
    Array.isArray(left) === Array.isArray(right) && keys.length === Object.keys(right).length;
  return isAlike && keys.every((key) => isEqual(left[key], right[key]));
}

/** By keyword: the type that it applies to, its test, and its wording. */
const LIMITS: Record<string, [string, (value: Loose, limit: Loose) => boolean, string]> = {
  minimum: ["number", (value, limit) => value >= limit, "must be at least"],
  maximum: ["number", (value, limit) => value <= limit, "must be at most"],
  exclusiveMinimum: ["number", (value, limit) => value > limit, "must be more than"],
  exclusiveMaximum: ["number", (value, limit) => value < limit, "must be less than"],
  minLength: [
    "string",
    (value, limit) => [...value].length >= limit,
    "must have a length of at least",
  ],
  maxLength: [
    "string",
    (value, limit) => [...value].length <= limit,
    "must have a length of at most",
  ],
  pattern: ["string", (value, limit) => new RegExp(limit, "u").test(value), "must match"],
  minItems: ["array", (value, limit) => value.length >= limit, "must have a length of at least"],
  maxItems: ["array", (value, limit) => value.length <= limit, "must have a length of at most"],
};

function check(schema: Schema, value: unknown, path: Path, root: Dictionary): Issue[] {
  if (typeof schema === "boolean") return schema ? [] : [{ message: "is not allowed", path }];
  const issues: Issue[] = [];
  const expect = (holds: boolean, message: string): void =>
    void (holds || issues.push({ message, path }));
  const descend = (inner: Schema, part: unknown, key?: string | number): Issue[] =>
    check(inner, part, key === undefined ? path : [...path, key], root);
  const passing = (branches: Schema[]): number =>
    branches.filter((branch) => descend(branch, value).length === 0).length;

  const types = toList(schema.type);
  expect(
    types.length === 0 || types.some((type) => hasType(value, type)),
    `must be ${types.join(" or ")}`,
  );
  for (const allowed of [schema.enum, "const" in schema && [schema.const]].filter(Boolean)) {
    const isAllowed = allowed.some((option: unknown) => isEqual(option, value));
    expect(isAllowed, `must be one of ${JSON.stringify(allowed)}`);
  }
  for (const [keyword, [type, holds, wording]] of Object.entries(LIMITS)) {
    if (keyword in schema && hasType(value, type))
      expect(holds(value, schema[keyword]), `${wording} ${schema[keyword]}`);
  }
  if (schema.anyOf) expect(passing(schema.anyOf) > 0, "must fit one of the allowed shapes");
  if (schema.oneOf)
    expect(passing(schema.oneOf) === 1, "must fit exactly one of the allowed shapes");

  const inner: Issue[][] = toList(schema.allOf).map((branch) => descend(branch, value));
  if (schema.$ref) {
    const [, group, name] = schema.$ref.split("/");
    inner.push(descend(root[group][name], value));
  }
  if (Array.isArray(value)) {
    value.forEach((element, index) => inner.push(descend(schema.items ?? true, element, index)));
  } else if (isRecord(value)) {
    const { properties = {}, additionalProperties = true } = schema;
    for (const name of toList(schema.required))
      expect(Object.hasOwn(value, name), `must have "${name}"`);
    for (const [name, part] of Object.entries(value)) {
      inner.push(
        descend(
          Object.hasOwn(properties, name) ? properties[name] : additionalProperties,
          part,
          name,
        ),
      );
    }
  }
  return issues.concat(inner.flat());
}
