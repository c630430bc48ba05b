// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { Refusal } from "../contract/refusal.js";
import type { Environment } from "./transport.js";

/** The `commandEnv` of a command that is a path, for which no fake on the PATH could stand in. */
export const COMMAND_OVERRIDE = "PROVIDER_AGENT_COMMAND";

export interface Executable {
  command: string;
  /** A variable that, when set, names the executable in place of `command`. */
  commandEnv?: string;
  /** How to get it, for the error when it is missing. */
  installHint?: string;
}

export interface Invocation {
  file: string;
  args: string[];
  windowsVerbatimArguments?: boolean;
}

const isWindows = (): boolean => process.platform === "win32";

/** Windows ignores the case of names, and the session's variables come last. */
function variable(env: Environment, name: string): string | undefined {
  if (!isWindows()) return env[name];
  return Object.entries(env).findLast(([key]) => key.toUpperCase() === name)?.[1];
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function commandOf({ command, commandEnv }: Executable, env: Environment): string {
  const override = commandEnv ?? (/[/\\]/.test(command) ? COMMAND_OVERRIDE : undefined);
  return (override && env[override]) || command;
}

/** Searches the PATH of the agent's environment, which is not the bridge's own. */
export function findExecutable(
  executable: Executable,
  env: Environment,
  cwd: string,
): string | undefined {
  const command = commandOf(executable, env).replace(/^~(?=[/\\])/, homedir);
  // A relative PATH entry would let a workspace supply the agent.
  const folders = (variable(env, "PATH") ?? "").split(delimiter).filter(isAbsolute);
  const bases = /[/\\]/.test(command)
    ? [resolve(cwd, command)]
    : folders.map((folder) => join(folder, command));
  const needsExtension = isWindows() && !/\.(exe|com|cmd|bat)$/i.test(command);
  const extensions = needsExtension ? [".exe", ".com", ".cmd", ".bat"] : [""];
  return bases.flatMap((base) => extensions.map((end) => base + end)).find(isExecutable);
}

export function requireExecutable(executable: Executable, env: Environment, cwd: string): string {
  const file = findExecutable(executable, env, cwd);
  if (file) return file;
  const hint = executable.installHint ?? "Install it, and make sure that it is on the PATH.";
  throw new Refusal("missing-executable", `${commandOf(executable, env)} was not found. ${hint}`);
}

/** How to start `file`. On Windows, a command line has a length, and a batch file needs cmd.exe. */
export function toInvocation(file: string, args: string[], env: Environment = {}): Invocation {
  if (!isWindows()) return { file, args };
  const isBatch = /\.(cmd|bat)$/i.test(file);
  const invocation = isBatch
    ? (behindShim(file, args, env) ?? throughCmd(file, args))
    : { file, args };
  const limit = invocation.windowsVerbatimArguments ? 8191 : 32_000;
  const { length } = [invocation.file, ...invocation.args].join(" ");
  if (length <= limit) return invocation;
  const sizes = `${length} characters, and its command line holds at most ${limit}`;
  throw new Refusal(
    "failed",
    `The text is too long for this agent: ${sizes}. Attach it as a file.`,
  );
}

/** npm installs a command as a batch file that only hands a script to Node. */
function behindShim(file: string, args: string[], env: Environment): Invocation | undefined {
  const shim = existsSync(file) ? readFileSync(file, "utf8") : "";
  const script = /_prog=node"[^]*"%_prog%" +"%dp0%\\([^"%]+)" %\*/.exec(shim)?.[1];
  const folder = dirname(file);
  const PATH = [folder, variable(env, "PATH")].join(delimiter);
  const node = script && findExecutable({ command: "node.exe" }, { PATH }, folder);
  return node ? { file: node, args: [join(folder, script), ...args] } : undefined;
}

/** The arguments are escaped to stay text. */
function throughCmd(file: string, args: string[]): Invocation {
  if (args.some((arg) => /[\r\n]/.test(arg))) {
    throw new Refusal(
      "failed",
      `${file} is a batch file, which cannot take a line break in an argument.`,
    );
  }
  const escape = (text: string): string => text.replace(/[^\w\\:.\u0080-\uffff-]/g, "^$&");
  const quote = (arg: string): string =>
    `"${arg.replace(/\\+/g, (run, at: number) => (/^"?$/.test(arg.charAt(at + run.length)) ? run + run : run)).replaceAll('"', '\\"')}"`;
  // Twice: once for this command line, and once for the shim's own `%*`.
  const line = [escape(file), ...args.map((arg) => escape(escape(quote(arg))))].join(" ");
  return {
    file: process.env.ComSpec ?? "cmd.exe",
    args: ["/d", "/s", "/c", `"${line}"`],
    windowsVerbatimArguments: true,
  };
}
