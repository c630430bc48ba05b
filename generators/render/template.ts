import Handlebars from "handlebars/runtime.js";
import { literal } from "../compile/code.js";

export type Template = TemplateSpecification;

export function toYaml(text: string): string {
  const isPlain = /^[A-Za-z][\w -]*\w$/.test(text) && !/^(true|false|null)$/i.test(text);
  return isPlain ? text : literal(text);
}

const engine = Handlebars.create();

// Templates do no escaping, so every value goes through the helper for its language.
engine.registerHelper({
  ts: (value: unknown) => literal(value),
  yaml: (text: string) => toYaml(text),
  md: (text: unknown) =>
    String(text)
      .replace(/\s+/g, " ")
      .replace(/[\\`*_[\]<>|&~!#]/g, "\\$&"),
  /** For what the compiler made, and for names that the spec's schema holds to a safe alphabet. */
  code: (text: unknown) => text,
});

export function fill(template: Template, data: object): string {
  return engine.template(template)(data);
}
