// One conversation with a plugin's real bundled bridge, as bb would hold it.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../../templates/runtime/contract/sink.js";
import type { TraceRecord } from "../../templates/runtime/trace.js";
import { messageOf } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { Client } from "../../templates/testing/host/client.js";
import type { ThreadRef } from "../../templates/testing/host/client.js";
import { WireCheck } from "../../templates/testing/rules/wire-check.js";
import type { Violation } from "../../templates/testing/rules/wire-check.js";
import { WireReader } from "../../templates/testing/transcripts/from-wire.js";
import { runTool } from "./plugin-host.js";
import type { OfferedTool, PluginHost } from "./plugin-host.js";

export interface User {
  see(report: Report): void;
  /** Answers the payload of an `interaction/request`. */
  answer(payload: Dictionary): Promise<Dictionary>;
}

export interface TrialSetup {
  user: User;
  cwd: string;
  options: Dictionary;
  tools: OfferedTool[];
  /** In place of this process's environment. */
  env?: NodeJS.ProcessEnv;
  records?: boolean;
}

/** bb's method for each request that needs no thread. */
export const RECIPES = {
  health: "provider/health",
  models: "model/list",
  usage: "provider/usage",
  commands: "commands/list",
  installation: "provider/installation/status",
};

export class Trial {
  /** The user's choices, which go with each request. */
  readonly options: Dictionary;
  /** What the bridges that have ended did wrong on the wire. */
  readonly violations: Violation[] = [];
  thread?: ThreadRef;
  private readonly host: PluginHost;
  private readonly setup: TrialSetup;
  private readonly traceFile?: string;
  private bridge?: { client: Client; wire: WireCheck };
  /** Set from a stop until the thread is resumed. */
  private stopping?: Promise<unknown>;
  private endings = 0;
  private isClosed = false;

  constructor(host: PluginHost, setup: TrialSetup) {
    this.host = host;
    this.setup = setup;
    this.options = { ...setup.options };
    if (setup.records) this.traceFile = join(host.sandbox.fakes.folder, crypto.randomUUID());
  }

  get records(): TraceRecord[] {
    const file = this.traceFile;
    const text = file && existsSync(file) ? readFileSync(file, "utf8") : "";
    return text.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  }

  /** Runs one turn, and gives its status. `meanwhile` runs once the turn has begun. */
  async say(input: Dictionary[], meanwhile?: () => Promise<unknown>): Promise<string> {
    try {
      const [client, thread] = [await this.connect(), await this.open()];
      this.endings = client.endings(thread).length;
      await client.input("start", thread, {
        input,
        options: await this.host.complete(this.options),
      });
      await meanwhile?.();
      return (await client.until("the end of the turn", () => client.endings(thread)[this.endings]))
        .status;
    } catch (error) {
      if (this.stopping && !this.isClosed) return "interrupted";
      throw error;
    }
  }

  /** False if the turn had ended. */
  async steer(input: Dictionary[]): Promise<boolean> {
    const [client, thread] = [await this.connect(), await this.open()];
    const options = await this.host.complete(this.options);
    try {
      await client.input("steer", thread, { input, options });
      return true;
    } catch (error) {
      if (client.endings(thread).length > this.endings) return false;
      throw error;
    }
  }

  interrupt(): Promise<unknown> {
    const thread = this.thread ?? { threadId: "thr_try", providerThreadId: "unknown" };
    return (this.stopping ??= Promise.resolve(this.bridge?.client.stop(thread, "interrupt")).catch(
      () => {},
    ));
  }

  /** The next turn resumes `thread` in a new bridge. */
  async restart(thread = this.thread): Promise<void> {
    await this.disconnect();
    this.thread = thread;
    this.stopping = thread && Promise.resolve();
  }

  /** The next turn runs in a fork. */
  async fork(checkpoint?: string): Promise<void> {
    const [client, source] = [await this.connect(), await this.open()];
    await client.stop(source, "release");
    const from = {
      sourceProviderThreadId: source.providerThreadId,
      sourceProviderCheckpointId: checkpoint,
    };
    this.thread = await client.open("fork", {
      ...(await this.session()),
      threadId: `${source.threadId}_fork`,
      ...from,
    });
  }

  async ask(name: keyof typeof RECIPES): Promise<Dictionary> {
    const { provider, recipes, agent } = this.host.loaded.facts.spec;
    const { envVars } = await this.host.complete(this.options);
    const params = { providerId: provider.id, cwd: this.setup.cwd, envVars, checkUpdates: false };
    const result = await (
      await this.connect()
    )
      .call(RECIPES[name], params)
      .catch((error) => ({ error: messageOf(error) }));
    const set = { ...(this.setup.env ?? process.env), ...envVars };
    const keys = recipes.health?.signedIn?.variables?.filter((key) => set[key]);
    const env = keys && Object.fromEntries(keys.map((key) => [key, `[${key}]`]));
    if (this.traceFile)
      appendFileSync(
        this.traceFile,
        `${JSON.stringify({ bb: "recipe", name, result, command: agent.command, env })}\n`,
      );
    return result;
  }

  /** Ends the bridge, and with it the agent. Whatever waits for them fails. */
  close(): Promise<void> {
    this.isClosed = true;
    return this.disconnect();
  }

  private async session(): Promise<Dictionary> {
    const { cwd, tools } = this.setup;
    const dynamicTools = tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
    }));
    return {
      threadId: "thr_try",
      cwd,
      dynamicTools,
      options: await this.host.complete(this.options),
    };
  }

  private async open(): Promise<ThreadRef> {
    if (this.thread && !this.stopping) return this.thread;
    await this.stopping;
    this.stopping = undefined;
    const params = { ...(await this.session()), ...this.thread };
    return (this.thread = await (
      await this.connect()
    ).open(this.thread ? "resume" : "start", params));
  }

  private async connect(): Promise<Client> {
    if (this.isClosed) throw new Error("The bridge has been closed.");
    if (this.bridge) return this.bridge.client;
    const { user, tools, env } = this.setup;
    const [wire, reader] = [new WireCheck(), new WireReader()];
    const client = new Client(
      this.host.sandbox.startBridge({ env, trace: this.traceFile }),
      wire,
      Infinity,
    );
    client.onNotification = (method, params) =>
      reader.read(method, params).forEach((report) => user.see(report));
    client.onRequest = (method, params) =>
      method === "item/tool/call"
        ? runTool(
            tools.find(({ name }) => name === params.tool),
            params.arguments,
          )
        : user.answer(params.payload);
    this.bridge = { client, wire };
    await client.initialize();
    return client;
  }

  private async disconnect(): Promise<void> {
    const { bridge } = this;
    await bridge?.client.connection.close();
    if (!bridge || this.bridge !== bridge) return;
    this.bridge = undefined;
    this.violations.push(...bridge.wire.finish());
  }
}
