// For an agent that answers requests, the transcript's own requests are made in place of the spec's.
import { setImmediate as nextTask } from "node:timers/promises";
import type { Sink } from "../../runtime/contract/sink.js";
import type { Provider } from "../../runtime/provider.js";
import type { TraceRecord } from "../../runtime/trace.js";
import { isPresent, parseJson, toList } from "../../runtime/values.js";
import type { Dictionary, Loose } from "../../runtime/values.js";
import { Guesser } from "./guess.js";
import { allows, MARKED, recognise } from "./recognise.js";
import type { TranscriptLine } from "./transcript.js";

export class RequestGuesser extends Guesser {
  /** The spec's own. */
  private readonly steps: Provider["send"];
  /** The engine's id for each request of the transcript. */
  private readonly ids = new Map<unknown, unknown>();
  private readonly latest: { step?: object; id?: unknown };

  constructor(provider: Provider, lines: TranscriptLine[], onReports?: Sink["report"]) {
    const latest: RequestGuesser["latest"] = {};
    const recorded = (): unknown => latest.step;
    const { steer, interrupt } = provider.send;
    const send = { prompt: recorded, steer: steer && recorded, interrupt: interrupt && recorded };
    super({ ...provider, send, waitsForReady: false }, lines, onReports);
    this.steps = provider.send;
    this.latest = latest;
    this.promptsAtLaunch = !lines.some(({ record }) => "in" in record);
  }

  override play(record: TraceRecord): Promise<unknown> | undefined {
    const message = "out" in record && this.ids.size > 0 ? parseJson(record.out) : undefined;
    if (!isPresent(message?.id) || message.method !== undefined || !this.ids.has(message.id))
      return super.play(record);
    const id = this.ids.get(message.id);
    this.ids.delete(message.id);
    return super.play({ out: JSON.stringify({ ...message, id }) });
  }

  protected override sent(message: Loose): void {
    if (!message?.method || message.id === undefined) return;
    if (this.latest.step) this.ids.set(this.latest.id, message.id);
  }

  protected override async hear(line: string): Promise<void> {
    await nextTask();
    const { id, method, params } = parseJson(line) ?? {};
    const { asked, thread } = this.player;
    const isInTurn = !this.isStopped && thread?.phase === "prompted";
    const step = this.stepOf(id, String(method), params);
    const is = (name: keyof Provider["send"]): Dictionary | undefined =>
      [toList(this.steps[name]?.(MARKED)).findLast(isPresent)].find(
        (last) => last && (last.request ?? last.notify) === (step.request ?? step.notify),
      );
    const carrier = is("prompt") ?? is("steer");
    Object.assign(this.latest, { step, id });
    if (isInTurn && is("interrupt")) this.interrupt();
    else if (carrier)
      await this.prompt(recognise(() => ({ params: promptOnly(carrier.params) }), line) ?? "");
    else if (asked && (method === undefined || this.player.threads.provider.transport.isOneWay))
      asked.answer(allows(asked.reply, line));
    else if (method !== undefined) (this.player.listener as Loose)?.send(step);
    await nextTask();
    this.latest.step = undefined;
  }

  /** Under the name that the spec has for it, in which a path has {names}. */
  private stepOf(id: unknown, method: string, params: unknown): Dictionary {
    const templates =
      Object.values(this.steps)
        .join()
        .match(/[A-Z]+ \/[^"'`]*\{\w+\}[^"'`]*/g) ?? [];
    for (const request of templates) {
      const found = new RegExp(
        `^${request.replace(/[.?]/g, "\\$&").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`,
      ).exec(method);
      if (found) return { request, params, path: found.groups };
    }
    return id === undefined ? { notify: method, params } : { request: method, params };
  }
}

/** Without the values that the options decide. */
function promptOnly(params: unknown): unknown {
  return JSON.parse(JSON.stringify(params ?? {}), (_key, value) =>
    typeof value === "object" || String(value).includes(MARKED.prompt.text) ? value : undefined,
  );
}
