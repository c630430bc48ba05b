// Runs a transcript through the real engine and dialect, with no process and no waiting.
import { setImmediate as nextTask } from "node:timers/promises";
import { PERMISSION_MODES } from "../../runtime/contract/scope.js";
import type { Sink } from "../../runtime/contract/sink.js";
import type { Reply } from "../../runtime/contract/verbs.js";
import type { Provider } from "../../runtime/provider.js";
import { newSession, SessionStore } from "../../runtime/thread/store.js";
import { Thread } from "../../runtime/thread/thread.js";
import { readLine, withoutEscapes } from "../../runtime/transport/lines.js";
import type { TraceRecord } from "../../runtime/transport/trace.js";
import type { Listener, Transport } from "../../runtime/transport/transport.js";
import type { Loose } from "../../runtime/values.js";
import { allows, MARKED, PROMPT, promptIn, recognise } from "./recognise.js";
import { Timeline } from "./timeline.js";
import type { TranscriptLine } from "./transcript.js";

export interface ReplayOptions {
  /** Called before each line is played. */
  onLine?: (line: TranscriptLine) => void;
  onReports?: Sink["report"];
}

export async function replay(
  provider: Provider,
  lines: TranscriptLine[],
  options: ReplayOptions = {},
): Promise<Timeline> {
  const player = new Player(provider, lines, options);
  const [first] = lines;
  const last = lines.at(-1);
  if (first && !("spawn" in first.record)) await player.play({ spawn: [] });
  for (const line of lines) {
    options.onLine?.(line);
    const waiting = player.play(line.record);
    if (waiting) await waiting;
  }
  if (last && !("exit" in last.record)) {
    const exit = { record: { exit: 0 }, line: last.line + 1 };
    options.onLine?.(exit);
    await player.play(exit.record);
  }
  await player.stop();
  return player.timeline;
}

class Player {
  readonly timeline = new Timeline();
  private readonly provider: Provider;
  private readonly original: Provider;
  private readonly options: ReplayOptions;
  private readonly store = new SessionStore();
  /** The prompt is on the command line or the first thing on stdin, or the transcript shows none. */
  private readonly promptsAtLaunch: boolean;
  private thread?: Thread;
  private isStopped = false;
  private listener?: Listener;
  /** A process that has started, and whose prompt is still being read. */
  private starting?: { argv: string[]; stdin: string[] };
  private pending?: { reply: Reply; decide: (allowed: boolean) => void };
  private work?: Promise<unknown>;
  private stderr: string[] = [];

  constructor(provider: Provider, lines: TranscriptLine[], options: ReplayOptions) {
    const transport: Transport = {
      isPerTurn: provider.transport.isPerTurn,
      check() {},
      signature: () => "",
      launch: async (_context, listener) => {
        this.listener = listener;
        return { send() {}, prompted() {}, async close() {} };
      },
    };
    this.original = provider;
    this.provider = { ...provider, transport };
    this.options = options;
    const isPrompt = ({ record }: TranscriptLine): boolean =>
      "in" in record && !!recognise(provider.send.prompt, record.in);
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
    else if ("out" in record) this.print(record.out);
    else if ("err" in record) this.printError(withoutEscapes(record.err));
    else
      this.listener?.exit({
        code: record.exit,
        signal: record.killedBy ?? null,
        stderr: this.stderr.join("\n"),
      });
    // A queued prompt is on its way to the agent.
    if (this.work === this.thread?.settled) return undefined;
    return (this.work = this.thread?.settled);
  }

  async stop(): Promise<void> {
    if (!this.isStopped) this.thread?.expire();
    await this.thread?.stop();
    this.isStopped = true;
  }

  private print(line: string): void {
    if (this.listener) readLine(line, this.listener);
  }

  private printError(line: string): void {
    this.stderr = [...this.stderr.slice(-19), line];
    this.listener?.stderr(line);
  }

  private async spawn(argv: string[]): Promise<void> {
    this.stderr = [];
    if (!this.provider.transport.isPerTurn || !this.thread || this.isStopped) await this.open();
    if (this.promptsAtLaunch) this.starting = { argv, stdin: [] };
  }

  private async open(): Promise<void> {
    await this.stop();
    const { provider, store } = this;
    const session = { threadId: "thr_replay", cwd: "/workspace", skills: [], skillRoots: [] };
    this.thread = new Thread({ provider, sink: this.sink(), store, handle: "replay", session });
    this.isStopped = false;
    await this.thread.open(this.choices(), async () => store.load("replay") ?? newSession());
  }

  /** The strictest mode, so that every approval shows. */
  private choices(): { permissionMode: (typeof PERMISSION_MODES)[number] } {
    return {
      permissionMode:
        PERMISSION_MODES.find((mode) => this.provider.permissionModes.includes(mode)) ?? "full",
    };
  }

  private promptAtLaunch({ argv, stdin }: { argv: string[]; stdin: string[] }): Promise<void> {
    this.starting = undefined;
    const built: unknown[] =
      (this.original.transport as Loose).cli?.args?.({ ...MARKED, files: {} }).flat(16) ?? [];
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

  private async hear(line: string): Promise<void> {
    // An approval reaches the sink a moment after its line.
    await nextTask();
    const { send } = this.provider;
    const isInTurn = !this.isStopped && this.thread?.phase === "prompted";
    const isJson = line.startsWith("{");
    const prompt =
      this.pending && !isJson
        ? undefined
        : recognise((isInTurn && send.steer) || send.prompt, line);
    if (isInTurn && recognise(send.interrupt, line) !== undefined) this.interrupt();
    else if (prompt) await this.prompt(prompt);
    else if (!isInTurn && recognise(send.compact, line) !== undefined)
      await this.prompt("/compact");
    else this.pending?.decide(allows(this.pending.reply, line));
    await nextTask();
  }

  private async prompt(text: string): Promise<void> {
    if (this.isStopped) await this.open();
    const { thread } = this;
    if (!thread) return;
    if (thread.phase === "failing" || thread.phase === "spontaneous") thread.expire();
    await nextTask();
    if (text) this.timeline.note({ kind: "prompt", text });
    const input = { parts: [{ type: "text", text }] };
    await (thread.phase !== "idle"
      ? thread.steer(input, this.choices())
      : thread.startTurn(input, this.choices()));
  }

  private interrupt(): void {
    if (!this.thread || this.thread.phase === "idle") return;
    this.isStopped = true;
    void this.thread.stop();
  }

  private sink(): Sink {
    const decision = (reply: Reply): Promise<boolean> =>
      new Promise<boolean>((decide) => (this.pending = { reply, decide })).finally(
        () => (this.pending = undefined),
      );
    return {
      report: (reports) => {
        this.options.onReports?.(reports);
        for (const report of reports) this.timeline.add(report);
      },
      approve: async ({ row, reply }) => {
        const entry = this.timeline.note({
          kind: "approval",
          title: row.presentation.title ?? row.presentation.label.pending,
        });
        return (entry.allowed = await decision(reply));
      },
      ask: async ({ questions, reply }) => {
        const entry = this.timeline.note({ kind: "questions", questions });
        entry.allowed = await decision(reply);
        return entry.allowed ? {} : undefined;
      },
      callTool: async () => ({
        failed: true,
        text: "A transcript has no bb tools.",
        imageUrls: [],
      }),
      abandonRequests: () => void (this.pending = undefined),
      congested: () => undefined,
    };
  }
}
