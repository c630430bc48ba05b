import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { within } from "../deadline.js";
import { shorten } from "../values.js";
import { LineSplitter, readLine, withoutEscapes } from "./lines.js";
import { descendantsOf, signalGroup, signalProcess } from "./process-tree.js";
import { isTraced, trace } from "./trace.js";
import type { Closing, Link, Listener } from "./transport.js";

/** How long the agent gets to end by itself. bb allows a shutdown 5 seconds in all. */
const PATIENCE_MS: Record<Closing, number> = { interrupt: 1000, "wind-down": 1000, drain: 5000 };
const TERMINATE_MS = 1000;
const PIPES_MS = 500;
const MAX_STDERR_LINE = 64 * 1024;
const TAIL_LINES = 20;

export interface ChildOptions {
  /** stdin is closed once the prompt is sent. */
  closesStdin: boolean;
  interruptSignal: NodeJS.Signals;
  /** Called once the agent is gone. */
  cleanUp?: () => void;
}

/** A running agent CLI: its lines, its stdin and its end. */
export class Child implements Link {
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly options: ChildOptions;
  private readonly ended: Promise<void>;
  private readonly tail: string[] = [];
  private hasExited = false;
  private isStopping = false;

  constructor(child: ChildProcessWithoutNullStreams, listener: Listener, options: ChildOptions) {
    this.process = child;
    this.options = options;
    const readers = [this.readStdout(listener), this.readStderr(listener)];
    let pipeTimer: NodeJS.Timeout | undefined;
    let error: string | undefined;
    child.on("error", (cause) => (error = `The agent could not be started: ${cause.message}`));
    child.on("exit", () => {
      this.hasExited = true;
      if (child.pid && process.platform !== "win32") signalGroup(child.pid, "SIGKILL");
      child.stdout.resume();
      // A process that left the group can hold the pipes open for ever.
      pipeTimer = setTimeout(() => setImmediate(() => this.dropPipes()), PIPES_MS);
    });
    this.ended = new Promise((resolve) => {
      child.on("close", (code, signal) => {
        this.hasExited = true;
        clearTimeout(pipeTimer);
        child.stdin.destroy();
        for (const reader of readers) reader.end();
        trace(signal ? { exit: null, killedBy: signal } : { exit: code });
        options.cleanUp?.();
        listener.exit({ code, signal, stderr: this.tail.join("\n"), error });
        resolve();
      });
    });
  }

  send(message: unknown): void {
    if (!this.process.stdin.writable) return;
    let line = typeof message === "string" ? message : JSON.stringify(message);
    // Where the agent reads on, a line break would split one message into two.
    if (typeof message === "string" && !this.options.closesStdin)
      line = line.replace(/\r?\n/g, " ");
    trace({ in: line });
    const { stdin } = this.process;
    // The answers to one chunk of output go out in one write.
    stdin.cork();
    stdin.write(`${line}\n`);
    process.nextTick(() => stdin.uncork());
  }

  prompted(): void {
    if (this.options.closesStdin) this.endInput();
  }

  async close(how: Closing): Promise<void> {
    if (how === "drain") {
      this.endInput();
      await within(PATIENCE_MS.drain, this.ended);
    }
    const { pid } = this.process;
    if (this.hasExited || !pid) return this.ended;
    this.isStopping = true;
    this.process.stdout.resume();
    const descendants = await descendantsOf(pid);
    if (how === "interrupt") this.signal(pid, this.options.interruptSignal);
    this.endInput();
    if (how !== "drain") await within(PATIENCE_MS[how], this.ended);
    this.signal(pid, "SIGTERM");
    await within(TERMINATE_MS, this.ended);
    this.signal(pid, "SIGKILL");
    for (const descendant of descendants) signalProcess(descendant, "SIGKILL");
    await within(2 * PIPES_MS, this.ended);
  }

  private readStdout(listener: Listener): LineSplitter {
    const { stdout } = this.process;
    const lines: Pick<Listener, "event" | "text"> = {
      event: (event) => listener.event(event),
      text: (line) => {
        this.remember(line);
        listener.text(line);
      },
    };
    const onLine = (line: string): void => {
      if (isTraced()) trace({ out: line });
      readLine(line, lines);
    };
    const splitter = new LineSplitter(onLine, () => listener.oversized());
    stdout.on("data", (chunk: Buffer) => {
      splitter.push(chunk);
      listener.flush();
      const relief = listener.congested();
      if (!relief || this.hasExited || this.isStopping) return;
      stdout.pause();
      void relief.then(() => stdout.resume());
    });
    return splitter;
  }

  private readStderr(listener: Listener): LineSplitter {
    const onLine = (raw: string): void => {
      trace({ err: raw });
      const line = withoutEscapes(raw);
      this.remember(line);
      listener.stderr(line);
    };
    const splitter = new LineSplitter(onLine, () => {}, MAX_STDERR_LINE);
    this.process.stderr.on("data", (chunk: Buffer) => splitter.push(chunk));
    return splitter;
  }

  private remember(line: string): void {
    if (this.tail.push(shorten(line, 400)) > TAIL_LINES) this.tail.shift();
  }

  private endInput(): void {
    if (!this.process.stdin.writable) return;
    trace({ eof: true });
    this.process.stdin.end();
  }

  private signal(pid: number, signal: NodeJS.Signals): void {
    if (this.hasExited) return;
    trace({ signal, group: true });
    signalGroup(pid, signal);
  }

  private dropPipes(): void {
    this.process.stdout.destroy();
    this.process.stderr.destroy();
  }
}
