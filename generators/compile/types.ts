// The spec's JSON Schemas as TypeScript types, guards and validators.
import { schemasOf } from "../../schema/checks/extras.js";
import type { Path } from "../../schema/problem.js";
import { constantsOf } from "../../schema/rows.js";
import type { JsonSchema, Spec } from "../../schema/spec/index.js";
import { access, code, literal, name, pascalCase, UniqueNames } from "./code.js";
import type { Code } from "./code.js";

const SUFFIXES: Record<string, string> = { schema: "Setting", parameters: "Input" };

interface Named {
  path: Path;
  schema: JsonSchema;
  type: Code;
}

export class TypeNames {
  readonly all: Named[];
  private readonly byPath: Map<string, Named>;

  constructor(spec: Spec) {
    const names = new UniqueNames();
    this.all = schemasOf(spec).map(({ path, schema }) => {
      const [, owner, role = "event"] = path.map(String);
      return {
        path,
        schema,
        type: names.take(pascalCase(owner ?? "") + (SUFFIXES[role] ?? pascalCase(role))),
      };
    });
    this.byPath = new Map(this.all.map((named) => [named.path.join("/"), named]));
  }

  type(...path: string[]): Code {
    const named = this.byPath.get(path.join("/"));
    if (!named) throw new Error(`There is no schema at ${path.join(".")}.`);
    return named.type;
  }

  validator(...path: string[]): Code {
    return validatorName(this.type(...path));
  }

  guard(event: string): Code {
    return name(`is${this.type("events", event)}`);
  }
}

function validatorName(type: string): Code {
  return name(type.charAt(0).toLowerCase() + type.slice(1));
}

/** The library is large, and is loaded only for a spec that has schemas. */
async function declare({ schema, type }: Named): Promise<Code> {
  return (await import("./declare-type.js")).declareType(schema, type);
}

export interface Declared {
  declaration: Code;
  type: Code;
}

export function compileEvents(
  types: TypeNames,
): Promise<(Declared & { guard?: Code; test: Code })[]> {
  const events = types.all.filter(({ path }) => path[0] === "events");
  return Promise.all(
    events.map(async (named) => {
      const tests = constantsOf(named.schema).map(
        ([key, value]) => code`${access(code`event`, key, false)} === ${literal(value)}`,
      );
      const guard = tests.length > 0 ? types.guard(String(named.path[1])) : undefined;
      return {
        declaration: await declare(named),
        type: named.type,
        guard,
        test: tests.join(" && ") as Code,
      };
    }),
  );
}

export function compileSchemas(
  types: TypeNames,
): Promise<(Declared & { validator: Code; schema: JsonSchema })[]> {
  const others = types.all.filter(({ path }) => path[0] !== "events");
  return Promise.all(
    others.map(async (named) => ({
      ...named,
      declaration: await declare(named),
      validator: validatorName(named.type),
    })),
  );
}
