// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { LineSplitter } from "../../src/runtime/transport/lines.js";
import { bundle } from "./host/bundle.js";
import type { BundleOptions } from "./host/bundle.js";
import type { Connection } from "./host/client.js";
import { kitFile, startFakes } from "./host/fakes.js";
import type { FakeOptions, Fakes } from "./host/fakes.js";

export type SandboxOptions = BundleOptions & FakeOptions;

export interface BridgeProcess extends Connection {
  process: ChildProcess;
}

export interface StartOptions {
  /** In place of this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** A file to which the agent's traffic is added. */
  trace?: string;
}

/** A plugin's bundled bridge, its fakes, and a data folder that lasts from one bridge to the next. */
export class Sandbox {
  readonly fakes: Fakes;
  readonly workspace: string;
  readonly bundle: string;
  private readonly options: SandboxOptions;
  private readonly bridges: BridgeProcess[] = [];

  private constructor(options: SandboxOptions, fakes: Fakes) {
    this.options = options;
    this.fakes = fakes;
    this.workspace = fakes.workspace;
    this.bundle = join(fakes.folder, "host.mjs");
  }

  static async open(options: SandboxOptions): Promise<Sandbox> {
    const sandbox = new Sandbox(options, await startFakes(options));
    try {
      await bundle(options, entryOf(options, sandbox.fakes.folder), sandbox.bundle);
      return sandbox;
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  }

  startBridge({
    env = { ...process.env, ...this.fakes.env },
    trace,
  }: StartOptions = {}): BridgeProcess {
    const args = [
      kitFile(this.options, "host/bootstrap.mjs"),
      this.bundle,
      join(this.fakes.folder, "data"),
      ...(trace ? [trace] : []),
    ];
    // In a group of its own, so that Ctrl-C in a terminal is for the client to pass on.
    const child = spawn(process.execPath, args, {
      env,
      stdio: ["pipe", "pipe", "inherit"],
      detached: process.platform !== "win32",
    });
    const ended = new Promise<void>((resolve) => child.on("close", () => resolve()));
    child.stdin.on("error", () => {});
    const bridge: BridgeProcess = {
      process: child,
      ended,
      send: (line) => void child.stdin.write(`${line}\n`),
      onLine(listener) {
        const splitter = new LineSplitter(
          (line) => line && listener(line),
          () => listener("(a line past bb's limit)"),
        );
        child.stdout.on("data", (chunk: Buffer) => splitter.push(chunk));
      },
      close() {
        const timer = setTimeout(() => child.kill("SIGKILL"), 8000);
        child.stdin.end();
        child.stdout.resume();
        return ended.finally(() => clearTimeout(timer));
      },
    };
    this.bridges.push(bridge);
    return bridge;
  }

  async close(): Promise<void> {
    await Promise.all(this.bridges.map((bridge) => bridge.close()));
    this.fakes.close();
  }
}

/** With a playback, an entry that puts it in the agent's place first. */
function entryOf(options: SandboxOptions, folder: string): string {
  const { playback } = options.fixture;
  if (!playback) return "./src/host.ts";
  const source = (name: string): string => JSON.stringify(resolve(options.root, "src", name));
  const entry = join(folder, "entry.mjs");
  writeFileSync(
    entry,
    `import { playBack } from ${JSON.stringify(kitFile(options, "transcripts/playback.ts"))};
import { provider } from ${source("provider.ts")};
playBack(provider, ${JSON.stringify(playback)});
export * from ${source("host.ts")};
`,
  );
  return entry;
}
