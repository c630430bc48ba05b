// Checks the spec against its zod schema, in words that say what to change.
import { z } from "zod/v3";
import { isRecord } from "../templates/runtime/values.js";
import type { Loose } from "../templates/runtime/values.js";
import { pathText } from "./problem.js";
import type { Finding, Path } from "./problem.js";
import { SPEC_VERSION, specSchema } from "./spec/index.js";
import type { Spec } from "./spec/index.js";
import { closest, suggest } from "./suggest.js";
import { valueAt } from "./value-at.js";

const NOUNS: Record<string, string> = {
  object: "a map",
  array: "a list",
  string: "text",
  number: "a number",
  integer: "a whole number",
  float: "a fraction",
  boolean: "true or false",
  null: "empty",
};

export interface Shape {
  findings: Finding[];
  /** With findings, this is what is left once the wrong parts are set aside, if that is a spec. */
  spec?: Spec;
}

export function checkShape(data: unknown): Shape {
  if (!isRecord(data)) {
    return {
      findings: [
        { path: [], message: "A spec is a map with specVersion, provider, agent and dialect." },
      ],
    };
  }
  if (typeof data.specVersion === "number" && data.specVersion > SPEC_VERSION) {
    const message = `This spec has version ${data.specVersion}, and this generator reads version ${SPEC_VERSION}.`;
    return { findings: [{ path: ["specVersion"], message, hint: "Update create-bb-provider." }] };
  }
  const result = specSchema.safeParse(data);
  if (result.success) return { findings: [], spec: result.data };
  const issues = result.error.issues.flatMap(bestBranch);
  const misspelt = new Set(issues.flatMap(intendedKeys));
  const findings = issues
    .filter((issue) => !misspelt.has(pathText(issue.path)))
    .flatMap((issue) => explain(issue, data));
  return { findings, spec: salvage(structuredClone(data)) };
}

/** Of a union's branches, the one of the right type has the useful complaint. */
function bestBranch(issue: z.ZodIssue): z.ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const branches = issue.unionErrors.map((error) => error.issues.flatMap(bestBranch));
  const isWrongType = (inner: z.ZodIssue): boolean =>
    inner.code === "invalid_type" && inner.path.length === issue.path.length;
  return branches.find((branch) => !branch.some(isWrongType)) ?? branches[0] ?? [];
}

function schemaAt(schema: z.ZodTypeAny, path: Path): z.ZodTypeAny | undefined {
  if (schema instanceof z.ZodOptional) return schemaAt(schema.unwrap(), path);
  if (schema instanceof z.ZodDefault) return schemaAt(schema.removeDefault(), path);
  if (schema instanceof z.ZodLazy) return schemaAt(schema.schema, path);
  if (schema instanceof z.ZodUnion) {
    const options: z.ZodTypeAny[] = schema.options;
    return options
      .map((option) => schemaAt(option, path))
      .findLast((found) => found instanceof z.ZodObject || found instanceof z.ZodEnum);
  }
  const [key, ...rest] = path;
  if (key === undefined) return schema;
  const inner = schema instanceof z.ZodObject ? schema.shape[key] : (schema as Loose).element;
  return inner && schemaAt(inner, rest);
}

function keysAt(path: Path): string[] {
  const schema = schemaAt(specSchema, path);
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

/** A misspelt key also shows up as a missing one, which need not be said twice. */
function intendedKeys(issue: z.ZodIssue): string[] {
  if (issue.code !== "unrecognized_keys") return [];
  return issue.keys.map((key) =>
    pathText([...issue.path, closest(key, keysAt(issue.path)) ?? key]),
  );
}

function explain(issue: z.ZodIssue, data: unknown): Finding[] {
  const { path } = issue;
  const name = pathText(path);
  const given = valueAt(data, path);
  const finding = (message: string, hint?: string): Finding[] => [{ path, message, hint }];
  if (given === undefined) {
    return finding(
      `${name} is missing.`,
      issue.code === "invalid_literal" ? `Add "${name}: ${issue.expected}".` : undefined,
    );
  }
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.map((key) => ({
        path: [...path, key],
        onKey: true,
        message: `${name || "The spec"} has no key "${key}".`,
        hint: suggest(key, keysAt(path)),
      }));
    case "invalid_type":
      return finding(
        `${name} must be ${NOUNS[issue.expected] ?? `one of ${issue.expected}`}, but it is ${NOUNS[issue.received] ?? issue.received}.`,
        typeHint(issue, given),
      );
    case "invalid_enum_value":
      return finding(
        `${name} cannot be "${issue.received}".`,
        suggest(String(issue.received), issue.options.map(String)),
      );
    case "invalid_literal":
      return finding(`${name} must be ${issue.expected}.`);
    case "invalid_string": {
      // `word` takes one of its words or an expression, and zod reports only the second.
      const words = schemaAt(specSchema, path);
      if (words instanceof z.ZodEnum)
        return finding(`${name} cannot be "${given}".`, suggest(given, words.options));
      return finding(`${name} must be ${issue.message}.`);
    }
    case "too_small":
      return finding(
        issue.type === "number"
          ? `${name} must be at least ${issue.minimum}.`
          : `${name} cannot be empty.`,
      );
    case "too_big":
      return finding(
        `${name} can have at most ${issue.maximum} ${issue.type === "array" ? "entries" : "characters"}.`,
      );
    default:
      return finding(`${name}: ${issue.message}.`);
  }
}

function typeHint(
  { path, expected, received }: z.ZodInvalidTypeIssue,
  given: Loose,
): string | undefined {
  if (path.at(-2) === "when" && received === "object") {
    return `Write a dotted path, such as ${path.at(-1)}.${Object.keys(given)[0] ?? "type"}.`;
  }
  if (typeof given === "object") return undefined;
  if (expected === "string") return "Put it in quotes.";
  if (expected === "array") return `Write [${given}].`;
  return expected === "object" && keysAt(path).length > 0
    ? `Its keys are: ${keysAt(path).join(", ")}.`
    : undefined;
}

/** Sets wrong parts aside, so that the later checks can report on the rest in the same run. */
function salvage(data: Loose): Spec | undefined {
  const bare = {
    specVersion: SPEC_VERSION,
    provider: { id: "unknown", name: "Unknown" },
    agent: {},
  };
  for (let round = 0; round < 8; round++) {
    const result = specSchema.safeParse({
      ...bare,
      ...data,
      provider: { ...bare.provider, ...data.provider },
    });
    if (result.success) return result.data;
    for (const issue of result.error.issues.flatMap(bestBranch).reverse()) {
      if (issue.code === "unrecognized_keys")
        for (const key of issue.keys) remove(data, [...issue.path, key]);
      else
        remove(
          data,
          valueAt(data, issue.path) === undefined ? issue.path.slice(0, -1) : issue.path,
        );
    }
  }
  return undefined;
}

function remove(data: Loose, path: Path): void {
  const parent = valueAt(data, path.slice(0, -1));
  const key = path.at(-1) ?? "";
  if (isRecord(parent)) delete parent[key];
  // Rows must keep their numbers.
  else if (Array.isArray(parent) && /^(dialect|rows)$/.test(String(path.at(-2))))
    parent[key as number] = {};
  else if (Array.isArray(parent)) remove(data, path.slice(0, -1));
}
