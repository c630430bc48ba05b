// Puts a fake where the bridge will look for the agent, so that tests never start the real one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { COMMAND_OVERRIDE } from "../../runtime/transport/executable.js";
import type { Fixture } from "../fixture.js";

export interface PluginPlace {
  /** The plugin's folder. */
  root: string;
  /** Where this kit is. By default, the plugin's test/kit. */
  kit?: string;
}

export interface FakeOptions extends PluginPlace {
  fixture: Fixture;
}

export interface Fakes {
  /** A temporary folder, and an empty workspace inside it. */
  folder: string;
  workspace: string;
  /** The variables that lead to the fake. */
  env: Record<string, string>;
  close(): void;
}

export function kitFile(
  { root, kit = join(root, "test", "kit") }: PluginPlace,
  name: string,
): string {
  return join(kit, name);
}

/** Makes `script` runnable as the command `name` from `folder`. Returns the file. */
export function installCommand(folder: string, name: string, script: string): string {
  const isWindows = process.platform === "win32";
  const file = join(folder, isWindows ? `${name}.cmd` : name);
  const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;
  const shim = isWindows
    ? `@"${process.execPath}" "${script}" %*\r\n`
    : `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(script)} "$@"\n`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, shim, { mode: 0o755 });
  return file;
}

export async function startFakes(options: FakeOptions): Promise<Fakes> {
  const { root, fixture } = options;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "bb-provider-test-")));
  const workspace = join(folder, "workspace");
  mkdirSync(workspace);
  const env: Record<string, string> = {};
  const script = fixture.stub ? kitFile(options, "host/stub-agent.mjs") : fixture.fakeAgent;
  if (script && fixture.command) {
    const bin = join(folder, "bin");
    const isPath = /[/\\]/.test(fixture.command);
    const file = installCommand(bin, isPath ? "agent" : fixture.command, resolve(root, script));
    env.PATH = `${bin}${delimiter}${process.env.PATH}`;
    if (isPath || fixture.commandEnv) env[fixture.commandEnv ?? COMMAND_OVERRIDE] = file;
    if (fixture.stub) env.STUB_SCRIPT = JSON.stringify(fixture.stub);
  }

  // The service runs until its stdin closes, so it cannot outlive this process.
  const service = fixture.fakeService
    ? spawn(process.execPath, [resolve(root, fixture.fakeService)], {
        stdio: ["pipe", "pipe", "inherit"],
      })
    : undefined;
  if (service) {
    const [line] = await once(service.stdout, "data", { signal: AbortSignal.timeout(10_000) });
    Object.assign(env, JSON.parse(String(line)));
  }
  const close = (): void => {
    service?.kill();
    rmSync(folder, { recursive: true, force: true });
  };
  return { folder, workspace, env, close };
}
