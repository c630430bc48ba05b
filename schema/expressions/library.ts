// Everything that an expression may call.

/** What is known of a value before it exists. */
export type Kind = "text" | "number" | "list" | "boolean" | "unknown";
export type Parameter = "text" | "number" | "any" | "regex" | "pattern" | "function";

export interface Signature {
  parameters: Parameter[];
  /** How many are needed; all of them if absent. */
  least?: number;
  /** The last parameter may repeat. */
  isVariadic?: boolean;
  /** `same` is the receiver's kind. */
  gives: Kind | "same";
}

export interface Method extends Signature {
  on: "text" | "list" | "sequence";
}

const onText = (gives: Kind, ...parameters: Parameter[]): Method => ({
  on: "text",
  gives,
  parameters,
});
const onList = (gives: Kind, ...parameters: Parameter[]): Method => ({
  on: "list",
  gives,
  parameters,
});

export const METHODS: ReadonlyMap<string, Method> = new Map<string, Method>([
  ["trim", onText("text")],
  ["trimStart", onText("text")],
  ["trimEnd", onText("text")],
  ["toLowerCase", onText("text")],
  ["toUpperCase", onText("text")],
  ["startsWith", onText("boolean", "text")],
  ["endsWith", onText("boolean", "text")],
  ["split", onText("list", "pattern")],
  ["match", onText("list", "regex")],
  ["replace", onText("text", "pattern", "text")],
  ["replaceAll", onText("text", "pattern", "text")],
  ["map", onList("list", "function")],
  ["flatMap", onList("list", "function")],
  ["filter", onList("list", "function")],
  ["find", onList("unknown", "function")],
  ["findLast", onList("unknown", "function")],
  ["findIndex", onList("number", "function")],
  ["some", onList("boolean", "function")],
  ["every", onList("boolean", "function")],
  ["flat", onList("list")],
  ["join", { ...onList("text", "text"), least: 0 }],
  ["includes", { on: "sequence", gives: "boolean", parameters: ["any"] }],
  ["indexOf", { on: "sequence", gives: "number", parameters: ["any"] }],
  ["at", { on: "sequence", gives: "unknown", parameters: ["number"] }],
  ["slice", { on: "sequence", gives: "same", parameters: ["number", "number"], least: 1 }],
  ["concat", { on: "sequence", gives: "same", parameters: ["any"], isVariadic: true }],
]);

/** Called on a regular expression literal. */
export const REGEX_METHODS: readonly string[] = ["test", "exec"];

const of = (gives: Kind, parameter: Parameter): Signature => ({ gives, parameters: [parameter] });

export const FUNCTIONS: ReadonlyMap<string, Signature> = new Map([
  ["exists", of("boolean", "any")],
  ["Number", of("number", "any")],
  ["String", of("text", "any")],
  ["Boolean", of("boolean", "any")],
  ["Array.isArray", of("boolean", "any")],
  ["JSON.parse", of("unknown", "text")],
  ["JSON.stringify", of("text", "any")],
  ["Object.keys", of("list", "any")],
  ["Object.values", of("list", "any")],
  ["Object.entries", of("list", "any")],
  ["Object.fromEntries", of("unknown", "any")],
  ["Math.abs", of("number", "number")],
  ["Math.ceil", of("number", "number")],
  ["Math.floor", of("number", "number")],
  ["Math.round", of("number", "number")],
  ["Math.min", { ...of("number", "number"), isVariadic: true }],
  ["Math.max", { ...of("number", "number"), isVariadic: true }],
]);

/** These may stand for an arrow function, as in `.filter(Boolean)`. */
export const CALLBACKS: readonly string[] = ["Boolean", "Number", "String"];
