// Puts a recording in the agent's place, inside a bridge. Each message gets the lines that followed
// the most similar one.
import type { Provider } from "../../runtime/provider.js";
import type { AgentRecord } from "../../runtime/trace.js";
import type { Link, Listener } from "../../runtime/transport/transport.js";
import { isRecord, parseJson } from "../../runtime/values.js";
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
  let [last, isGone] = [-1, false];
  const play = (records: AgentRecord[]): void =>
    void setImmediate(() => {
      for (const record of records) {
        if (isGone) return;
        isGone = "exit" in record;
        playTo(listener, "out" in record ? { out: renamed(record.out, ids) } : record, stderr);
      }
    });
  play(opening);
  return {
    send(message) {
      const line = typeof message === "string" ? message : JSON.stringify(message);
      const exchange = line.includes(HANG) ? undefined : closest(exchanges, line, last);
      if (!exchange) return;
      last = exchanges.indexOf(exchange);
      const now = line.match(UUID);
      exchange.sent.match(UUID)?.forEach((id, at) => ids.set(id, now?.[at] ?? id));
      const [before, after] = [parseJson(exchange.sent), parseJson(line)];
      if (before?.method) ids.set(before.id, after?.id);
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
function closest(exchanges: Exchange[], line: string, last: number): Exchange | undefined {
  const wordsOf = (text: string): Set<string> => new Set(text.replace(UUID, "").match(/[\w/]+/g));
  const words = wordsOf(line);
  const inTurn = [...exchanges.slice(last + 1), ...exchanges.slice(0, last + 1)];
  const scores = inTurn.map(({ sent }) => {
    const theirs = [...wordsOf(sent)];
    const shared = theirs.filter((word) => words.has(word)).length;
    const isSameMethod = parseJson(sent)?.method === parseJson(line)?.method;
    return (
      (2 * shared) / (theirs.length + words.size) +
      (isSameMethod && parseJson(line)?.method ? 1 : 0)
    );
  });
  const best = Math.max(ALIKE, ...scores);
  return inTurn[scores.indexOf(best)];
}
