// `try`: bb's part, played against the plugin's real bundled bridge.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Facts } from "../../schema/facts.js";
import { inputError } from "../../schema/problem.js";
import type { Report } from "../../templates/runtime/contract/sink.js";
import { findExecutable } from "../../templates/runtime/transport/executable.js";
import { messageOf } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { bundle } from "../../templates/testing/host/bundle.js";
import { Client, textInput } from "../../templates/testing/host/client.js";
import type { ThreadRef } from "../../templates/testing/host/client.js";
import { Sandbox } from "../../templates/testing/sandbox.js";
import type { SandboxOptions } from "../../templates/testing/sandbox.js";
import { startServer } from "../../templates/testing/server.js";
import type { Server } from "../../templates/testing/server.js";
import { WireReader } from "../../templates/testing/transcripts/from-wire.js";
import { templatePath } from "../paths.js";
import { readPluginSpec } from "../project/project.js";
import { readLock } from "../reconcile/lock.js";
import { render } from "../render/render.js";
import { fixtureOf } from "../render/test-fixture.js";
import { explainBuild, overlayOf, overlayPlugin } from "./overlay.js";
import { scrub } from "./scrub.js";
import { requestOptions, settingValues } from "./trial-options.js";
import type { TrialOptions } from "./trial-options.js";

export interface User {
  see(report: Report): void;
  /** Answers the payload of an `interaction/request`. */
  answer(payload: Dictionary): Promise<Dictionary>;
}

export class Trial {
  readonly options: Dictionary;
  readonly isFake: boolean;
  private readonly sandbox: Sandbox;
  private readonly client: Client;
  private readonly session: Dictionary;
  private readonly traceFile: string;
  /** What `--set` gave. */
  private values: Dictionary = {};
  private thread?: ThreadRef;
  private stopping?: Promise<unknown>;

  private constructor(
    sandbox: Sandbox,
    server: Server,
    session: Dictionary,
    user: User,
    isFake: boolean,
    records: boolean,
  ) {
    this.sandbox = sandbox;
    this.session = session;
    this.options = session.options;
    this.isFake = isFake;
    this.traceFile = join(sandbox.fakes.folder, "trace.jsonl");
    this.client = new Client(
      sandbox.startBridge({ trace: records ? this.traceFile : undefined }),
      undefined,
      Infinity,
    );
    const reader = new WireReader();
    this.client.onNotification = (method, params) =>
      reader.read(method, params).forEach((report) => user.see(report));
    this.client.onRequest = (method, params) =>
      method === "item/tool/call" ? runTool(server, params) : user.answer(params.payload);
  }

  static async open(folder: string, given: TrialOptions, user: User): Promise<Trial> {
    const loaded = readPluginSpec(folder);
    const { facts } = loaded;
    if (facts.spec.agent.transport === "acp")
      throw inputError("An ACP provider runs on bb's own bridge, so it can be tried only in bb.");
    const [options, values] = [requestOptions(facts, given), settingValues(facts, given)];
    const [root, cwd] = [resolve(folder), resolve(given.cwd ?? ".")];
    const isFake = usesFake(facts, given, cwd);
    const lock = readLock(folder);
    // The other target's SDK cannot be had, so its plugin runs on the same engine behind bb's adapter.
    const overlay =
      lock?.target === "bb"
        ? undefined
        : overlayOf(root, await render(loaded, "bb", { skipFormatting: true }), lock?.ejected);
    const bundling: SandboxOptions = {
      root,
      kit: templatePath("testing"),
      fixture: isFake ? fixtureOf(facts) : { prompts: { hello: "" } },
      plugins: overlay && [overlayPlugin(overlay)],
    };
    const sandbox = await Sandbox.open(bundling).catch(explainBuild(folder));
    try {
      const entry = await bundle(
        bundling,
        "./src/server.ts",
        join(sandbox.fakes.folder, "server.mjs"),
      ).catch(explainBuild(folder));
      const server = await startServer((await import(pathToFileURL(entry).href)).default, values);
      const contributed = (await server.contributions()).map(({ name, value }) => [name, value]);
      options.envVars = { ...Object.fromEntries(contributed), ...sandbox.fakes.env };
      options.providerOptions = server.providerOptions(options);
      const dynamicTools = server.tools.map(({ name, description, parameters }) => ({
        name,
        description,
        inputSchema: parameters,
      }));
      const trial = new Trial(
        sandbox,
        server,
        { threadId: "thr_try", cwd, options, dynamicTools },
        user,
        isFake,
        given.record !== undefined,
      );
      trial.values = values;
      return trial;
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  }

  /** Runs one turn, and gives its status. */
  async say(text: string): Promise<string> {
    const { client, session, options } = this;
    try {
      if (!this.thread) {
        await client.initialize();
        this.thread = await client.open("start", session);
      } else if (this.stopping) {
        await this.stopping;
        this.stopping = undefined;
        this.thread = await client.open("resume", { ...session, ...this.thread });
      }
      return (await client.turn(this.thread, { input: textInput(text), options })).status;
    } catch (error) {
      if (this.stopping) return "interrupted";
      throw inputError(messageOf(error));
    }
  }

  interrupt(): void {
    const thread = this.thread ?? { threadId: this.session.threadId, providerThreadId: "unknown" };
    this.stopping ??= this.client.stop(thread, "interrupt").catch(() => {});
  }

  /** Ends the agent, and saves what passed between it and the bridge if there is a `record`. */
  async close(record?: string): Promise<boolean> {
    try {
      await this.client.connection.close();
      if (record === undefined || !existsSync(this.traceFile)) return false;
      const records = readFileSync(this.traceFile, "utf8")
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line));
      mkdirSync(dirname(record), { recursive: true });
      writeFileSync(
        record,
        scrub(records, this.session.cwd, this.values)
          .map((line) => `${JSON.stringify(line)}\n`)
          .join(""),
      );
      return true;
    } finally {
      await this.sandbox.close();
    }
  }
}

function usesFake({ spec: { agent, testing } }: Facts, given: TrialOptions, cwd: string): boolean {
  if (given.fake && !testing.fakeAgent && !testing.fakeService)
    throw inputError("The spec has no fake: see `testing` in its reference.");
  const { command, commandEnv } = agent;
  const isMissing =
    command !== undefined && !findExecutable({ command, commandEnv }, process.env, cwd);
  return !!given.fake || (isMissing && testing.fakeAgent !== undefined);
}

async function runTool(
  server: Server,
  { tool: name, arguments: args, threadId }: Dictionary,
): Promise<Dictionary> {
  const tool = server.tools.find((each) => each.name === name);
  const answer = (success: boolean, text: string): Dictionary => ({
    success,
    contentItems: [{ type: "inputText", text }],
  });
  try {
    return answer(
      true,
      await tool?.execute(args, {
        threadId,
        projectId: "proj_try",
        signal: new AbortController().signal,
      }),
    );
  } catch (error) {
    return answer(false, messageOf(error));
  }
}
