// Finds the objects that name a tool call and give its input.
import { valueAt } from "../../../schema/value-at.js";
import { isRecord, parseJson } from "../../../templates/runtime/values.js";
import type { Dictionary } from "../../../templates/runtime/values.js";
import { either, fieldsOf, nearest } from "../lines/fields.js";
import { fieldOf, groupBy, isText, keyOf } from "../lines/shapes.js";
import type { Node } from "../lines/shapes.js";
import { KEYS, MEANS, PENDING, plain, wordsOf } from "../lines/words.js";

export interface Sighting {
  node: Node;
  /** The turn and the id, or a number of our own where there is no id. */
  call: string;
  idKey?: string;
  name: string;
  input: Dictionary;
  fields: Dictionary;
}

const isScalar = (value: unknown): boolean =>
  (isText(value) && value !== "") || typeof value === "number";
const isName = (value: unknown): boolean => isText(value) && /^[\w.:/-]{1,80}$/.test(value);
const asInput = (value: unknown): unknown => (isText(value) ? parseJson(value) : value);

export function idKeysOf({ value }: Pick<Node, "value">): string[] {
  const isId = (key: string): boolean =>
    KEYS.id.test(plain(key)) &&
    !KEYS.sessionId.test(plain(key)) &&
    !/parent|message|turn|run|event|uuid/i.test(key);
  const rank = (key: string): number =>
    /call|tool|exec|action|job|step|cmd/i.test(key) ? 0 : /^(n|seq|index|key)$/.test(key) ? 2 : 1;
  return Object.keys(value)
    .filter((key) => isId(key) && isScalar(value[key]))
    .sort((left, right) => rank(left) - rank(right));
}

/** A name for a call that states none: its type, or the key that wraps it. */
function impliedName(node: Node, wrappers: string[]): string {
  const { when } = (node.list ?? node.line).shape;
  const types = Object.keys(node.value).filter((key) =>
    Object.hasOwn(when, [...node.path, key].join(".")),
  );
  const kind = types
    .map((key) => node.value[key])
    .findLast((type) => isText(type) && !PENDING.test(type));
  const words = wordsOf(wrappers.at(-1) ?? kind ?? node.path.at(-1) ?? "");
  return (
    words.filter((word) => !MEANS.start.test(word) && !MEANS.finish.test(word)).join("_") || "tool"
  );
}

/** How a node names a call and gives its input, if it does. */
function describe(node: Node): Pick<Sighting, "name" | "input" | "fields"> | undefined {
  const { value } = node;
  const hasId = (path: string[]): boolean => idKeysOf({ value: valueAt(value, path) }).length > 0;
  // Without an id of its own, a node is only the envelope of whatever is deeper in it.
  const fields = fieldsOf(node).filter(
    ({ path, list }) =>
      !list && path.every((_, at) => path.length === 1 || hasId(path.slice(0, at)) === (at === 0)),
  );
  const given = value.method
    ? undefined
    : nearest(fields, KEYS.input, (inner) => isRecord(asInput(inner)));
  const named = nearest(fields, KEYS.name, isName);
  const wrappers = given?.path.slice(0, -1) ?? [];
  const context = [node.context, ...wrappers.flatMap(wordsOf)].join(" ");
  const [, wrapper] = /^Object\.values(\(.*?\)\[0\])/.exec(given?.code ?? "") ?? [];
  const name = named?.value ?? (wrapper ? wrappers.at(-1) : impliedName(node, wrappers));
  const nameField = either("", [named?.code ?? (wrapper && `Object.keys${wrapper}`)]) ?? name;
  if (given && (named || MEANS.tool.test(context))) {
    const input = isText(given.value) ? `=JSON.parse(${given.code})` : `=${given.code}`;
    return { name, input: asInput(given.value) as Dictionary, fields: { name: nameField, input } };
  }
  const work = /^(changes|items|todos|steps|query|pattern|url)$/;
  const hasWork =
    keyOf(value, KEYS.command) ?? keyOf(value, KEYS.path, isText) ?? keyOf(value, work);
  const isAnnounced =
    named?.path.length === 1 && !MEANS.finish.test(context) && !MEANS.progress.test(context);
  const isCall = MEANS.tool.test(context)
    ? hasWork || isAnnounced
    : hasWork && /^(tool|action)/.test(named?.key ?? "");
  return isCall
    ? { name, input: value, fields: { name: nameField, input: fieldOf(node) } }
    : undefined;
}

export const callOf = ({ line, value }: Node, key: string): string =>
  `${line.turn.number}:${value[key]}`;

export function sightingsIn(nodes: Node[]): Sighting[] {
  const found: Sighting[] = [];
  const known = new Set<string>();
  let outer: Node | undefined;
  for (const node of nodes) {
    const { path } = node.list && !outer?.list ? node.list : node;
    const isNear = outer?.line === node.line && (!outer.list || node.list === outer.list);
    if (isNear && path.join().startsWith(outer?.path.join() ?? "")) continue;
    const [described, [key = ""]] = [describe(node), idKeysOf(node)];
    if (described) found.push({ node, call: `#${found.length}`, ...described });
    if (described && /call|tool/i.test(key)) known.add(callOf(node, key));
    // What lies within a call, or within news of one, is no call of its own.
    if (described || known.has(callOf(node, key))) outer = node;
  }
  const lastUses = new Map(
    nodes.flatMap((node) => idKeysOf(node).map((key) => [callOf(node, key), node.line])),
  );
  // A call's id is its alone, and comes back in a later line.
  for (const group of groupBy(found, ({ node }) => node.source)) {
    const isOwn = (key: string): boolean =>
      groupBy(group, ({ node }) => callOf(node, key)).every((same) =>
        same.every(
          ({ name, node }) =>
            !(key in node.value) || (name === same[0].name && name !== node.value[key]),
        ),
      );
    const keys = [...new Set(group.flatMap(({ node }) => idKeysOf(node)))].filter(isOwn);
    const returns = (key: string): boolean =>
      group.some(({ node }) => (lastUses.get(callOf(node, key)) ?? node.line) !== node.line);
    const idKey = keys.find(returns) ?? keys[0] ?? "";
    for (const each of group.filter(({ node }) => isScalar(node.value[idKey])))
      Object.assign(each, { idKey, call: callOf(each.node, idKey) });
  }
  return found;
}
