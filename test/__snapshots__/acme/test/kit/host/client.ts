// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// bb's side of the wire.
import type { PermissionMode } from "../../../src/runtime/contract/scope.js";
import { isRecord, parseJson } from "../../../src/runtime/values.js";
import type { Dictionary, Loose } from "../../../src/runtime/values.js";

export interface Connection {
  send(line: string): void;
  onLine(listener: (line: string) => void): void;
  ended: Promise<void>;
  close(): Promise<void>;
}

/** Sees each line in both directions. */
export interface Observer {
  sent(message: Dictionary): void;
  received(line: string, message: Loose): void;
}

export interface ThreadRef {
  threadId: string;
  providerThreadId: string;
}

export function permissionOptions(mode: PermissionMode): Dictionary {
  if (mode === "full")
    return {
      permissionMode: mode,
      permissionScope: "full",
      approvalReviewer: null,
      permissionEscalation: null,
    };
  const approvalReviewer = mode === "auto" ? "automatic" : "user";
  return {
    permissionMode: mode,
    permissionScope: "workspace",
    approvalReviewer,
    permissionEscalation: "ask",
  };
}

export function textInput(text: string): Dictionary[] {
  return [{ type: "text", text, mentions: [] }];
}

export class Client {
  /** All that the bridge has sent. */
  readonly messages: Dictionary[] = [];
  timeoutMs: number;
  /** Answers the bridge's requests. A throw becomes an error; without it they stay unanswered. */
  onRequest?: (method: string, params: Dictionary) => unknown;
  onNotification?: (method: string, params: Dictionary) => void;
  readonly connection: Connection;
  private readonly observer?: Observer;
  private readonly waiters = new Set<() => void>();
  private readonly responses = new Map<unknown, Dictionary>();
  private readonly deltas = new Map<string, Dictionary[]>();
  private readonly boundaries = new Map<string, Dictionary[]>();
  private requests = 0;
  private inputs = 0;
  private hasEnded = false;

  constructor(connection: Connection, observer?: Observer, timeoutMs = 10_000) {
    this.connection = connection;
    this.observer = observer;
    this.timeoutMs = timeoutMs;
    connection.onLine((line) => this.receive(line));
    void connection.ended.then(() => {
      this.hasEnded = true;
      for (const waiter of this.waiters) waiter();
    });
  }

  send(message: Dictionary): void {
    const full = { jsonrpc: "2.0", ...message };
    this.observer?.sent(full);
    this.connection.send(JSON.stringify(full));
  }

  /** The whole response, with its `result` or `error`. */
  request(method: string, params: object): Promise<Dictionary> {
    const id = ++this.requests;
    this.send({ id, method, params });
    return this.until(`an answer to ${method}`, () => this.responses.get(id));
  }

  /** The result. Throws for an error. */
  async call(method: string, params: object): Promise<Loose> {
    const { result, error } = await this.request(method, params);
    if (error)
      throw Object.assign(new Error(error.message), { code: error.code, data: error.data });
    return result;
  }

  initialize(): Promise<Loose> {
    const client = { name: "bb-conformance", version: "0.0.1" };
    return this.call("initialize", { protocolVersion: 2, client, grammarVersions: [3, 3] });
  }

  /** `params` needs threadId, cwd and options. */
  async open(method: "start" | "resume" | "fork", params: Dictionary): Promise<ThreadRef> {
    const { providerThreadId } = await this.call(`thread/${method}`, {
      instructionMode: "append",
      ...params,
    });
    return { threadId: params.threadId, providerThreadId };
  }

  /** Resolves when the input is accepted, not when the turn ends. */
  input(method: "start" | "steer", thread: ThreadRef, params: Dictionary): Promise<Loose> {
    const digits = (++this.inputs).toString(8).padStart(10, "0");
    const clientRequestId = `creq_${digits.replace(/\d/g, (digit) => String(Number(digit) + 2))}`;
    const expected = method === "steer" && { expectedTurnId: "turn" };
    return this.call(`turn/${method}`, { ...thread, clientRequestId, ...expected, ...params });
  }

  /** Runs a whole turn, and gives its ending. */
  async turn(thread: ThreadRef, params: Dictionary): Promise<Dictionary> {
    const before = this.endings(thread).length;
    await this.input("start", thread, params);
    return this.until("the end of the turn", () => this.endings(thread)[before]);
  }

  stop(thread: ThreadRef, intent: "interrupt" | "release"): Promise<Loose> {
    return this.call("thread/stop", {
      ...thread,
      intent,
      activeTurnId: intent === "interrupt" ? "turn" : null,
    });
  }

  deltasOf({ threadId }: Pick<ThreadRef, "threadId">): Dictionary[] {
    return this.deltas.get(threadId) ?? [];
  }

  /** What ended each of a thread's turns, with its `status`. Child turns are left out. */
  endings({ threadId }: Pick<ThreadRef, "threadId">): Dictionary[] {
    return this.boundaries.get(threadId) ?? [];
  }

  /** Waits until `find` gives something. It is tried again after each line. */
  until<T>(what: string, find: () => T | undefined | false): Promise<T> {
    return new Promise((resolve, reject) => {
      const finish = (settle: () => void): void => {
        clearTimeout(timer);
        this.waiters.delete(check);
        settle();
      };
      const fail = (why: string): void =>
        finish(() => reject(new Error(`${why} while waiting for ${what}.`)));
      const timer = Number.isFinite(this.timeoutMs)
        ? setTimeout(fail, this.timeoutMs, "Time ran out")
        : undefined;
      const check = (): void => {
        const found = find();
        if (found) finish(() => resolve(found));
        else if (this.hasEnded) fail("The bridge exited");
      };
      this.waiters.add(check);
      check();
    });
  }

  private receive(line: string): void {
    const message = parseJson(line);
    this.observer?.received(line, message);
    if (!isRecord(message)) return;
    const { id, method, params = {} } = message;
    this.messages.push(message);
    if (method === undefined) this.responses.set(id, message);
    else if (id !== undefined) void this.answer(id, method, params);
    else this.onNotification?.(method, params);
    if (method === "thread/delta" && Array.isArray(params.deltas))
      this.file(params.threadId, params.deltas);
    for (const waiter of this.waiters) waiter();
  }

  private file(threadId: string, deltas: Dictionary[]): void {
    const all = this.deltas.get(threadId) ?? [];
    const endings = this.boundaries.get(threadId) ?? [];
    this.deltas.set(threadId, all);
    this.boundaries.set(threadId, endings);
    for (const delta of deltas) {
      all.push(delta);
      const isChild = (): boolean =>
        !!delta.providerTurnId &&
        all.some(
          (open) =>
            open.kind === "turn.open" &&
            open.parentRef &&
            open.providerTurnId === delta.providerTurnId,
        );
      if (delta.kind === "turn.boundary" && !isChild()) endings.push(delta);
      if (delta.kind === "provider.error" && delta.settlesTurn)
        endings.push({ ...delta, status: "failed" });
      const isInTurn = (): boolean =>
        all.findLastIndex(({ kind }) => kind === "turn.open") >
        all.findLastIndex(({ kind }) => kind === "turn.boundary");
      if (delta.kind === "session.ended" && isInTurn())
        endings.push({ ...delta, status: "interrupted" });
    }
  }

  private async answer(id: unknown, method: string, params: Dictionary): Promise<void> {
    if (!this.onRequest) return;
    try {
      this.send({ id, result: await this.onRequest(method, params) });
    } catch (error) {
      this.send({ id, error: { code: -32000, message: String(error) } });
    }
  }
}
