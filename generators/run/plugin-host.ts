// bb's part for `try` and `verify`: it bundles the plugin, and runs its server entry.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { LoadedSpec } from "../../schema/load.js";
import { messageOf } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { bundle } from "../../templates/testing/host/bundle.js";
import { Sandbox } from "../../templates/testing/sandbox.js";
import { startServer } from "../../templates/testing/server.js";
import type { Server } from "../../templates/testing/server.js";
import { readLock } from "../reconcile/lock.js";
import { fixtureOf } from "../render/model.js";
import { render } from "../render/render.js";
import { bundling, explainBuild, overlayOf } from "./overlay.js";

/** A tool that bb offers the agent. */
export interface OfferedTool {
  name: string;
  description: string;
  inputSchema: unknown;
  execute(args: unknown): unknown;
}

export interface HostOptions {
  /** The spec's fake takes the agent's place. */
  isFake?: boolean;
  /** The user's settings. */
  values?: Dictionary;
}

export class PluginHost {
  readonly loaded: LoadedSpec;
  readonly sandbox: Sandbox;
  readonly values: Dictionary;
  private readonly server: Server;

  private constructor(loaded: LoadedSpec, sandbox: Sandbox, server: Server, values: Dictionary) {
    this.loaded = loaded;
    this.sandbox = sandbox;
    this.server = server;
    this.values = values;
  }

  static async open(
    folder: string,
    loaded: LoadedSpec,
    { isFake, values = {} }: HostOptions = {},
  ): Promise<PluginHost> {
    const [root, lock] = [resolve(folder), readLock(folder)];
    // The other target's SDK cannot be had, so its plugin runs on the same engine behind bb's adapter.
    const overlay =
      lock?.target === "bb"
        ? undefined
        : overlayOf(root, await render(loaded, "bb"), lock?.ejected);
    const fixture = isFake ? fixtureOf(loaded.facts) : { prompts: { hello: "" } };
    const options = { ...bundling(root, overlay), fixture };
    const sandbox = await Sandbox.open(options).catch(explainBuild(folder));
    try {
      const outfile = join(sandbox.fakes.folder, "server.mjs");
      await bundle(options, "./src/server.ts", outfile).catch(explainBuild(folder));
      const server = await startServer((await import(pathToFileURL(outfile).href)).default, values);
      return new PluginHost(loaded, sandbox, server, values);
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  }

  /** The plugin's own. */
  get tools(): OfferedTool[] {
    const place = { threadId: "thr_try", projectId: "proj_try" };
    return this.server.tools.map(({ name, description, parameters, execute }) => ({
      name,
      description,
      inputSchema: parameters,
      execute: (args) => execute(args, { ...place, signal: new AbortController().signal }),
    }));
  }

  /** The user's choices, with what the server entry adds to them. */
  async complete(options: Dictionary): Promise<Dictionary> {
    const contributed = (await this.server.contributions()).map(({ name, value }) => [name, value]);
    return {
      ...options,
      envVars: { ...Object.fromEntries(contributed), ...this.sandbox.fakes.env },
      providerOptions: this.server.providerOptions(options),
    };
  }
}

/** The answer to `item/tool/call`. */
export async function runTool(tool: OfferedTool | undefined, args: unknown): Promise<Dictionary> {
  const answer = (success: boolean, text: unknown): Dictionary => ({
    success,
    contentItems: [{ type: "inputText", text }],
  });
  try {
    return answer(true, await tool?.execute(args));
  } catch (error) {
    return answer(false, messageOf(error));
  }
}
