// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Puts a recording in the agent's place, inside a bridge. Each message gets the lines that followed
// the most similar one.
import type { Provider } from "../../../src/runtime/provider.js";
import type { AgentRecord } from "../../../src/runtime/trace.js";
import type { Link, Listener } from "../../../src/runtime/transport/transport.js";
import { isRecord, parseJson } from "../../../src/runtime/values.js";
import { HANG } from "../fixture.js";
import type { Exchange, Playback } from "../fixture.js";
import { playTo } from "./player.js";
import { UUID } from "./sent.js";

const ALIKE = 0.4;

export function playBack(provider: Provider, playback: Playback): void {
  provider.checkVersion = undefined;
  provider.transport = {
    ...provider.transport,
    check() {},
    launch: async ({ prompt }, listener) =>
      start(
        prompt.text.includes(HANG) ? { ...playback, exchanges: [], opening: [] } : playback,
        listener,
      ),
  };
}

function start({ opening, exchanges }: Playback, listener: Listener): Link {
  const stderr: string[] = [];
  /** What the bridge now calls each id of the recording. */
  const ids = new Map<unknown, unknown>();
  let last: Exchange | undefined;
  let isGone = false;
  const play = (records: AgentRecord[], isRecorded = true): void =>
    void setImmediate(() => {
      for (const record of records) {
        if (isGone) return;
        isGone = "exit" in record;
        playTo(
          listener,
          isRecorded && "out" in record ? { out: renamed(record.out, ids) } : record,
          stderr,
        );
      }
    });
  play(opening);
  return {
    send(message) {
      const line = typeof message === "string" ? message : JSON.stringify(message);
      const { id, method } = parseJson(line) ?? {};
      const known = exchanges.filter(({ sent }) => parseJson(sent)?.method === method);
      if (line.includes(HANG)) return;
      const exchange = closest(known, line, known.indexOf(last as Exchange), method ? 0 : ALIKE);
      // A request that was never recorded, such as one to resume, is granted.
      if (!exchange)
        return void (
          method &&
          id !== undefined &&
          play([{ out: JSON.stringify({ id, result: {} }) }], false)
        );
      last = exchange;
      const now = line.match(UUID);
      exchange.sent.match(UUID)?.forEach((uuid, at) => ids.set(uuid, now?.[at] ?? uuid));
      if (method) ids.set(parseJson(exchange.sent).id, id);
      play(exchange.heard);
    },
    prompted() {},
    close: async () => void (isGone = true),
  };
}

function renamed(line: string, ids: Map<unknown, unknown>): string {
  const text = line.replace(UUID, (id) => String(ids.get(id) ?? id));
  const event = parseJson(text);
  const isAnswer = isRecord(event) && !event.method && ids.has(event.id);
  return isAnswer ? JSON.stringify({ ...event, id: ids.get(event.id) }) : text;
}

/** Of equals, the first after `last`. */
function closest(
  exchanges: Exchange[],
  line: string,
  last: number,
  least: number,
): Exchange | undefined {
  const wordsOf = (text: string): Set<string> => new Set(text.replace(UUID, "").match(/[\w/]+/g));
  const words = wordsOf(line);
  const inTurn = [...exchanges.slice(last + 1), ...exchanges.slice(0, last + 1)];
  const scores = inTurn.map(({ sent }) => {
    const theirs = [...wordsOf(sent)];
    const shared = theirs.filter((word) => words.has(word)).length;
    return (2 * shared) / (theirs.length + words.size);
  });
  const best = Math.max(least, ...scores);
  return inTurn[scores.indexOf(best)];
}
