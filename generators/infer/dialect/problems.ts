// What says that a call or a turn has failed, and what says how.
import { toProblem } from "../../../templates/runtime/timeline/problems.js";
import { isRecord } from "../../../templates/runtime/values.js";
import type { Dictionary } from "../../../templates/runtime/values.js";
import { either, fieldsOf, nearest } from "../lines/fields.js";
import type { Field } from "../lines/fields.js";
import { isText, keyOf } from "../lines/shapes.js";
import type { Node } from "../lines/shapes.js";
import { FAILURE, isWord, KEYS, MEANS, SUCCESS } from "../lines/words.js";

const STATUS = /\b(40[0-3]|429|5\d\d)\b/;
/** A refused key, in words that the bridge does not know. */
const SIGNED_OUT = /unauthori|authenticat|^auth/i;

export interface Sign {
  /** True for a failure. */
  test: string;
  holds: boolean;
}

function signIn({ key, value, code }: Field): Sign | [] {
  if (/^(is_)?(ok|success|succeeded)$/.test(key) && typeof value === "boolean")
    return { test: `${code} === false`, holds: !value };
  const isSet = typeof value === "boolean" || isRecord(value) || (isText(value) && value !== "");
  if (/^(is_|has_)?(error|err|failed|errored|failure)$/.test(key) && isSet)
    return { test: code, holds: !!value };
  if (!KEYS.outcome.test(key) || !isWord(value)) return [];
  const word = FAILURE.exec(value)?.[0].toLowerCase();
  const test = `/${[...new Set(["err", "fail", word ?? "err"])].join("|")}/i.test(${code})`;
  return word || SUCCESS.test(value) ? { test, holds: !!word } : [];
}

export function signAmong(fields: Field[]): Sign | undefined {
  // A flag is surer than a word.
  const isFlag = ({ value }: Field): number => Number(typeof value === "boolean");
  const signs = fields.toSorted((left, right) => isFlag(right) - isFlag(left)).flatMap(signIn);
  return signs.find(({ holds }) => holds) ?? signs[0];
}

/** Tests for the failures that were seen, or else for one where success was. */
export function failureTest(signs: (Sign | undefined)[]): string | undefined {
  const seen = signs.map((sign) => sign?.holds && sign.test);
  return either("||", seen) ?? either("||", [signs.find(Boolean)?.test]);
}

/** The lists in a line hold earlier messages, unless they are lists of errors. */
export const ownFields = (node: Node): Field[] =>
  fieldsOf(node).filter(({ list }) => !list || /err/i.test(list));

export function messageIn(node: Node): Field | undefined {
  const worth = ({ code, value }: Field): number =>
    (/ /.test(value) ? 4 : 0) + (/err/i.test(code) ? 2 : 0) + (/message|msg/i.test(code) ? 1 : 0);
  return ownFields(node)
    .filter(({ key, value }) => KEYS.problem.test(key) && isText([value].flat()[0]) && value !== "")
    .sort((left, right) => worth(right) - worth(left))[0];
}

/** What gives an error its category: a status, or a word for it. */
export function kindIn(node: Node): { status?: string; code?: string } | undefined {
  const fields = ownFields(node);
  const status = nearest(fields, /status|code|http/, (value) => /^[45]\d\d$/.test(value));
  if (status) return { status: status.code };
  const texts = [messageIn(node) ?? [], fields].flat().filter(({ value }) => isText(value));
  const quoting = texts.find(({ value }) => /\s/.test(value) && STATUS.test(value));
  if (quoting) return { status: `${quoting.code}.match(${STATUS})[1]` };
  const named = texts.find(({ value }) => toProblem({ message: value }, "").category !== "unknown");
  if (named) return { code: named.code };
  const word = texts.find(({ value }) => SIGNED_OUT.test(value));
  return word && { status: `(${SIGNED_OUT}.test(${word.code}) ? 401 : undefined)` };
}

/** The fields of a `fail` for such nodes. */
export function problemOf(nodes: Node[], recalled?: string): Dictionary {
  const [messages, kinds] = [nodes.flatMap((node) => messageIn(node) ?? []), nodes.map(kindIn)];
  const quoted = isText(messages[0]?.value) && `${messages[0].code}.match(${STATUS})[1]`;
  const [codes, statuses] = [kinds.map((kind) => kind?.code), kinds.map((kind) => kind?.status)];
  const message = either(
    "??",
    messages.map(({ code }) => code),
  );
  return {
    message: message ?? "The agent reported an error.",
    status: either("??", statuses) ?? either("??", [quoted]),
    code: either("??", [...codes.filter((code) => `=${code}` !== message), recalled]),
  };
}

/** An error that has no line of its own, but sits in a field of an ordinary one. */
export function inlineErrorIn({ value, context, list }: Node): string | undefined {
  const isOwn = [MEANS.tool, MEANS.notice, MEANS.error].some((words) => words.test(context));
  return isOwn || list ? undefined : keyOf(value, /^error_(message|msg|text)$/, isText);
}
