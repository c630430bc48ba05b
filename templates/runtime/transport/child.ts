import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Readable } from "node:stream";
import { within } from "../deadline.js";
import { isTraced, trace } from "../trace.js";
import { parseJson, shorten } from "../values.js";
import { LineSplitter, readLine, withoutEscapes } from "./lines.js";
import { descendantsOf, signalGroup, signalProcess } from "./process-tree.js";
import type { Closing, Link, Listener } from "./transport.js";

/** How long the agent gets to end by itself. bb allows a shutdown 5 seconds in all. */
const PATIENCE_MS: Record<Closing, number> = { interrupt: 1000, "wind-down": 1000, drain: 5000 };
const TERMINATE_MS = 1000;
const PIPES_MS = 500;
const MAX_STDERR_LINE = 64 * 1024;
const TAIL_LINES = 20;
/** How much may wait for the agent to read it, before one more message. */
const MAX_UNREAD = 32 * 1024 * 1024;

export interface ChildOptions {
  /** stdin is closed once the prompt is sent. */
  closesStdin: boolean;
  interruptSignal: NodeJS.Signals;
  /** It is closed once the agent is gone. */
  mcp?: Link["mcp"] & { close(): void };
}

/** A running agent CLI: its lines, its stdin and its end. */
export class Child implements Link {
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly listener: Listener;
  private readonly options: ChildOptions;
  private readonly ended: Promise<void>;
  private readonly tail: string[] = [];
  private unsent = "";
  private hasExited = false;
  /** Its last line has been read. */
  private isGone = false;
  private isStopping = false;

  constructor(child: ChildProcessWithoutNullStreams, listener: Listener, options: ChildOptions) {
    this.process = child;
    this.options = options;
    this.listener = listener;
    const readers = [this.readStdout(), this.readStderr()];
    let pipeTimer: NodeJS.Timeout | undefined;
    let error: string | undefined;
    child.on("error", (cause) => (error = `The agent could not be started: ${cause.message}`));
    child.on("exit", () => {
      this.hasExited = true;
      if (child.pid && process.platform !== "win32") signalGroup(child.pid, "SIGKILL");
      this.resume();
      // A process that left the group can hold the pipes open for ever.
      pipeTimer = setTimeout(() => setImmediate(() => this.dropPipes()), PIPES_MS);
    });
    this.ended = new Promise((resolve) => {
      child.on("close", (code, signal) => {
        this.hasExited = true;
        clearTimeout(pipeTimer);
        child.stdin.destroy();
        listener.batch(() => readers.forEach((reader) => reader.end()));
        this.isGone = true;
        trace(signal ? { exit: null, killedBy: signal } : { exit: code });
        options.mcp?.close();
        listener.exit({ code, signal, stderr: this.tail.join("\n"), error });
        resolve();
      });
    });
  }

  get mcp(): Link["mcp"] {
    const { mcp } = this.options;
    return mcp && { url: mcp.url, token: mcp.token };
  }

  send(message: unknown): void {
    if (this.isGone) return;
    let line = typeof message === "string" ? message : JSON.stringify(message);
    // Where the agent reads on, a line break would split one message into two.
    if (typeof message === "string" && !this.options.closesStdin)
      line = line.replace(/\r?\n/g, " ");
    trace({ in: line });
    if (!this.process.stdin.writable) return;
    if (this.process.stdin.writableLength + this.unsent.length > MAX_UNREAD)
      return this.listener.crash(new Error("The agent does not read what it is sent."));
    // The answers to one chunk of output go out in one write.
    if (this.unsent === "") process.nextTick(() => this.write());
    this.unsent += `${line}\n`;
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
    this.resume();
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

  private readStdout(): LineSplitter {
    const { listener } = this;
    const lines: Parameters<typeof readLine>[1] = {
      readsJson: listener.readsJson,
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
    return this.read(
      this.process.stdout,
      new LineSplitter(onLine, (outline) => listener.oversized(parseJson(outline))),
    );
  }

  private readStderr(): LineSplitter {
    const onLine = (raw: string): void => {
      if (raw === "") return;
      trace({ err: raw });
      const line = withoutEscapes(raw);
      this.remember(line);
      this.listener.stderr(line);
    };
    return this.read(this.process.stderr, new LineSplitter(onLine, () => {}, MAX_STDERR_LINE));
  }

  /** While bb is behind, the agent waits. */
  private read(stream: Readable, splitter: LineSplitter): LineSplitter {
    stream.on("data", (chunk: Buffer) => {
      this.listener.batch(() => splitter.push(chunk));
      const relief = this.listener.congested();
      if (!relief || this.hasExited || this.isStopping) return;
      stream.pause();
      void relief.then(() => stream.resume());
    });
    return splitter;
  }

  private resume(): void {
    this.process.stdout.resume();
    this.process.stderr.resume();
  }

  private write(): void {
    if (this.unsent !== "" && this.process.stdin.writable) this.process.stdin.write(this.unsent);
    this.unsent = "";
  }

  private remember(line: string): void {
    if (this.tail.push(shorten(line, 400)) > TAIL_LINES) this.tail.shift();
  }

  private endInput(): void {
    if (!this.process.stdin.writable) return;
    trace({ eof: true });
    this.write();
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
