// Checks every expression and `$` form in the spec, and notes what each one reads.
import { isRecord } from "../../templates/runtime/values.js";
import { wrongWord } from "../events/catalog.js";
import type { Catalog } from "../events/catalog.js";
import { checkExpression } from "../expressions/check.js";
import type { Reference } from "../expressions/check.js";
import { ExpressionError, isExpression } from "../expressions/parse.js";
import type { Finding, Path } from "../problem.js";
import { sitesOf } from "../scopes.js";
import type { Names, Site } from "../scopes.js";
import type { JsonSchema, Spec } from "../spec/index.js";
import { closest, suggest } from "../suggest.js";
import type { Layers } from "../yaml/layers.js";
import { quoted } from "../yaml/traps.js";

/** One read of the scope: "options.model", or "options" for all of it. */
export interface Read {
  name: string;
  path: Path;
}

const FORMS = ["$match", "$else", "$each", "$if", "$value"];

export function checkValues(
  spec: Spec,
  source: Layers,
  catalog?: Catalog,
): { findings: Finding[]; reads: Read[] } {
  const walker = new Walker(spec, source);
  for (const site of sitesOf(spec, catalog)) walker.visit(site);
  return walker;
}

class Walker {
  readonly findings: Finding[] = [];
  readonly reads: Read[] = [];
  private readonly spec: Spec;
  private readonly source: Layers;

  constructor(spec: Spec, source: Layers) {
    this.spec = spec;
    this.source = source;
  }

  visit(site: Site): void {
    const { value, path } = site;
    if (isExpression(value)) this.expression(value, site);
    else if (Array.isArray(value))
      value.forEach((item, index) => this.visit({ ...site, value: item, path: [...path, index] }));
    else if (isRecord(value)) this.map(value, site);
    else this.literal(site);
  }

  private report(path: Path, message: string, more: Partial<Finding> = {}): void {
    this.findings.push({ path, message, ...more });
  }

  private map(map: Record<string, unknown>, site: Site): void {
    const { path } = site;
    const keys = Object.keys(map);
    const complain = (key: string, message: string, hint?: string): void =>
      this.report([...path, key], message, { onKey: true, hint });
    const plain = keys.filter((key) => !FORMS.includes(key));
    for (const key of plain.filter((each) => each.startsWith("$") && each !== "$ref")) {
      if (closest(key, FORMS)) complain(key, `There is no form "${key}".`, suggest(key, FORMS));
    }
    if ("$else" in map && !("$match" in map)) complain("$else", "$else belongs with $match.");
    if ("$value" in map && (plain.length > 0 || "$match" in map))
      complain("$value", "$value stands in place of other keys.");
    if (
      site.isArguments &&
      plain.length === keys.length &&
      keys.some((key) => key.startsWith("-") || map[key] === null)
    ) {
      this.report(path, 'YAML reads an argument that holds ": " as a map.', {
        hint: "Put it in quotes.",
      });
    }
    const names = "$each" in map ? { ...site.names, it: {} } : site.names;
    // The keys of a plain map hold data, even inside arguments.
    const isArguments = site.isArguments && ("$match" in map || "$value" in map);
    for (const key of keys) {
      const value = map[key];
      if (/^\$(match|each|if)$/.test(key) && !isExpression(value))
        this.needsExpression([...path, key], value);
      else
        this.visit({
          path: [...path, key],
          value,
          names: key === "$each" ? site.names : names,
          isArguments,
        });
    }
  }

  private needsExpression(path: Path, value: unknown): void {
    const hint =
      typeof value === "string" ? `Write ${path.at(-1)}: ${quoted(`=${value}`)}` : undefined;
    this.report(path, `Without "=" this is a literal, and ${path.at(-1)} needs an expression.`, {
      hint,
    });
  }

  private literal({ path, value, names, isArguments }: Site): void {
    const isRowKey =
      path[0] === "dialect"
        ? typeof path.at(-2) === "number" && /^(dialect|rows)$/.test(String(path.at(-3)))
        : path.at(-2) === "signedIn";
    if (isRowKey && /^(if|each)$/.test(String(path.at(-1))))
      return this.needsExpression(path, value);
    const written = this.source.writtenAt(path);
    const becomesText = isArguments || path[1] === "env";
    if (isArguments && value === null) {
      const hint = written
        ? `Write ${quoted(written)}.`
        : `For a lone dash, write - ${quoted("-")}.`;
      this.report(path, "YAML reads this argument as null.", { hint });
    } else if (becomesText && typeof value !== "string" && written && written !== String(value)) {
      this.report(path, `YAML reads ${written} as ${value}.`, {
        hint: `Put it in quotes: ${quoted(written)}`,
      });
    }
    const [, root = "", member = ""] =
      (typeof value === "string" && /^(\w+)\.(\w+)[\w.]*$/.exec(value)) || [];
    const shape = Object.hasOwn(names, root) ? names[root] : undefined;
    if (
      shape &&
      (/^(event|it|input)$/.test(root) || Object.hasOwn(shape.properties ?? {}, member)) &&
      !(root === "input" && isArguments)
    ) {
      const hint = `Write ${quoted(`=${value}`)}. If you do mean the text, write ${quoted(`="${value}"`)}.`;
      this.report(path, `Without "=" this is the literal text "${value}".`, { hint });
    }
  }

  private expression(source: string, { path, names }: Site): void {
    if (Object.keys(names).length === 0)
      return this.report(path, "This must be a literal: no expression is evaluated here.");
    try {
      for (const reference of checkExpression(source)) {
        this.resolve(reference, names);
        this.reads.push({
          name: reference.keys
            .slice(0, 2)
            .map((key) => key.name)
            .join("."),
          path,
        });
      }
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      this.report(path, error.message, { offset: error.offset, hint: error.hint });
    }
  }

  /** Follows a reference through what is known of the scope's shape. */
  private resolve({ keys, comparedWith }: Reference, names: Names): void {
    let shape: JsonSchema | undefined = { properties: names, additionalProperties: false };
    let trail = "";
    for (const { name, offset } of keys) {
      const known: Record<string, JsonSchema> | undefined = shape?.properties;
      const isOpen = !known || shape?.anyOf || shape?.oneOf || shape?.allOf || shape?.$ref;
      if (known && Object.hasOwn(known, name)) {
        shape = known[name];
      } else if (trail === "settings" && this.spec.settings[name]?.secret) {
        throw new ExpressionError(
          `settings.${name} is secret, and bb never sends a secret to an expression.`,
          offset,
          SECRET_ROUTE,
        );
      } else if (!isOpen && !shape?.additionalProperties) {
        const message = trail ? `${trail} has no field "${name}".` : `There is no "${name}" here.`;
        throw new ExpressionError(message, offset, suggest(name, Object.keys(known)));
      } else {
        shape = /^\d+$/.test(name) ? shape?.items : undefined;
      }
      trail += trail ? `.${name}` : name;
    }
    const hint = shape && comparedWith && wrongWord(shape, comparedWith.value);
    if (hint)
      throw new ExpressionError(
        `${trail} is never "${comparedWith.value}".`,
        comparedWith.offset,
        hint,
      );
  }
}

export const SECRET_ROUTE =
  "Give the agent a key with `bb machine env set NAME`, which stores it encrypted and masks it.";
