// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Plays a transcript that has both sides: bb's is repeated, and what the bridge sends is compared.
import { basename } from "node:path";
import { setImmediate as nextTask } from "node:timers/promises";
import type { Sink } from "../../../src/runtime/contract/sink.js";
import type { Provider } from "../../../src/runtime/provider.js";
import type { BbRecord, TraceRecord } from "../../../src/runtime/trace.js";
import { Scratch } from "../../../src/runtime/transport/scratch.js";
import type { LaunchContext, Link } from "../../../src/runtime/transport/transport.js";
import type { Dictionary, Loose } from "../../../src/runtime/values.js";
import { Player } from "./player.js";
import { ATTACHMENT, Comparison, launchRecords, mcpOf } from "./sent.js";
import type { TranscriptLine } from "./transcript.js";

export class Repeater {
  readonly player: Player;
  readonly comparison: Comparison;
  private readonly provider: Provider;
  private readonly found: string[];
  /** The ids that the fork recipe gave, in order. */
  private readonly copies: string[];
  private readonly handles = new Map<string, string>();
  private readonly calls = new Map<string, (answer: Loose) => void>();
  private readonly attachments = new Scratch();
  /** Those that the bridge has begun, less those that the transcript has come to. */
  private launches = 0;
  private context?: LaunchContext;
  /** Ends the launch's wait for its agent to go. */
  private release?: () => void;

  constructor(provider: Provider, lines: TranscriptLine[], onReports?: Sink["report"]) {
    const records = lines.map(({ record }) => record);
    this.provider = provider;
    this.player = new Player(provider, (context) => this.launch(context), onReports);
    this.comparison = new Comparison(records);
    this.found = records.flatMap((record) => ("found" in record ? record.found : []));
    this.copies = records.flatMap((record) =>
      "bb" in record && record.bb === "recipe" && record.name === "fork" ? record.result : [],
    );
  }

  /** Gives a promise only when there is something to wait for, as most lines need none. */
  play(record: TraceRecord, line: number): Promise<unknown> | undefined {
    const { player, comparison } = this;
    if ("out" in record) return void player.hear({ out: comparison.asNow(record.out) });
    if ("err" in record || "broken" in record) return void player.hear(record);
    // What the lines so far have set going comes first.
    return nextTask().then(async () => {
      // The launch before this one was given up on, and has no exit.
      if ("spawn" in record && this.launches-- <= 0) await nextTask(this.release?.());
      if ("bb" in record) await this.repeat(record);
      else if ("silence" in record) player.thread?.expire();
      else if ("spawn" in record || "in" in record) comparison.expect(record, line);
      else if ("exit" in record) {
        comparison.expectNoMore(line);
        player.hear(record);
        this.release?.();
        await nextTask();
      }
    });
  }

  async stop(): Promise<void> {
    const stopping = this.player.threads.stopAll();
    this.release?.();
    await stopping;
    this.attachments.remove();
  }

  private launch(context: LaunchContext): Link {
    const { comparison } = this;
    let isGone = false;
    const gone = new Promise<void>((resolve) => {
      this.release = () => {
        isGone = true;
        resolve();
      };
    });
    this.launches++;
    this.context = context;
    for (const record of launchRecords(this.provider.transport, context)) comparison.sent(record);
    return {
      mcp: mcpOf(this.provider.transport, context),
      send(message) {
        if (!isGone)
          comparison.sent({ in: typeof message === "string" ? message : JSON.stringify(message) });
      },
      prompted() {},
      close: () => gone,
    };
  }

  private async repeat(record: BbRecord): Promise<void> {
    const { player } = this;
    const { thread, timeline } = player;
    switch (record.bb) {
      case "start":
      case "resume":
      case "fork":
        return this.open(record);
      case "prompt":
      case "steer": {
        const input = { parts: record.input.map((part) => this.standIn(part)) };
        const text = record.input.map((part) => part.text ?? `[${basename(part.path ?? "image")}]`);
        timeline.note({ kind: "prompt", text: text.join(" ") });
        const method = record.bb === "prompt" ? "startTurn" : "steer";
        return player.request(thread?.[method](input, record.options));
      }
      case "stop":
        return player.request(thread?.stop());
      case "decision":
        player.asked?.answer(record.answer);
        break;
      case "call":
        void this.context?.bbTools.call(record.name, record.args);
        if (player.called) this.calls.set(record.id, player.called);
        break;
      case "result":
        this.calls.get(record.id)?.(record.answer);
        break;
      case "recipe":
    }
    await nextTask();
  }

  private open(record: Extract<BbRecord, { handle: string }>): Promise<void> {
    const { player, handles, copies } = this;
    const { threads } = player;
    this.release?.();
    const opening = player.opening(record.threadId, record.options, this.found);
    const known = (handle: string): string => handles.get(handle) ?? handle;
    const copy = copies.length > 0 ? async (): Promise<string> => copies.shift() ?? "" : undefined;
    const work =
      record.bb === "fork"
        ? threads.fork(opening, known(record.from), record.at, copy)
        : record.bb === "resume"
          ? threads.resume(opening, known(record.handle))
          : threads.start(opening);
    handles.set(record.handle, player.thread?.handle ?? "");
    if (record.bb !== "start") player.timeline.note({ kind: "opened", how: record.bb });
    return player.request(work);
  }

  /** A transcript names an attachment, and does not hold it. */
  private standIn(part: Dictionary): Dictionary {
    if (typeof part.path !== "string") return part;
    const name = basename(part.path);
    const path = this.attachments.write("attachments", name.replace(/[^\w.-]/g, "_"), ATTACHMENT);
    return { name, ...part, path };
  }
}
