// Finds the agent's id for a session: best of all, the value that another launch is given back.
import type { Guess } from "../guess.js";
import type { Run } from "../lines/observe.js";
import { fieldOf, groupBy, isText, keyOf, outside } from "../lines/shapes.js";
import type { Node } from "../lines/shapes.js";
import { KEYS, MEANS, plain, UUID } from "../lines/words.js";

export const SESSION_FLAG: RegExp =
  /^-*(resume|continue|(session|thread|conversation|chat)(.?id)?)$/i;

export interface Session {
  guesses: Guess[];
  /** Each id that was printed, and whether the agent made it up without being given it. */
  ids: Map<string, boolean>;
}

type KeyIn = (node: Node, run: Run) => string | undefined;

const isGiven = ({ argv }: Run, id: string): boolean => argv.some((arg) => arg.includes(id));
const byName: KeyIn = ({ value }) => keyOf(value, KEYS.sessionId, isText);
const byContext: KeyIn = ({ value, context, path }, { lines }) => {
  const isAbout = MEANS.session.test(context) && !MEANS.tool.test(context);
  const key = isAbout ? keyOf(value, /^(id|uuid)$/, isText) : undefined;
  // An id that every line has, each its own, is the line's.
  const ids = new Set(lines.flatMap((line) => line.value[key ?? ""] ?? []));
  return path.length === 0 && ids.size > 1 && ids.size === lines.length ? undefined : key;
};

export function findSession(runs: Run[]): Session {
  const flags = new Map(runs.flatMap(({ pairs }) => pairs.map(({ flag, value }) => [value, flag])));
  const isNamed = runs.some((run) => outside(run.lines).some((node) => byName(node, run)));
  const byReturn: KeyIn = ({ value }, run) =>
    Object.keys(value).find((key) => {
      const [id, flag] = [value[key], flags.get(value[key])];
      if (flag === undefined || /^-m|model|[\s/]/i.test(flag + key + id) || isGiven(run, id))
        return false;
      const isOnlyLead = !isNamed && /\d/.test(id);
      return SESSION_FLAG.test(flag) || KEYS.id.test(plain(key)) || UUID.test(id) || isOnlyLead;
    });
  const firstsBy = (keyIn: KeyIn): { run: Run; node: Node; key: string }[] =>
    runs.flatMap((run) => {
      const node = outside(run.lines).find((each) => keyIn(each, run));
      return node ? { run, node, key: keyIn(node, run) ?? "" } : [];
    });
  const [proof] = firstsBy(byReturn);
  const byProof: KeyIn = ({ value, source }) => {
    const isThere =
      proof && (source === proof.node.source || KEYS.sessionId.test(plain(proof.key)));
    return isThere && isText(value[proof.key]) ? proof.key : undefined;
  };
  const firsts = [byProof, byName, byContext].map(firstsBy).find(({ length }) => length > 0) ?? [];
  const ids = new Map<string, boolean>();
  for (const {
    run,
    node: { value },
    key,
  } of firsts)
    ids.set(value[key], ids.get(value[key]) || !isGiven(run, value[key]));
  const guesses = groupBy(firsts, ({ node }) => node.source).map(([{ node, key }]): Guess => ({
    nodes: [node],
    verbs: { session: fieldOf(node, key) },
  }));
  return { guesses, ids };
}
