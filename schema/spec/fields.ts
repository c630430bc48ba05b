// The building blocks of the spec's schema.
import { z } from "zod/v3";

export type Value = string | number | boolean | null | Value[] | { [key: string]: Value };

/** A literal, an `=expression`, or a list or map of those. */
export const value: z.ZodType<Value> = z.lazy(() => anyValue);

const anyValue = z.union([
  z.string(),
  z.number().finite(),
  z.boolean(),
  z.null(),
  z.array(value),
  z.record(value),
]);

export function field(description: string): z.ZodOptional<z.ZodType<Value>> {
  return value.optional().describe(description);
}

export function text(description: string, max = 512): z.ZodString {
  return z.string().trim().min(1).max(max).describe(description);
}

export function pattern(regex: RegExp, expected: string): z.ZodString {
  return z.string().regex(regex, expected);
}

export function strict<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, "strict"> {
  return z.object(shape).strict();
}

/** One of `words`, or something that computes one. */
export function word<const Words extends [string, ...string[]]>(words: Words): z.ZodType<Value> {
  return z.union([z.enum(words), pattern(/^=/, "an =expression"), z.record(value)]);
}

export const id = pattern(
  /^[a-z0-9][a-z0-9-]{1,63}$/,
  "2 to 64 lower-case letters, digits and dashes, not starting with a dash",
);
export const identifier = pattern(
  /^[A-Za-z][A-Za-z0-9_]{0,63}$/,
  "a name of letters, digits and _, starting with a letter",
);
export const variableName = pattern(
  /^[A-Z_][A-Z0-9_]*$/,
  "a variable name of capitals, digits and _",
);
export const kindName = pattern(
  /^[a-z0-9][a-z0-9-]{0,47}$/,
  "at most 48 lower-case letters, digits and dashes",
);
export const hookName = identifier.optional().describe("The name of a function in src/hooks.ts.");

const SEGMENT = String.raw`(?!\.\.?(?:/|$))[^/\\:\x00-\x1f]+`;
export const relativePath = pattern(
  new RegExp(`^${SEGMENT}(?:/${SEGMENT})*$`),
  'a relative path with "/" between its parts, and no empty, "." or ".." part',
);
export const svgPath = pattern(
  /^(?:\.\/)?(?:\w[\w.-]*\/)*\w[\w.-]*\.svg$/,
  "the path of an .svg file inside the plugin, such as icons/mark.svg",
);

export const tint = strict({
  light: text("The colour in the light theme."),
  dark: text("The colour in the dark theme."),
});

export const iconName = text("A name from `icons`, or one of bb's glyphs such as Terminal.");
