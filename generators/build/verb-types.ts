// templates/runtime/contract/verbs.ts, from the one declaration of the verbs in the spec's schema.
import { VERBS } from "../../schema/spec/dialect.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { pascalCase } from "../compile/code.js";

const HEAD = `// What a dialect can say about the agent, as the spec's schema declares it. Most fields are
// \`unknown\` because they come straight from its output: the engine checks each one.

export interface Decision {
  allowed: boolean;
  /** Nobody has denied it: the turn is over. */
  cancelled?: boolean;
  /** By question id: the chosen values and any free text, joined by commas. */
  answers: Record<string, string>;
  /** The same, as lists. */
  choices: Record<string, string[]>;
}

export type Reply = (decision: Decision) => unknown;
`;

function fieldOf([name, schema]: [string, Dictionary]): string {
  const words = schema.enum?.map((word: string) => JSON.stringify(word)).join(" | ");
  const type =
    name === "reply" ? ": Reply" : schema.pattern ? ": string" : `?: ${words ?? "unknown"}`;
  return `/** ${schema.description} */\n${name}${type};`;
}

/** `row` is the JSON Schema of a row's keys. */
export function verbTypes(row: Dictionary): string {
  /** By body, so that verbs with the same fields share the first one's type. */
  const names = new Map<string, string>();
  const methods = VERBS.map((verb) => {
    const { properties, type, description } = row[verb];
    const body = properties && Object.entries<Dictionary>(properties).map(fieldOf).join("\n");
    if (body && !names.has(body)) names.set(body, `${schemaName(verb)}Fields`);
    let parameters = body
      ? `fields: ${names.get(body)}`
      : type === "object"
        ? "values: object"
        : "value: unknown";
    if (verb === "hook") parameters = "name: string, run: () => unknown";
    return `/** ${description} */\n${verb}(${parameters}): void;`;
  });
  return [
    HEAD,
    ...[...names].map(([body, name]) => `export interface ${name} {\n${body}\n}\n`),
    "export interface Verbs {",
    "/** The same verbs for work done inside the delegation call with this id. */",
    "under(parentId: unknown): Verbs;",
    ...methods,
    "}",
  ].join("\n");
}

function schemaName(verb: string): string {
  return { reasoning: "Text", item: "Extension" }[verb] ?? pascalCase(verb);
}
