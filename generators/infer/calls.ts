// Finds tool calls, and follows their ids to their output and results.
import { isRecord, parseJson } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import type { Guess } from "./guess.js";
import { failureTest } from "./outcome.js";
import { fieldOf, groupBy, isText, keyOf } from "./shapes.js";
import type { Line, Node } from "./shapes.js";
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

function idKeysOf({ value }: Node): string[] {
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

/** How a node names a call and gives its input, if it does. */
function describe(node: Node): Pick<Sighting, "name" | "input" | "fields"> | undefined {
  const { value, context } = node;
  const wrapper = keyOf(
    value,
    /^(function|tool|call|action|tool_call)$/,
    (inner) => isRecord(inner) && !!keyOf(inner, KEYS.name, isName) && !keyOf(inner, KEYS.id),
  );
  const [holder, at] = wrapper ? [value[wrapper], [wrapper]] : [value, []];
  const nameKey = keyOf(holder, KEYS.name, isName);
  const inputKey = keyOf(
    holder,
    KEYS.input,
    (inner) => isRecord(asInput(inner)) && !("method" in holder),
  );
  const types = Object.keys((node.list ?? node.line).shape.when).filter(
    (path) => path.split(".").length === node.path.length + 1,
  );
  const kind = types
    .map((path) => value[path.split(".").at(-1) ?? ""])
    .findLast((type) => isText(type) && !PENDING.test(type));
  const own =
    wordsOf(kind ?? node.path.at(-1) ?? "tool")
      .filter((word) => !MEANS.start.test(word) && !MEANS.finish.test(word))
      .join("_") || "tool";
  const name = nameKey
    ? { name: holder[nameKey], field: fieldOf(node, ...at, nameKey) }
    : { name: own, field: own };
  if (inputKey && (nameKey || MEANS.tool.test(context))) {
    const input = fieldOf(node, ...at, inputKey);
    const field = isText(holder[inputKey]) ? `=JSON.parse(${input.slice(1)})` : input;
    return {
      name: name.name,
      input: asInput(holder[inputKey]) as Dictionary,
      fields: { name: name.field, input: field },
    };
  }
  const hasWork =
    keyOf(value, KEYS.command) ??
    keyOf(value, KEYS.path, isText) ??
    keyOf(value, /^(changes|items|todos|steps|query|pattern|url)$/);
  const isCall =
    MEANS.tool.test(context) &&
    (hasWork ?? (nameKey && !MEANS.finish.test(context) && !MEANS.progress.test(context)));
  if (!isCall && !(nameKey && hasWork && /^(tool|action)/.test(nameKey))) return undefined;
  return { name: name.name, input: value, fields: { name: name.field, input: fieldOf(node) } };
}

/** The fields that say how a call ended. */
function resultOf(nodes: Node[]): Dictionary {
  const [first] = nodes as [Node];
  const merged: Dictionary = Object.assign(
    {},
    ...nodes.map(({ value }) =>
      Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)),
    ),
  );
  const find = (
    holder: Dictionary,
    meaning: RegExp,
    test: (field: unknown) => boolean,
    depth = 0,
  ): string[] | undefined => {
    const direct = keyOf(holder, meaning, test);
    const inner =
      depth < 2
        ? keyOf(holder, /result|output|response|outcome|observation|data/, isRecord)
        : undefined;
    const deeper = !direct && inner && find(holder[inner], meaning, test, depth + 1);
    return direct ? [direct] : deeper ? [inner, ...deeper] : undefined;
  };
  const text =
    find(merged, KEYS.output, (field) => isText(field) || Array.isArray(field)) ??
    find(merged, KEYS.output, isRecord);
  const exitCode = find(
    merged,
    KEYS.exitCode,
    (field) => Number.isInteger(field) && (field as number) < 200,
  );
  const failed = failureTest(nodes);
  const fields = {
    text: text && fieldOf(first, ...text),
    exitCode: exitCode && fieldOf(first, ...exitCode),
    failed,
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
  const announced = sightings.filter(({ node }) => !asking.has(node.line));
  const withIds = (announced.length > 0 ? announced : sightings).filter(({ idKey }) => idKey);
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
  const mentions = nodes.flatMap((node) => {
    const idKey = idKeysOf(node).find((key) => started.has(`${node.line.turn}:${node.value[key]}`));
    const start = startNodes.get(node);
    if (start) started.add(start);
    const isAnonymous =
      withIds.length === 0 &&
      started.size > 0 &&
      !start &&
      node.path.length <= 1 &&
      MEANS.tool.test(node.context);
    if (asking.has(node.line) || startSources.has(node.source) || (!idKey && !isAnonymous))
      return [];
    return {
      node,
      idKey,
      call: idKey ? `${node.line.turn}:${node.value[idKey]}` : `${node.line.turn}:${started.size}`,
    };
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
