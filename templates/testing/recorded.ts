// Plays bb's side of a recorded conversation to a bridge, and compares the outcome.
import type { Dictionary } from "../runtime/values.js";
import { Client } from "./host/client.js";
import type { Connection } from "./host/client.js";
import { demand, runChecks } from "./rules/results.js";
import type { ConformanceReport } from "./rules/results.js";
import { demandNo } from "./rules/rule.js";
import { WireCheck } from "./rules/wire-check.js";

export interface WireLine {
  dir: "runtime→bridge" | "bridge→runtime";
  message: Dictionary;
}

const count = (messages: Dictionary[], kind: string): number =>
  messages.flatMap(({ params }) => params?.deltas ?? []).filter((delta) => delta.kind === kind)
    .length;

export function checkRecording(
  connection: Connection,
  cell: string,
  recording: WireLine[],
  cwd: string,
  timeoutMs?: number,
): Promise<ConformanceReport> {
  const wire = new WireCheck();
  const client = new Client(connection, wire, timeoutMs);
  const sentBy = (dir: WireLine["dir"], lines = recording): Dictionary[] =>
    lines.filter((line) => line.dir === dir).map(({ message }) => message);
  const answers = sentBy("runtime→bridge").filter(({ method }) => !method);
  client.onRequest = () => answers.shift()?.result;

  const caughtUp = (lines: WireLine[]): Promise<unknown> => {
    const ended = count(sentBy("bridge→runtime", lines), "turn.boundary");
    return client.until(
      "the recorded turns to end",
      () => count(client.messages, "turn.boundary") >= ended,
    );
  };
  const play = async (): Promise<void> => {
    let providerThreadId: string | undefined;
    for (const [index, { dir, message }] of recording.entries()) {
      if (dir !== "runtime→bridge" || !message.method) continue;
      await caughtUp(recording.slice(0, index));
      const { params } = message;
      const live = {
        ...(params.cwd && { cwd }),
        ...(params.providerThreadId && { providerThreadId }),
      };
      const { result } = await client.request(message.method, { ...params, ...live });
      providerThreadId = result?.providerThreadId ?? providerThreadId;
    }
    await caughtUp(recording);
  };
  const sameTurns = (): void => {
    for (const kind of ["turn.open", "turn.boundary"]) {
      const [now, then] = [count(client.messages, kind), count(sentBy("bridge→runtime"), kind)];
      demand(now === then, `${kind} came ${now} times, and ${then} in the recording`);
    }
  };
  return runChecks([
    [`recorded/${cell}/replays`, play],
    [`recorded/${cell}/events-schema-valid`, () => demandNo({ wire }, "wire/schema")],
    [`recorded/${cell}/grammar`, () => wire.finish() && demandNo({ wire })],
    [`recorded/${cell}/turn-lifecycle`, sameTurns],
    [
      `recorded/${cell}/not-empty`,
      () => demand(count(client.messages, "item.open") > 0, "no row was opened"),
    ],
  ]);
}
