// The `http` transport: an agent that is a server on loopback. It takes requests and gives answers
// as JSON-RPC has them, with a method such as "POST /session", and its events come from a stream.
import type { ClientRequest, IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Countdown } from "../deadline.js";
import { Masker, noteSecrets } from "../secrets.js";
import { isTraced, trace } from "../trace.js";
import { isRecord, messageOf, parseJson } from "../values.js";
import type { Loose } from "../values.js";
import { launchCli, processTransport } from "./cli.js";
import type { Cli, CliTransport } from "./cli.js";
import { LineSplitter, MAX_LINE_BYTES } from "./lines.js";
import type { Closing, LaunchContext, Link, Listener } from "./transport.js";

/** After this much silence the server is asked whether it is still there. It has as long to answer. */
const QUIET_MS = 15_000;
const MISSED_HEARTBEATS = 4;
/** A connection breaks a moment before its server is seen to exit, and the exit says more. */
const EXIT_MS = 300;

export interface Server {
  /** The path of the event stream. */
  events: string;
  /** With it, the secret is this user's password. Without it, a bearer token. */
  user?: string;
  /** The stream has an event at least once in this many seconds. */
  heartbeat?: number;
  /** The spec passes `server.port` on. Otherwise the server prints its address. */
  takesPort?: boolean;
}

export function httpTransport(cli: Cli, server: Server): CliTransport {
  return {
    ...processTransport(cli),
    isOneWay: true,
    launch: (context, listener) => new Connection(server, listener).start(cli, context),
  };
}

const http = (): typeof import("node:http") => process.getBuiltinModule("node:http");

async function freePort(): Promise<number> {
  const probe = http().createServer();
  await new Promise<void>((resolve, reject) =>
    probe.on("error", reject).listen(0, "127.0.0.1", resolve),
  );
  const { port } = probe.address() as AddressInfo;
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

class Connection implements Link {
  mcp?: Link["mcp"];
  private readonly server: Server;
  private readonly listener: Listener;
  private readonly secret = crypto.randomUUID().replaceAll("-", "");
  private readonly authorization: string;
  /** The agent's own commands can read the secret, and print it. */
  private readonly masker: Masker;
  /** It keeps no connection: one might be closed just as it is used again. */
  private readonly agent = new (http().Agent)();
  private process?: Link;
  private port?: number;
  /** Requests wait here until the stream is open, so that no event is missed. */
  private unsent?: Loose[] = [];
  private watches: Countdown[] = [];
  private isClosed = false;

  constructor(server: Server, listener: Listener) {
    const credentials =
      server.user === undefined ? this.secret : btoa(`${server.user}:${this.secret}`);
    this.server = server;
    this.listener = listener;
    this.authorization = `${server.user === undefined ? "Bearer" : "Basic"} ${credentials}`;
    this.masker = new Masker(
      new Map([this.secret, credentials].map((text) => [text, "SERVER_SECRET"])),
    );
  }

  async start(cli: Cli, context: LaunchContext): Promise<this> {
    const { listener, secret } = this;
    const port = this.server.takesPort ? await freePort() : undefined;
    const findAddress = (line: string): void => {
      const found = /\bhttp:\/\/(?:127\.0\.0\.1|localhost):(\d+)/.exec(line)?.[1];
      if (found && this.port === undefined) this.connect(Number(found));
    };
    const output: Listener = {
      readsJson: false,
      event() {},
      oversized() {},
      text: (line) => [findAddress(line), listener.text(line)],
      stderr: (line) => [findAddress(line), listener.stderr(line)],
      exit: (exit) => [this.hangUp(), listener.exit(exit)],
      crash: (error) => listener.crash(error),
      batch: (handOver) => listener.batch(handOver),
      congested: () => listener.congested(),
    };
    noteSecrets({ SERVER_SECRET: secret });
    const stopping = { ...cli, interruptSignal: cli.interruptSignal ?? "SIGTERM" };
    this.process = await launchCli(stopping, false, context, output, { secret, port });
    this.mcp = this.process.mcp;
    if (port !== undefined) this.connect(port);
    return this;
  }

  send(message: Loose): void {
    if (this.isClosed) return;
    trace({ in: JSON.stringify(message) });
    if (this.unsent) this.unsent.push(message);
    else this.post(message);
  }

  prompted(): void {}

  /** A server does not end with its stdin. */
  async close(_how: Closing): Promise<void> {
    this.hangUp();
    await this.process?.close("interrupt");
  }

  private connect(port: number): void {
    this.port = port;
    const retry = (): void => void sleep(50).then(() => this.isClosed || this.connect(port));
    this.request("GET", this.server.events, undefined, (stream) => {
      if (stream.statusCode !== 200)
        return this.fail(`The server answered ${stream.statusCode} for its event stream.`);
      this.read(stream);
      const { unsent = [] } = this;
      this.unsent = undefined;
      for (const message of unsent) this.post(message);
    }).on("error", () => this.unsent && retry());
  }

  private read(stream: IncomingMessage): void {
    const { listener } = this;
    let [name, data, bytes]: [string | undefined, string[], number] = [undefined, [], 0];
    const onLine = (line: string): void => {
      if (line.startsWith("data:")) {
        bytes += line.length;
        if (bytes <= MAX_LINE_BYTES) data.push(line.slice(line[5] === " " ? 6 : 5));
      } else if (line.startsWith("event:")) {
        name = line.slice(6).trim();
      } else if (line === "") {
        if (bytes > MAX_LINE_BYTES) listener.oversized();
        else if (data.length > 0) this.hear(parseJson(data.join("\n")) ?? data.join("\n"), name);
        [name, data, bytes] = [undefined, [], 0];
      }
    };
    const lines = new LineSplitter(onLine, (outline) =>
      listener.oversized(this.masker.data(parseJson(outline.replace(/^data:/, ""))) as object),
    );
    this.watch();
    stream.on("data", (chunk: Buffer) => {
      for (const watch of this.watches) watch.restart();
      listener.batch(() => lines.push(chunk));
      const relief = listener.congested();
      if (!relief) return;
      stream.pause();
      void relief.then(() => stream.resume());
    });
    stream
      .on("error", () => {})
      .on("close", () => this.fail("The server dropped its event stream."));
  }

  private watch(): void {
    const { events, heartbeat } = this.server;
    const after = (ms: number, onEnd: () => void): Countdown =>
      new Countdown(ms, onEnd, () => this.listener.congested());
    const stalled = (ms: number): Countdown =>
      after(ms, () =>
        this.fail(`The server has stalled: nothing came from it for ${ms / 1000} s.`),
      );
    const ask = (): void =>
      void this.request("GET", events, undefined, (response) => {
        response.destroy();
        if (!this.isClosed) for (const watch of this.watches) watch.restart();
      }).on("error", () => {});
    this.watches = heartbeat
      ? [stalled(heartbeat * MISSED_HEARTBEATS * 1000)]
      : [after(QUIET_MS, ask), stalled(2 * QUIET_MS)];
  }

  private post({ id, method = "", params }: Loose): void {
    const [, verb, path] = /^([A-Z]+) (\/\S*)$/.exec(method) ?? [];
    if (!verb || !path) throw new Error(`"${method}" is not a request such as "POST /session".`);
    const failed = (error: unknown): void =>
      this.fail(`The request ${method} failed: ${messageOf(error)}.`);
    this.request(verb, path, params, (response) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      response.on("error", failed).on("data", (chunk: Buffer) => {
        if ((bytes += chunk.length) <= MAX_LINE_BYTES) chunks.push(chunk);
      });
      response.on("end", () => {
        const text = bytes > MAX_LINE_BYTES ? "" : Buffer.concat(chunks).toString();
        if (id !== undefined)
          this.listener.batch(() => this.hear({ id, ...answerOf(response.statusCode ?? 0, text) }));
      });
    }).on("error", failed);
  }

  private request(
    method: string,
    path: string,
    body: unknown,
    onResponse: (response: IncomingMessage) => void,
  ): ClientRequest {
    const { authorization, port, agent } = this;
    const headers = {
      authorization,
      ...(body !== undefined && { "content-type": "application/json" }),
    };
    return http()
      .request({ host: "127.0.0.1", port, method, path, headers, agent }, onResponse)
      .end(body === undefined ? undefined : JSON.stringify(body));
  }

  private hear(value: unknown, name?: string): void {
    if (this.isClosed) return;
    const fields = isRecord(value) ? value : { data: value };
    const event = this.masker.data(name ? { event: name, ...fields } : fields) as object;
    if (isTraced()) trace({ out: JSON.stringify(event) });
    this.listener.event(event);
  }

  private fail(cause: string): void {
    setTimeout(() => {
      if (this.isClosed) return;
      trace({ broken: cause });
      this.listener.crash(new Error(cause));
    }, EXIT_MS);
  }

  private hangUp(): void {
    this.isClosed = true;
    for (const watch of this.watches.splice(0)) watch.cancel();
    this.agent.destroy();
  }
}

function answerOf(status: number, text: string): object {
  const body = parseJson(text) ?? (text || null);
  if (status < 300) return { result: body };
  return { error: { code: status, message: `The server answered ${status}`, data: body } };
}
