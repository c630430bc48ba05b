// Random expressions, each with its meaning: JavaScript's, plus docs/expressions.md on absent values.
import fc from "fast-check";

export const EVENT = {
  type: "case",
  word: "abc",
  other: "b",
  digits: "7",
  empty: "",
  tricky: "undefined null",
  n: 4,
  half: -1.5,
  zero: 0,
  yes: true,
  nothing: null,
  words: ["b", "abc"],
  numbers: [3, 0, 1],
  map: { word: "x", n: 2 },
};

const isAbsent = (value) => value === undefined || value === null || Number.isNaN(value);
const isObject = (value) => typeof value === "object";
const isText = (value) => typeof value === "string";
const finite = (value) => (Number.isFinite(value) ? value : undefined);
const numberOf = (value) => (isObject(value) ? Number.NaN : Number(value));
const listOf = (value) => (isAbsent(value) ? undefined : [value].flat());
const sequenceOf = (value) => (isText(value) || Array.isArray(value) ? value : undefined);
const present = (list) => list?.filter((value) => !isAbsent(value));

function textOf(value) {
  if (isAbsent(value) || !isObject(value)) return isAbsent(value) ? undefined : String(value);
  const texts = listOf(value).filter(isText);
  return texts.length > 0 || value.length === 0 ? texts.join("\n") : JSON.stringify(value);
}

const joined = (...parts) => (parts.some(isAbsent) ? undefined : parts.map(textOf).join(""));
const onText =
  (name) =>
  (...all) =>
    all.some(isAbsent) ? undefined : textOf(all[0])[name](...all.slice(1).map(textOf));
const onEither = (name) => (target, value) =>
  Array.isArray(target)
    ? target[name](...(name === "concat" ? present([value]) : [value]))
    : isText(target)
      ? onText(name)(target, value)
      : undefined;
const arithmetic =
  (run) =>
  (...all) =>
    finite(run(...all.map(numberOf)));
const ordered = (run) => (a, b) =>
  isText(a) && isText(b) ? run(a, b) : run(numberOf(a), numberOf(b));
const named = (names, form, meaning) =>
  names.split(" ").map((name) => [form.replace("NAME", name), meaning(name)]);

/** Each form, with A, B and C for its parts. */
export const FORMS = [
  [
    "(A + B)",
    (a, b) => {
      if ([a, b].some((side) => isText(side) || (isObject(side) && side))) return joined(a, b);
      return isAbsent(a) || isAbsent(b) ? [a, b].find((side) => typeof side === "number") : a + b;
    },
  ],
  ["(A - B)", arithmetic((a, b) => a - b)],
  ["(A * B)", arithmetic((a, b) => a * b)],
  ["(A / B)", arithmetic((a, b) => a / b)],
  ["(A % B)", arithmetic((a, b) => a % b)],
  ["(-A)", arithmetic((a) => -a)],
  ["(A < B)", ordered((a, b) => a < b)],
  ["(A <= B)", ordered((a, b) => a <= b)],
  ["(A > B)", ordered((a, b) => a > b)],
  ["(A >= B)", ordered((a, b) => a >= b)],
  ["(A === B)", (a, b) => a === b],
  ["(A !== B)", (a, b) => a !== b],
  // oxlint-disable eqeqeq
  ["(A == B)", (a, b) => a == b],
  ["(A != B)", (a, b) => a != b],
  ["(A && B)", (a, b) => a && b],
  ["(A || B)", (a, b) => a || b],
  ["(A ?? B)", (a, b) => a ?? b],
  ["(!A)", (a) => !a],
  ["(typeof A)", (a) => typeof a],
  ["(A ? B : C)", (a, b, c) => (a ? b : c)],
  ["`<${A}>`", (a) => joined("<", a, ">")],
  ["[A, B]", (a, b) => present([a, b])],
  ["[...A]", (a) => present(listOf(a) ?? [])],
  ["({ word: A })", (a) => ({ word: a })],
  ["({ [A]: 1 })", (a) => (isAbsent(a) ? {} : { [textOf(a)]: 1 })],
  ["A.word", (a) => a?.word],
  ["A.length", (a) => a?.length],
  ["A.trim", () => undefined],
  ["A[0]", (a) => a?.[0]],
  [
    "A[B]",
    (a, b) =>
      !isAbsent(a) && Object.hasOwn(Object(a), textOf(b)) && !isAbsent(b)
        ? a[textOf(b)]
        : undefined,
  ],
  ...named("trim trimStart trimEnd toLowerCase toUpperCase", "A.NAME()", onText),
  ...named("startsWith endsWith split", "A.NAME(B)", onText),
  ...named("replace replaceAll", "A.NAME(B, C)", onText),
  ...named("includes indexOf concat", "A.NAME(B)", onEither),
  ...named("at slice", "A.NAME(B)", (name) => (a, b) => sequenceOf(a)?.[name](numberOf(b))),
  ...named(
    "filter find findLast findIndex some every",
    "A.NAME((x, i) => x === B || i === 2)",
    (name) => (a, b) => listOf(a)?.[name]((x, i) => x === b || i === 2),
  ),
  ...named(
    "map flatMap",
    "A.NAME((x) => x && B)",
    (name) => (a, b) => present(listOf(a)?.[name]((x) => x && b)),
  ),
  ["A.map(String)", (a) => present(listOf(a)?.map(textOf))],
  ["A.flat()", (a) => present(listOf(a)?.flat())],
  ["A.join(B)", (a, b) => (isAbsent(b) ? undefined : listOf(a)?.map(textOf).join(textOf(b)))],
  ["A.match(/b(.)/)", (a) => textOf(a)?.match(/b(.)/) ?? undefined],
  ["/b(.)/.exec(A)", (a) => textOf(a)?.match(/b(.)/) ?? undefined],
  ["/u/.test(A)", (a) => /u/.test(textOf(a) ?? "")],
  ["A.replace(/b/g, B)", (a, b) => (isAbsent(b) ? undefined : textOf(a)?.replace(/b/g, textOf(b)))],
  ["Number(A)", arithmetic((a) => a)],
  ["String(A)", textOf],
  ["Boolean(A)", Boolean],
  ["Array.isArray(A)", Array.isArray],
  ["JSON.stringify(A)", (a) => (isAbsent(a) ? undefined : JSON.stringify(a))],
  [
    "JSON.parse(JSON.stringify(A))",
    (a) => (isAbsent(a) ? undefined : JSON.parse(JSON.stringify(a))),
  ],
  ...named("keys values entries", "Object.NAME(A)", (name) => (a) => Object[name](a ?? {})),
  ['Object.fromEntries([["word", A]])', (a) => ({ word: a ?? undefined })],
  ...named("abs ceil floor round", "Math.NAME(A)", (name) => arithmetic(Math[name])),
  ...named("min max", "Math.NAME(A, B)", (name) => arithmetic(Math[name])),
];

const LITERALS = ['"b"', '""', "(2)", "(0)", "true", "false", "null", "undefined"].map(
  (source) => ({
    source,
    value: source === "undefined" ? undefined : JSON.parse(source.replace(/[()]/g, "")),
  }),
);

/** `{ source, value }`. Besides literals, the leaves are `names`, or else the fields of EVENT. */
export function expressions(depth, names) {
  const fields = [...Object.keys(EVENT), "missing"].map((key) => ({
    source: `event.${key}`,
    value: EVENT[key],
  }));
  const reads = names?.map((source) => ({ source })) ?? fields;
  const leaf = fc.oneof(
    { weight: 3, arbitrary: fc.constantFrom(...reads) },
    { weight: 1, arbitrary: fc.constantFrom(...LITERALS) },
  );
  const grow = (inner) =>
    fc.tuple(fc.constantFrom(...FORMS), inner, inner, inner).map(([[form, meaning], ...all]) => {
      const marks = new Set(form.match(/\b[ABC]\b/g));
      const parts = all.slice(0, marks.size);
      const source = form.replace(/\b[ABC]\b/g, (mark) => parts["ABC".indexOf(mark)].source);
      return { source, value: meaning(...parts.map(({ value }) => value)) };
    });
  return depth > 1 ? grow(fc.oneof(leaf, expressions(depth - 1, names))) : grow(leaf);
}

export const SEED = Number(process.env.SEED ?? 1);
/** Multiplies how many cases are tried. */
export const SCALE = Number(process.env.SCALE ?? 1);
