import type { PermissionMode } from "../runtime/contract/scope.js";
import type { Dictionary } from "../runtime/values.js";
import { Client, permissionOptions, textInput } from "./host/client.js";
import type { ThreadRef } from "./host/client.js";
import { WireCheck } from "./rules/wire-check.js";
import type { Violation } from "./rules/wire-check.js";
import type { BridgeProcess, Sandbox } from "./sandbox.js";
import { timelineOf } from "./transcripts/from-wire.js";
import { timelineText } from "./transcripts/timeline-text.js";

export interface ChatOptions {
  mode?: PermissionMode;
  /** More of bb's `options`, such as the model. */
  options?: Dictionary;
  dynamicTools?: Dictionary[];
  cwd?: string;
  /** The bridge's whole environment. */
  env?: NodeJS.ProcessEnv;
  /** A thread from an earlier bridge, to carry on. */
  resume?: ThreadRef;
  timeoutMs?: number;
}

/** One thread on a bridge of its own, with every line checked. For writing tests of a plugin. */
export class Chat {
  readonly bridge: BridgeProcess;
  readonly client: Client;
  readonly wire: WireCheck = new WireCheck();
  /** The params of each request that the bridge has made. */
  readonly requests: Dictionary[] = [];
  /** What `thread/start` was sent. Change its `options` between turns. */
  readonly session: Dictionary;
  thread: ThreadRef = { threadId: "thr_chat", providerThreadId: "unknown" };
  /** The answer to approvals. */
  allows = false;
  /** Answers the bridge's requests in place of `allows`. */
  answer?: (params: Dictionary) => unknown;
  private seen = 0;
  private ended = 0;

  constructor(
    sandbox: Sandbox,
    {
      mode = "full",
      options,
      dynamicTools,
      cwd = sandbox.workspace,
      env,
      timeoutMs,
    }: ChatOptions = {},
  ) {
    this.bridge = sandbox.startBridge({ env });
    this.client = new Client(this.bridge, this.wire, timeoutMs);
    this.session = {
      threadId: this.thread.threadId,
      cwd,
      options: { ...permissionOptions(mode), ...options },
      dynamicTools,
    };
    this.client.onRequest = (_method, params) => {
      this.requests.push(params);
      if (this.answer) return this.answer(params);
      return this.allows
        ? { decision: "allow_once", grantedPermissions: null }
        : { decision: "deny" };
    };
  }

  static async start(sandbox: Sandbox, options: ChatOptions = {}): Promise<Chat> {
    const chat = new Chat(sandbox, options);
    await chat.client.initialize();
    await chat.open(options.resume);
    return chat;
  }

  async open(resume?: ThreadRef): Promise<void> {
    this.thread = await this.client.open(resume ? "resume" : "start", {
      ...this.session,
      ...resume,
    });
  }

  /** Runs a turn, and gives what was added to the timeline. */
  async say(input: string | Dictionary[]): Promise<string> {
    await this.begin(input);
    return this.ending();
  }

  begin(input: string | Dictionary[]): Promise<unknown> {
    return this.input("start", input);
  }

  steer(input: string | Dictionary[]): Promise<unknown> {
    return this.input("steer", input);
  }

  /** Waits for the next end of a turn, and gives what was added to the timeline. */
  async ending(): Promise<string> {
    const { client, thread } = this;
    const ending = await client.until(
      "the end of the turn",
      () => client.endings(thread)[this.ended],
    );
    this.ended++;
    const start = this.seen;
    this.seen = client.messages.findLastIndex(({ params }) => params?.deltas?.includes(ending)) + 1;
    return timelineText(timelineOf(client.messages.slice(start, this.seen), thread.threadId));
  }

  /** Waits for a delta that passes `test`. */
  delta(test: (delta: Dictionary) => unknown): Promise<Dictionary> {
    return this.client.until("a delta", () => this.client.deltasOf(this.thread).find(test));
  }

  /** Ends the bridge. Gives what it did wrong on the wire. */
  async close(): Promise<Violation[]> {
    await this.bridge.close();
    return this.wire.finish();
  }

  private input(method: "start" | "steer", input: string | Dictionary[]): Promise<unknown> {
    const parts = typeof input === "string" ? textInput(input) : input;
    return this.client.input(method, this.thread, { input: parts, options: this.session.options });
  }
}
