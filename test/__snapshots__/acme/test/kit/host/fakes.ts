// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Puts a fake where the bridge will look for the agent, so that tests never start the real one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import type { ProbeRecord } from "../../../src/runtime/trace.js";
import { COMMAND_OVERRIDE } from "../../../src/runtime/transport/executable.js";
import type { Executable } from "../../../src/runtime/transport/executable.js";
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
function installCommand(folder: string, name: string, script: string): string {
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

/** Gives the variables under which `script` is found in place of the executable. */
function install(
  bin: string,
  { command, commandEnv }: Executable,
  script: string,
): Record<string, string> {
  const isPath = /[/\\]/.test(command);
  const file = installCommand(bin, isPath ? "agent" : command, script);
  return { PATH: bin, ...((isPath || commandEnv) && { [commandEnv ?? COMMAND_OVERRIDE]: file }) };
}

/** Installs commands that print what the recorded ones did, and fail for any other arguments. */
export function installRecorded(
  folder: string,
  probes: ProbeRecord[],
  command?: string,
  commandEnv?: string,
): Record<string, string> {
  const script = join(folder, "recorded.cjs");
  writeFileSync(
    script,
    `const probes = ${JSON.stringify(probes)};
const args = String(process.argv.slice(2));
const missing = { stdout: "", stderr: "No recording has this command.", code: 127 };
const { stdout, stderr, code } = probes.find(({ probe }) => String(probe.slice(1)) === args) ?? missing;
process.stdout.write(stdout);
process.stderr.write(stderr);
process.exitCode = code ?? 1;
process.stdin.resume();
`,
  );
  const all = [
    ...probes.map(({ probe: [name = ""] }) => ({ command: name })),
    ...(command ? [{ command, commandEnv }] : []),
  ];
  return Object.assign({}, ...all.map((each) => install(join(folder, "bin"), each, script)));
}

export async function startFakes(options: FakeOptions): Promise<Fakes> {
  const { root, fixture } = options;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "bb-provider-test-")));
  const workspace = join(folder, "workspace");
  mkdirSync(workspace);
  const { command, commandEnv, fakeAgent } = fixture;
  const env =
    command && fakeAgent
      ? install(join(folder, "bin"), { command, commandEnv }, resolve(root, fakeAgent))
      : installRecorded(folder, [], command, commandEnv);
  if (env.PATH) env.PATH += delimiter + process.env.PATH;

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
