// The `process` and `per-turn` transports: an agent that is a command.
import { join } from "node:path";
import { Refusal } from "../contract/refusal.js";
import type { PromptScope } from "../contract/scope.js";
import { noteSecrets } from "../secrets.js";
import { trace } from "../trace.js";
import { isPresent, messageOf, toText } from "../values.js";
import { Child } from "./child.js";
import { requireExecutable } from "./executable.js";
import type { Executable } from "./executable.js";
import { endMarked, MARK_VARIABLE, spawnTree } from "./process-tree.js";
import type { Scratch } from "./scratch.js";
import type {
  BbTools,
  Environment,
  LaunchContext,
  Link,
  Listener,
  Transport,
} from "./transport.js";

/** What Linux takes in one argument. */
const MAX_ARGUMENT_BYTES = 128 * 1024 - 1;

export interface McpEndpoint {
  url: string;
  token: string;
  close(): void;
}

export interface LaunchScope extends PromptScope {
  /** The paths of the spec's `files`, by name. */
  files: Record<string, string | undefined>;
  /** The folder that holds copies of attachments from outside the workspace. */
  attachments?: string;
  /** For an agent that is a server. */
  server?: { secret: string; port?: number };
}

export interface Launch {
  args: string[];
  env: Environment;
}

export interface Cli extends Executable {
  args?: (scope: LaunchScope) => unknown[];
  env?: (scope: LaunchScope) => Record<string, unknown>;
  files?: (scope: LaunchScope) => Record<string, unknown>;
  takesAttachments?: boolean;
  /** The author's last word on a launch. */
  prepare?: (launch: Launch, scope: LaunchScope) => Promise<Launch>;
  serveBbTools?: (tools: BbTools) => Promise<McpEndpoint>;
  interruptSignal?: NodeJS.Signals;
  /** A per-turn agent that reads answers or steers after its prompt. */
  keepsStdin?: boolean;
}

export interface CliTransport extends Transport {
  cli: Cli;
}

/** One process serves every turn of a thread. */
export function processTransport(cli: Cli): CliTransport {
  return cliTransport(cli, false);
}

/** Each prompt starts a process. */
export function perTurnTransport(cli: Cli): CliTransport {
  return cliTransport(cli, true);
}

function cliTransport(cli: Cli, isPerTurn: boolean): CliTransport {
  return {
    cli,
    isPerTurn,
    check: (env, cwd) => void requireExecutable(cli, env, cwd),
    signature: (context) => signature(cli, context),
    sweep: ({ id }) => endMarked(id),
    launch: (context, listener) => launchCli(cli, isPerTurn, context, listener),
  };
}

function signature(cli: Cli, { scope, prompt, env, bbTools }: LaunchContext): string {
  const view = { ...scope, prompt, files: {}, attachments: "" };
  const files = cli.files?.(view) ?? {};
  view.files = files;
  return JSON.stringify([
    files,
    cli.args?.(view),
    cli.env?.(view),
    Object.entries(env).sort(),
    cli.serveBbTools && bbTools.list,
    // What a hook reads cannot be told, so it is taken to read everything.
    cli.prepare && [scope.options, scope.settings],
  ]);
}

export async function launchCli(
  cli: Cli,
  isPerTurn: boolean,
  context: LaunchContext,
  listener: Listener,
  server?: LaunchScope["server"],
): Promise<Link> {
  const { scope, bbTools, scratch } = context;
  // The agent is still of use without bb's tools.
  const serving = bbTools.list.length > 0 ? cli.serveBbTools?.(bbTools) : undefined;
  const mcp = await serving?.catch((error): undefined => void context.warn(messageOf(error)));
  try {
    context.signal.throwIfAborted();
    noteSecrets({ BB_TOOLS_TOKEN: mcp?.token });
    const { view, files, ...planned } = planLaunch(cli, context, { mcp, server });
    let { args, env }: Launch = { ...planned, env: { ...context.env, ...planned.env } };
    if (cli.prepare) ({ args, env } = await cli.prepare({ args, env }, view));
    context.signal.throwIfAborted();
    args.forEach(checkArgument);
    const { cwd } = scope.session;
    const child = await spawnTree(requireExecutable(cli, env, cwd), args, cwd, {
      ...env,
      [MARK_VARIABLE]: scratch.id,
    });
    const spawn = [cli.command, ...planned.args];
    trace({
      spawn,
      files,
      env: { ...env, BB_TOOLS_TOKEN: mcp?.token, SERVER_SECRET: server?.secret },
    });
    return new Child(child, listener, {
      closesStdin: isPerTurn && !cli.keepsStdin,
      interruptSignal: cli.interruptSignal ?? "SIGINT",
      mcp,
    });
  } catch (error) {
    mcp?.close();
    throw error;
  }
}

/** What the spec says of a launch, before a `prepare` hook has its say. It writes the files. */
export function planLaunch(
  cli: Cli,
  { scope, prompt, scratch }: LaunchContext,
  endpoints: Pick<LaunchScope, "mcp" | "server">,
): { view: LaunchScope; args: string[] } & Record<"env" | "files", Record<string, string>> {
  const attachments = cli.takesAttachments ? scratch.folder("attachments") : undefined;
  const view: LaunchScope = { ...scope, ...endpoints, prompt, attachments, files: {} };
  const files = writeFiles(cli, view, scratch);
  return { view, files, args: argumentsOf(cli, view), env: toWords(cli.env?.(view)) };
}

/** One file can name another, so they are worked out again until no new one appears. */
function writeFiles(cli: Cli, view: LaunchScope, scratch: Scratch): Record<string, string> {
  let files = toWords(cli.files?.(view));
  while (Object.keys(files).some((name) => !view.files[name])) {
    for (const name of Object.keys(files)) view.files[name] = join(scratch.folder("files"), name);
    files = toWords(cli.files?.(view));
  }
  for (const [name, content] of Object.entries(files)) scratch.write("files", name, content);
  return files;
}

function toWords(values: Record<string, unknown> = {}): Record<string, string> {
  const present = Object.entries(values).filter(([, value]) => isPresent(value));
  return Object.fromEntries(present.map(([name, value]) => [name, toWord(value)]));
}

function toWord(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : (toText(value) ?? "");
}

export function toArguments(values: unknown[] = []): string[] {
  return values.flat(16).filter(isPresent).map(toWord);
}

/** A leading space keeps a prompt such as "--help" from being read as a flag. */
function argumentsOf(cli: Cli, scope: LaunchScope): string[] {
  const args = toArguments(cli.args?.(scope));
  if (!scope.prompt.text.trimStart().startsWith("-")) return args;
  // Arguments that lose their dash with another prompt got it from this one.
  const other = toArguments(cli.args?.({ ...scope, prompt: { ...scope.prompt, text: "x" } }));
  const flagsEnd = other.includes("--") ? other.indexOf("--") : Infinity;
  const isExposed = (arg: string, at: number): boolean =>
    at < flagsEnd && arg.startsWith("-") && !other[at]?.startsWith("-");
  return args.map((arg, at) => (isExposed(arg, at) ? ` ${arg}` : arg));
}

function checkArgument(arg: string): void {
  const bytes = Buffer.byteLength(arg);
  if (bytes > MAX_ARGUMENT_BYTES) {
    const limit = `a command-line argument holds at most ${MAX_ARGUMENT_BYTES}`;
    throw new Refusal(
      "failed",
      `The text is too long for this agent: ${bytes} bytes, and ${limit}. Attach it as a file.`,
    );
  }
  if (arg.includes("\0")) {
    throw new Refusal(
      "failed",
      "The text holds a NUL character, which a command-line argument cannot.",
    );
  }
}
