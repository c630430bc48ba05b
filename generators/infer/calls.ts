// Finds tool calls, and follows their ids to their output and results.
import { valueAt } from "../../schema/value-at.js";
import { isRecord, parseJson } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import type { Guess } from "./guess.js";
import { failureTest } from "./outcome.js";
import { fieldOf, groupBy, isText, keyOf } from "./shapes.js";
import type { Line, Node } from "./shapes.js";
import { callField, wrapperIn } from "./wrappers.js";
import { KEYS, MEANS, PENDING, plain, wordsOf } from "./words.js";

export interface Calls {
  guesses: Guess[];
  /** An example of each tool's input, by name. */
  inputs: Map<string, Dictionary>;
  /** The nodes that are about a call, and so hold no reply. */
  claimed: Set<Node>;
}

interface Sighting {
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
const depthOf = (node: Node): number =>
  node.path.length + (node.list ? node.list.path.length + 2 : 0);

function idKeysOf({ value }: Pick<Node, "value">): string[] {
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

/** The path of the nearest field with a meaning, short of a call's input and of other calls. */
function nearest(
  value: Dictionary,
  meaning: RegExp,
  test: (field: unknown) => boolean,
): string[] | undefined {
  const queue = [{ holder: value, path: [] as string[] }];
  for (const { holder, path } of queue) {
    const key = keyOf(holder, meaning, test);
    if (key !== undefined) return [...path, key];
    for (const [name, inner] of Object.entries(holder)) {
      const isOwn =
        isRecord(inner) && !KEYS.input.test(plain(name)) && idKeysOf({ value: inner }).length === 0;
      if (isOwn && path.length < 4) queue.push({ holder: inner, path: [...path, name] });
    }
  }
  return undefined;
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
  // Without an id of its own, a node is only the envelope of whatever is deeper in it.
  const reach = (path: string[] | undefined): string[] | undefined =>
    path && (path.length === 1 || idKeysOf(node).length > 0) ? path : undefined;
  const inputPath =
    "method" in value
      ? undefined
      : reach(nearest(value, KEYS.input, (inner) => isRecord(asInput(inner))));
  const wrappers = inputPath?.slice(0, -1) ?? [];
  const namePath = reach(nearest(value, KEYS.name, isName));
  const context = [node.context, ...wrappers.flatMap(wordsOf)].join(" ");
  const wrapper = inputPath && wrapperIn(node, inputPath);
  const name = namePath ? valueAt(value, namePath) : (wrapper?.name ?? impliedName(node, wrappers));
  const unstated = wrapper ? `=Object.keys(${wrapper.holder})[0]` : name;
  const nameField = namePath ? fieldOf(node, ...namePath) : unstated;
  if (inputPath && (namePath || MEANS.tool.test(context))) {
    const [given, field] = [valueAt(value, inputPath), callField(node, inputPath)];
    const input = isText(given) ? `=JSON.parse(${field.slice(1)})` : field;
    return { name, input: asInput(given) as Dictionary, fields: { name: nameField, input } };
  }
  const work = /^(changes|items|todos|steps|query|pattern|url)$/;
  const hasWork =
    keyOf(value, KEYS.command) ?? keyOf(value, KEYS.path, isText) ?? keyOf(value, work);
  const isAnnounced =
    namePath?.length === 1 && !MEANS.finish.test(context) && !MEANS.progress.test(context);
  const isCall = MEANS.tool.test(context)
    ? hasWork || isAnnounced
    : hasWork && /^(tool|action)/.test(namePath?.[0] ?? "");
  return isCall
    ? { name, input: value, fields: { name: nameField, input: fieldOf(node) } }
    : undefined;
}

/** The fields that say how a call ended. */
function resultOf(nodes: Node[]): Dictionary {
  const find = (meaning: RegExp, test: (field: unknown) => boolean): string | undefined => {
    // Each tool may put it in a place of its own.
    const places = nodes.flatMap((node) => {
      const path = nearest(node.value, meaning, test);
      return path ? callField(node, path).slice(1) : [];
    });
    return places.length > 0 ? `=${[...new Set(places)].slice(0, 4).join(" ?? ")}` : undefined;
  };
  const fields = {
    text:
      find(KEYS.output, (field) => isText(field) || Array.isArray(field)) ??
      find(KEYS.output, isRecord),
    exitCode: find(KEYS.exitCode, (field) => Number.isInteger(field) && (field as number) < 200),
    failed: failureTest(nodes),
  };
  return Object.fromEntries(Object.entries(fields).filter(([, field]) => field));
}

/** Of sources that tell of the same calls, takes the best until every call is told once. */
function cover<T extends { node: Node; call: string }>(
  found: T[],
  cost: (group: T[]) => number,
): T[][] {
  const told = new Set<string>();
  return groupBy(found, ({ node }) => node.source)
    .map((group) => ({ group, price: cost(group) }))
    .sort((left, right) => left.price - right.price)
    .flatMap(({ group }) => {
      const isNew = group.some(({ call }) => !told.has(call));
      for (const { call } of group) told.add(call);
      return isNew ? [group] : [];
    });
}

export function findCalls(lines: Line[], asking: Set<Line>): Calls {
  const nodes = lines.flatMap((line) => line.nodes);
  const sightings: Sighting[] = [];
  for (const [index, node] of nodes.entries()) {
    const outer = sightings.at(-1)?.node;
    const isInside =
      outer?.line === node.line &&
      (outer.list ? node.list === outer.list : true) &&
      (node.list && !outer.list ? node.list.path : node.path)
        .join(".")
        .startsWith(outer.path.join("."));
    const described = isInside ? undefined : describe(node);
    const [idKey] = idKeysOf(node);
    if (described)
      sightings.push({
        node,
        idKey,
        call: `${node.line.turn}:${idKey ? node.value[idKey] : `#${index}`}`,
        ...described,
      });
  }
  // A request for permission repeats a call that is announced elsewhere, unless it is the only word of it.
  const elsewhere = new Set(
    sightings.filter(({ node }) => !asking.has(node.line)).map(({ call }) => call),
  );
  const announced = sightings.filter(
    ({ node, call }) => !asking.has(node.line) || !elsewhere.has(call),
  );
  const withIds = announced.filter(({ idKey }) => idKey);
  const isEnding = ({ node }: { node: Node }): boolean => MEANS.finish.test(node.context);
  const all = withIds.length > 0 ? withIds : announced;
  const candidates = all.filter((each) => each.idKey || !isEnding(each) || all.every(isEnding));
  const isEmpty = (group: Sighting[]): boolean =>
    group.every(({ input }) => Object.keys(input).length === 0);
  const starts = cover(candidates, (group) => {
    const [first] = group as [Sighting];
    return (
      (isEmpty(group) ? 100 : 0) +
      (isEnding(first) ? 20 : 0) +
      (MEANS.progress.test(first.node.context) ? 10 : 0) +
      depthOf(first.node)
    );
  });
  const startSources = new Set(starts.map(([first]) => first?.node.source));

  // Whatever names a call's id after its start is about that call.
  const startNodes = new Map(starts.flat().map((sighting) => [sighting.node, sighting.call]));
  const started = new Set<string>();
  let latest = "";
  const mentions = nodes.flatMap((node) => {
    const idKey = idKeysOf(node).find((key) => started.has(`${node.line.turn}:${node.value[key]}`));
    const start = startNodes.get(node);
    if (start) started.add((latest = start));
    const isAnonymous =
      withIds.length === 0 &&
      started.size > 0 &&
      !start &&
      node.path.length <= 1 &&
      MEANS.tool.test(node.context);
    if (asking.has(node.line) || startSources.has(node.source) || (!idKey && !isAnonymous))
      return [];
    return { node, idKey, call: idKey ? `${node.line.turn}:${node.value[idKey]}` : latest };
  });
  const last = new Map(mentions.map(({ call, node }) => [call, node.source]));
  const isProgress = ({ node, call }: (typeof mentions)[number]): boolean =>
    !isEnding({ node }) && last.get(call) !== node.source;
  const bySource = groupBy(mentions, ({ node }) => node.source);
  const ends = cover(bySource.filter((group) => !group.some(isProgress)).flat(), (group) => {
    const sources = group.map(({ node }) => node);
    return (Object.keys(resultOf(sources)).length > 0 ? 0 : 50) + depthOf(sources[0] as Node);
  });
  const ended = new Set(ends.flat().map(({ call }) => call));

  const idOf = ({ node, idKey }: { node: Node; idKey?: string }): Dictionary =>
    idKey ? { id: fieldOf(node, idKey) } : {};
  const guesses: Guess[] = starts.map((group) => {
    const [first] = group as [Sighting];
    const own = group.map(({ node }) => node);
    const result = group.some(({ call }) => ended.has(call))
      ? undefined
      : { ...idOf(first), ...resultOf(own) };
    const doubt =
      result && !result.text && !isEnding(first)
        ? "No later line tells how this call ends, so it is shown as finished at once."
        : undefined;
    return {
      nodes: own,
      verbs: { call: { ...idOf(first), ...first.fields }, result },
      doubt,
      needs: first.idKey,
    };
  });
  for (const group of ends) {
    const [first] = group as [(typeof mentions)[number]];
    const own = group.map(({ node }) => node);
    // A line that both names a call and ends it may be the only one for some calls.
    const again = first.idKey ? describe(first.node)?.fields : undefined;
    guesses.push({
      nodes: own,
      verbs: { result: { ...idOf(first), ...again, ...resultOf(own) } },
      needs: first.idKey,
    });
  }
  for (const group of bySource.filter((each) => each.some(isProgress))) {
    const [first] = group as [(typeof mentions)[number]];
    const own = group.map(({ node }) => node);
    const { text } = resultOf(own);
    if (!text || own[0]?.list || !MEANS.progress.test(first.node.context)) continue;
    const isCumulative = /partial|aggregat|total|snapshot/i.test(text);
    guesses.push({
      nodes: own,
      verbs: { output: { ...idOf(first), [isCumulative ? "snapshot" : "delta"]: text } },
    });
  }

  const inputs = new Map<string, Dictionary>();
  for (const { name, input } of starts.flat()) inputs.set(name, { ...inputs.get(name), ...input });
  return { guesses, inputs, claimed: new Set([...sightings, ...mentions].map(({ node }) => node)) };
}
