// Plays a transcript that has only the agent's side: what bb asked is guessed from what was sent.
import { setImmediate as nextTask } from "node:timers/promises";
import { PERMISSION_MODES } from "../../runtime/contract/scope.js";
import type { Sink } from "../../runtime/contract/sink.js";
import type { Provider } from "../../runtime/provider.js";
import type { Choices } from "../../runtime/thread/choices.js";
import type { TraceRecord } from "../../runtime/trace.js";
import type { Loose } from "../../runtime/values.js";
import { Player } from "./player.js";
import { allows, MARKED, PROMPT, promptIn, recognise } from "./recognise.js";
import type { TranscriptLine } from "./transcript.js";

export class Guesser {
  readonly player: Player;
  private readonly provider: Provider;
  /** The strictest mode, so that every approval shows. */
  private readonly choices: Choices;
  /** The prompt is on the command line or the first thing on stdin, or the transcript shows none. */
  protected promptsAtLaunch: boolean;
  protected isStopped = true;
  /** A process that has started, and whose prompt is still being read. */
  private starting?: { argv: string[]; stdin: string[] };
  private work?: Promise<unknown>;

  constructor(provider: Provider, lines: TranscriptLine[], onReports?: Sink["report"]) {
    const transport = { ...provider.transport, signature: () => "" };
    const link = {
      send: (message: unknown) => this.sent(message),
      prompted() {},
      async close() {},
    };
    const mode = PERMISSION_MODES.find((each) => provider.permissionModes.includes(each));
    const isPrompt = ({ record }: TranscriptLine): boolean =>
      "in" in record && !!recognise(provider.send.prompt, record.in);
    this.player = new Player({ ...provider, transport }, () => link, onReports);
    this.provider = provider;
    this.choices = { permissionMode: mode ?? "full" };
    this.promptsAtLaunch = transport.isPerTurn || !lines.some(isPrompt);
  }

  /** Gives a promise only when there is something to wait for, as most lines need none. */
  play(record: TraceRecord): Promise<unknown> | undefined {
    if ("spawn" in record) return this.spawn(record.spawn);
    if ("eof" in record) return undefined;
    if (this.starting && "in" in record) return void this.starting.stdin.push(record.in);
    if (this.starting) return this.promptAtLaunch(this.starting).then(() => this.play(record));
    if ("in" in record) return this.hear(record.in);
    if ("signal" in record) this.interrupt();
    else if ("out" in record || "err" in record || "exit" in record) this.player.hear(record);
    // A queued prompt is on its way to the agent.
    if (this.work === this.player.thread?.settled) return undefined;
    this.work = this.player.thread?.settled;
    return nextTask();
  }

  async stop(): Promise<void> {
    if (!this.isStopped) this.player.thread?.expire();
    this.isStopped = true;
    await this.player.thread?.stop();
  }

  protected sent(_message: unknown): void {}

  private async spawn(argv: string[]): Promise<void> {
    if (!this.provider.transport.isPerTurn || this.isStopped) await this.open();
    if (this.promptsAtLaunch) this.starting = { argv, stdin: [] };
  }

  private async open(): Promise<void> {
    await this.stop();
    const { player } = this;
    const { threads, thread } = player;
    const opening = player.opening("thr_replay", this.choices);
    this.isStopped = false;
    await player.request(thread ? threads.resume(opening, thread.handle) : threads.start(opening));
  }

  private promptAtLaunch({ argv, stdin }: { argv: string[]; stdin: string[] }): Promise<void> {
    this.starting = undefined;
    const built: unknown[] =
      (this.provider.transport as Loose).cli?.args?.({ ...MARKED, files: {} }).flat(16) ?? [];
    const at = built.findIndex((arg) => String(arg).includes(PROMPT));
    const onStdin = [stdin.join("\n"), ...stdin]
      .map((text) => recognise(this.provider.send.prompt, text))
      .find(Boolean);
    const inArguments = at === -1 ? undefined : argv.at(at - built.length);
    const plain = this.provider.transport.isPerTurn ? stdin.join("\n") : "";
    return this.prompt(
      onStdin ?? (inArguments === undefined ? plain : promptIn(String(built[at]), inArguments)),
    );
  }

  protected async hear(line: string): Promise<void> {
    // An approval reaches the sink a moment after its line.
    await nextTask();
    const { send } = this.provider;
    const { thread, asked } = this.player;
    const isInTurn = !this.isStopped && thread?.phase === "prompted";
    const prompt =
      asked && !line.startsWith("{")
        ? undefined
        : recognise((isInTurn && send.steer) || send.prompt, line);
    if (isInTurn && recognise(send.interrupt, line) !== undefined) this.interrupt();
    else if (prompt) await this.prompt(prompt);
    else if (!isInTurn && recognise(send.compact, line) !== undefined)
      await this.prompt("/compact");
    else asked?.answer(allows(asked.reply, line));
    await nextTask();
  }

  protected async prompt(text: string): Promise<void> {
    if (this.isStopped) await this.open();
    const { player, choices } = this;
    const { thread } = player;
    if (!thread) return;
    if (thread.phase === "failing" || thread.phase === "spontaneous") thread.expire();
    await nextTask();
    if (text) player.timeline.note({ kind: "prompt", text });
    const input = { parts: [{ type: "text", text }] };
    await player.request(
      thread.phase === "idle" ? thread.startTurn(input, choices) : thread.steer(input, choices),
    );
  }

  protected interrupt(): void {
    const { thread } = this.player;
    if (!thread || thread.phase === "idle") return;
    this.isStopped = true;
    void thread.stop();
  }
}
