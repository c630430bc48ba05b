// Reads how a call has ended: its text, its exit code, and whether it failed or was denied.
import { isRecord, toText } from "../../../templates/runtime/values.js";
import type { Dictionary } from "../../../templates/runtime/values.js";
import { either, fieldsOf, joined, nearest } from "../lines/fields.js";
import { isText } from "../lines/shapes.js";
import type { Node } from "../lines/shapes.js";
import { isWord, KEYS } from "../lines/words.js";
import { failureTest, signAmong } from "./problems.js";
import type { Sign } from "./problems.js";

const EXIT_IN_TEXT = /\bexit(?:ed|(?=.?code|.?status|:))[a-z _"]{0,20}:? ?(\d{1,3})\b/i;
/** With the words around it, so that a command's own "Permission denied" is not taken for it. */
const DENIAL =
  /(\b[a-z]+ ){0,2}\b(denied|rejected|declined|blocked|not allowed|not permitted|approval|permission)( [a-z]+\b){0,2}/i;

export interface Told {
  node: Node;
  text: string;
  exitCode?: number;
  sign?: Sign;
  /** The expressions that read those, and a test for a denial if this is one. */
  codes: { text?: string; exitCode?: string; denied?: string };
  /** For an exit code that only the text has. */
  exitPattern?: string;
}

export function toldBy(node: Node): Told {
  const { when } = (node.list ?? node.line).shape;
  const fields = fieldsOf(node).filter(({ path }) => !([...node.path, ...path].join(".") in when));
  const texts = fields.filter(({ value }) => isText([value].flat()[0]) && value !== "");
  const held =
    nearest(texts, KEYS.output, () => true) ??
    nearest(texts, /error|reason|return/, (value) => !isWord(value)) ??
    nearest(fields, KEYS.output, (value) => isText(value) || Array.isArray(value)) ??
    nearest(fields, KEYS.output, isRecord);
  // The engine joins blocks of text by itself.
  const isBlock = held?.key === "text" && held.code === `${held.list}[0].text`;
  const textCode = isBlock ? held.list : held && joined(held, "\n");
  const [text, sign] = [toText(held?.value) ?? "", signAmong(fields)];
  const told: Told = { node, text, sign, codes: { text: textCode } };

  const exit = nearest(fields, KEYS.exitCode, (value) => Number.isInteger(value) && value < 200);
  const quoting = [held ?? [], texts].flat().find(({ value }) => EXIT_IN_TEXT.test(value));
  const [phrase = "", digits] = EXIT_IN_TEXT.exec(quoting?.value) ?? [];
  const pattern = `/${phrase.replace(/\d+$/, "(\\d+)")}/`;
  told.exitCode = exit?.value ?? (digits && Number(digits));
  if (!exit && quoting && quoting === held) told.exitPattern = pattern;
  else told.codes.exitCode = exit?.code ?? (quoting && `${quoting.code}.match(${pattern})[1]`);

  const flag = nearest(fields, /^(is_|was_|permission_)?(denied|rejected)$/, Boolean);
  const word = texts.find(({ value }) => isWord(value) && /denied|rejected|declined/i.test(value));
  const isRefusal = told.exitCode === undefined && (sign?.holds ?? text.length < 400);
  const [words] = (isRefusal && DENIAL.exec(text.slice(0, 1000))) || [];
  const subject = isBlock ? `JSON.stringify(${textCode})` : textCode;
  const byWords = words && `${sign ? `${sign.test} && ` : ""}/${words}/.test(${subject})`;
  told.codes.denied = flag?.code ?? (word && `${word.code} === "${word.value}"`) ?? byWords;
  return told;
}

/** Whether `later` says something of a call's end that `earlier` did not. */
export function addsTo(earlier: Told, later: Told): boolean {
  const worth = ({ exitCode, sign, text }: Told): number =>
    (exitCode === undefined ? 0 : 4) + (sign ? 2 + Number(sign.holds) : 0) + (text ? 0.5 : 0);
  const goesOn = later.text !== earlier.text && later.text.startsWith(earlier.text);
  return worth(later) > worth(earlier) || (worth(later) === worth(earlier) && goesOn);
}

/** The fields of `result`. Each tool may put them in a place of its own. */
export function resultOf(all: Told[]): Dictionary {
  const of = (name: keyof Told["codes"]): string[] => [
    ...new Set(all.flatMap(({ codes }) => codes[name] ?? [])),
  ];
  // The map that holds one tool's text must not be taken for it.
  const isAbove = (code: string): number =>
    Number(of("text").some((other) => other.startsWith(`${code}.`)));
  const text = either(
    "||",
    of("text").sort((left, right) => isAbove(left) - isAbove(right)),
  );
  const exitCode = either("??", of("exitCode"));
  // Words prove no denial where a command has an exit code.
  const guard = exitCode ? `(${exitCode.slice(1)}) == null && ` : "";
  const denied = either(
    "||",
    of("denied").map((code) => (code.includes("/.test(") ? guard + code : code)),
  );
  return { text, exitCode, failed: failureTest(all.map(({ sign }) => sign)), denied: denied };
}
