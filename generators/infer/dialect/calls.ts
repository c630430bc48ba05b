// Follows each tool call from its start, by its id, to its output and its result.
import type { Dictionary } from "../../../templates/runtime/values.js";
import { claimOf } from "../guess.js";
import type { Guess, Refuted } from "../guess.js";
import { telling } from "../lines/fields.js";
import { fieldOf, groupBy } from "../lines/shapes.js";
import type { Group, Line, Node } from "../lines/shapes.js";
import { MEANS } from "../lines/words.js";
import { addsTo, resultOf, toldBy } from "./results.js";
import type { Told } from "./results.js";
import { callOf, idKeysOf, sightingsIn } from "./sightings.js";
import type { Sighting } from "./sightings.js";

export interface Call extends Sighting {
  /** Of all the lines that name it, what the one that says most has to say. */
  end?: Told;
}

export interface Calls {
  guesses: Guess[];
  calls: Call[];
  /** The nodes that are about a call, and so hold no reply. */
  claimed: Set<Node>;
}

interface Mention extends Told {
  call: string;
  idKey?: string;
}

const depthOf = (node: Node): number =>
  node.path.length + (node.list ? node.list.path.length + 2 : 0);
const isEnding = ({ node }: { node: Node }): boolean => MEANS.finish.test(node.context);
const nodesOf = (group: Group<{ node: Node }>): Group<Node> =>
  group.map(({ node }) => node) as Group<Node>;
const idOf = ({ node, idKey }: Mention | Sighting): Dictionary =>
  idKey ? { id: fieldOf(node, idKey) } : {};

/** Of sources that tell of the same calls, takes the best until every call is told once. */
function cover<T extends { node: Node; call: string }>(
  groups: Group<T>[],
  cost: (group: Group<T>) => number,
): Group<T>[] {
  const told = new Set<string>();
  return groups
    .map((group) => ({ group, price: cost(group) }))
    .sort((left, right) => left.price - right.price)
    .flatMap(({ group }) => {
      const isNew = group.some(({ call }) => !told.has(call));
      for (const { call } of group) told.add(call);
      return isNew ? [group] : [];
    });
}

function startsOf(sightings: Sighting[], asking: Set<Line>): Group<Sighting>[] {
  // A request for permission repeats a call that is announced elsewhere, unless it is the only word of it.
  const elsewhere = new Set(
    sightings.filter(({ node }) => !asking.has(node.line)).map(({ call }) => call),
  );
  const announced = sightings.filter(
    ({ node, call }) => !asking.has(node.line) || !elsewhere.has(call),
  );
  const all = announced.some(({ idKey }) => idKey)
    ? announced.filter(({ idKey }) => idKey)
    : announced;
  const hasStarts = !all.every(isEnding);
  const candidates = all.filter((each) => each.idKey || !isEnding(each) || !hasStarts);
  return cover(
    groupBy(candidates, ({ node }) => node.source),
    (group) =>
      (group.every(({ input }) => Object.keys(input).length === 0) ? 100 : 0) +
      (isEnding(group[0]) ? 20 : 0) +
      (MEANS.progress.test(group[0].node.context) ? 10 : 0) +
      depthOf(group[0].node),
  );
}

/** Whatever names a call's id from its start on is about that call. */
function mentionsOf(nodes: Node[], starts: Sighting[]): Mention[] {
  const startAt = new Map(starts.map((sighting) => [sighting.node, sighting]));
  const hasIds = starts.some(({ idKey }) => idKey);
  const started = new Set<string>();
  let latest: string | undefined;
  return nodes.flatMap((node) => {
    const start = startAt.get(node);
    if (start) started.add((latest = start.call));
    const idKey = start?.idKey ?? idKeysOf(node).find((key) => started.has(callOf(node, key)));
    const isAnonymous =
      !hasIds && (start || (node.path.length <= 1 && MEANS.tool.test(node.context)));
    const call = idKey ? callOf(node, idKey) : isAnonymous && latest;
    return call ? { ...toldBy(node), idKey, call } : [];
  });
}

export function findCalls(lines: Line[], asking: Set<Line>, refuted: Refuted): Calls {
  const nodes = lines.flatMap((line) => line.nodes);
  const sightings = sightingsIn(nodes);
  const starts = startsOf(sightings, asking);
  const startSources = new Set(starts.map(([{ node }]) => node.source));
  const mentions = mentionsOf(nodes, starts.flat()).filter(({ node }) => !asking.has(node.line));
  const isStart = ({ node }: Mention): boolean => startSources.has(node.source);

  // Only a call's last word ends it: a line is early if a later one has news.
  const early = new Set<Mention>();
  const lasts = new Map<string, Mention>();
  for (const group of groupBy(mentions, ({ call }) => call)) {
    const own = group.every(isStart) ? group : group.filter((each) => !isStart(each));
    for (const [at, mention] of own.entries()) {
      const isOutdone = (later: Mention): boolean =>
        later.node.line !== mention.node.line &&
        (later.node.source === mention.node.source ||
          addsTo(mention, later) ||
          (isEnding(later) && !isEnding(mention) && !addsTo(later, mention)));
      if (own.slice(at + 1).some(isOutdone)) early.add(mention);
      else if (!lasts.has(mention.call)) lasts.set(mention.call, mention);
    }
  }
  const resultGuess = (group: Group<Mention>, more?: Dictionary): Guess => {
    const [before = [], last = []] = [true, false].map((is) =>
      group.filter((each) => early.has(each) === is),
    );
    const result = { ...idOf(group[0]), ...more, ...resultOf(last.length > 0 ? last : group) };
    const test =
      before.length > 0
        ? telling(
            last.map(({ node }) => node),
            before.map(({ node }) => node),
          )
        : undefined;
    return { nodes: nodesOf(group), verbs: { result }, needs: group[0].idKey, if: test };
  };

  const sources = groupBy(
    mentions.filter((each) => !isStart(each)),
    ({ node }) => node.source,
  );
  const isEarly = (each: Mention): boolean => early.has(each);
  const mayEnd = (group: Group<Mention>): boolean =>
    !refuted.has(claimOf("result", group[0].node.line.shape)) &&
    group.some((each) => !isEarly(each) && (!each.node.line.turn.isStopped || isEnding(each)));
  const ends = cover(
    sources.filter(mayEnd),
    (group) =>
      (group.some(isEarly) ? 100 : 0) +
      (group.some(({ codes, sign }) => codes.text ?? sign) ? 0 : 50) +
      depthOf(group[0].node),
  );
  const ended = new Set(ends.flat().map(({ call }) => call));
  const described = new Map(sightings.map(({ node, fields }) => [node, fields]));
  // A line that both names a call and ends it may be the only one for some calls.
  const guesses = ends.map((group) =>
    resultGuess(group, group[0].idKey ? described.get(group[0].node) : undefined),
  );

  for (const group of starts) {
    const [first] = group;
    guesses.push({
      nodes: nodesOf(group),
      verbs: { call: { ...idOf(first), ...first.fields } },
      needs: first.idKey,
    });
    const own = mentions.filter(({ node }) => node.source === first.node.source);
    if (own.length === 0 || group.some(({ call }) => ended.has(call))) continue;
    const guess = resultGuess(own as Group<Mention>);
    const doubt = "No later line tells how this call ends, so it is shown as finished at once.";
    guesses.push(guess.verbs.result.text || isEnding(first) ? guess : { ...guess, doubt });
  }
  for (const group of sources) {
    const pieces = group.filter((each) => isEarly(each) && each.text);
    const { text } = resultOf(pieces);
    const isProgress =
      MEANS.progress.test(group[0].node.context) ||
      pieces.length > groupBy(pieces, ({ call }) => call).length;
    if (!text || group[0].node.list || !isProgress) continue;
    const pairs = groupBy(pieces, ({ call }) => call).flatMap((own) =>
      own.slice(1).map((each, at) => each.text?.startsWith(own[at]?.text ?? "")),
    );
    const isCumulative =
      pairs.length > 0 ? pairs.every(Boolean) : /partial|aggregat|total|snapshot/i.test(text);
    const output = { ...idOf(group[0]), [isCumulative ? "snapshot" : "delta"]: text };
    const isEnd = guesses.some((guess) => guess.nodes[0] === group[0].node && !guess.if);
    if (!isEnd) guesses.push({ nodes: nodesOf(group), verbs: { output } });
  }

  const calls = groupBy(
    sightings.filter(({ node }) => startSources.has(node.source)),
    ({ call }) => call,
  ).map((group) => ({ ...(group.at(-1) as Sighting), end: lasts.get(group[0].call) }));
  return { guesses, calls, claimed: new Set([...sightings, ...mentions].map(({ node }) => node)) };
}
