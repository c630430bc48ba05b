import { isRecord } from "../../templates/runtime/values.js";
import { fieldOf, isText, keyOf } from "./shapes.js";
import type { Node } from "./shapes.js";
import { FAILURE, KEYS, SUCCESS } from "./words.js";

/** An expression that is true when such a node tells of a failure. */
export function failureTest(nodes: Node[]): string | undefined {
  const find = (meaning: RegExp, test: (field: unknown) => boolean): string | undefined => {
    const node = nodes.find(({ value }) => keyOf(value, meaning, test));
    return node && fieldOf(node, keyOf(node.value, meaning, test) ?? "");
  };
  const isFlag = (field: unknown): boolean => typeof field === "boolean";
  const flag = find(/^(is_|has_)?(error|err|failed|errored)$/, isFlag);
  const success = find(/^(is_)?(ok|success|succeeded)$/, isFlag);
  const word = find(
    /^(status|state|outcome|subtype|reason|result)$/,
    (field) => isText(field) && field.length < 40 && (SUCCESS.test(field) || FAILURE.test(field)),
  );
  const error = find(/^err(or)?$/, (field) => isRecord(field) || (isText(field) && field !== ""));
  return (
    flag ??
    (success && `${success} === false`) ??
    (word && `=/^(err|fail)/i.test(${word.slice(1)})`) ??
    error
  );
}

/** The fields of a `fail` or `warn` for such nodes. */
export function problemOf(nodes: Node[]): { message: string; status?: string } {
  const places = nodes.flatMap((node) => {
    const inner = keyOf(node.value, /^(error|err|cause|data|params|payload)$/, isRecord);
    return [
      ...(inner ? [{ node, at: [inner], value: node.value[inner] }] : []),
      { node, at: [] as string[], value: node.value },
    ];
  });
  const find = (meaning: RegExp, test: (field: unknown) => boolean): string | undefined => {
    const place = places
      .toSorted((left, right) => right.at.length - left.at.length)
      .find(({ value }) => keyOf(value, meaning, test));
    return place && fieldOf(place.node, ...place.at, keyOf(place.value, meaning, test) ?? "");
  };
  const message =
    find(KEYS.problem, (field) => isText(field) && field.includes(" ")) ??
    find(KEYS.problem, isText);
  if (!message) return { message: "The agent reported an error." };
  const status = find(
    /status|code/,
    (field) => typeof field === "number" && field >= 400 && field < 600,
  );
  return {
    message,
    status: status ?? `=${message.slice(1)}.match(/\\b(40[0-3]|429|5\\d\\d)\\b/)[1]`,
  };
}
