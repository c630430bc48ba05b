// Drafts `agent` from how the agent was started and what it was sent.
import { basename, isAbsolute } from "node:path";
import { valueAt } from "../../../schema/value-at.js";
import type { Dictionary } from "../../../templates/runtime/values.js";
import type { Guess } from "../guess.js";
import type { Run } from "../lines/observe.js";
import { preferring } from "../lines/shapes.js";
import type { Turn } from "../lines/shapes.js";
import { draftArguments, formsOf } from "./arguments.js";
import type { Form } from "./arguments.js";
import { draftMessages } from "./messages.js";
import { findSession } from "./session.js";

const NO_LAUNCH = "The lines do not show how the agent starts. Fill in its command and arguments.";

export interface Launch {
  agent: Dictionary;
  model?: string;
  forms: Form[];
  prompts: Set<string>;
  guesses: Guess[];
  doubts: Record<string, string[]>;
}

const isPrompted = ({ sent }: Run): boolean => sent.some(({ promptPath }) => promptPath);

/** An agent that only borrows ACP's lines has a prompt in its arguments. */
function speaksAcp({ run, given }: Form): boolean {
  const isAcp = ({ jsonrpc, method, params, result }: Dictionary = {}): boolean =>
    (jsonrpc && /^session\/(new|prompt|update)$/.test(method)) ||
    // The Model Context Protocol has the same handshake, with a date for a version.
    (jsonrpc && Number.isInteger((method === "initialize" ? params : result)?.protocolVersion));
  const hasPrompt = /\s/.test(given["prompt.text"] ?? "");
  return !hasPrompt && [...run.sent, ...run.lines].some(({ value }) => isAcp(value));
}

/** In the turns that are `held`, the agent asked for permission or was refused it. */
export function findLaunch(runs: Run[], held: Set<Turn>): Launch {
  const session = findSession(runs);
  const all = formsOf(
    preferring(runs, (run) => run.lines.length > 0 || run.hasPlainText),
    session,
  );
  const forms = all.filter(({ run }) => run.argv.length > 0);
  const isAcp = all.some(speaksAcp);
  const isPerTurn = !forms.some(({ run }) => isPrompted(run) && !run.isOneShot);
  // One way to pass the prompt, from a launch that let the agent work. Stdin is the more private.
  const fittest = [
    ({ run }: Form) => isPrompted(run) && (isPerTurn || !run.isOneShot),
    ({ run, given }: Form) => isPrompted(run) || given["prompt.text"],
    ({ run }: Form) => (run.asked.mode ?? "full") === "full",
    ({ run }: Form) => !run.turns.some((turn) => held.has(turn)),
  ].reduce(preferring, forms);
  const { args, base, doubts } = draftArguments(fittest, forms, session.ids.size > 0);
  const [path = "my-agent", ...recorded] = base?.run.argv ?? [];
  const command =
    isAbsolute(path) && /\s|^\/(home|tmp|workspace)/.test(path)
      ? basename(path).replace(/\s/g, "-")
      : path.replace(/^=|\s/g, "-") || "my-agent";
  const talking = [...preferring(fittest, ({ run }) => isPrompted(run)), ...all].map(
    ({ run }) => run,
  );
  const { send, guesses } = draftMessages(talking.filter(isPrompted), session, isPerTurn);
  // ACP has its own ways to pass a folder and a session, and takes no expression here.
  const isPlain = (_: string, at: number): boolean =>
    !recorded
      .slice(at, at + 2)
      .some((arg, next) => hasId(arg, base) && !(next && arg.startsWith("-")));
  const agent = isAcp
    ? { transport: "acp", command, args: recorded.filter(isPlain) }
    : { transport: isPerTurn ? "per-turn" : "process", command, args, send: send.prompt && send };
  const prompts = all.flatMap(({ run: { sent }, given }) => [
    given["prompt.text"] ?? "",
    ...sent.map(({ promptPath, value, text }) =>
      promptPath ? valueAt(value ?? text, promptPath) : "",
    ),
  ]);
  return {
    agent: { ...agent, args: agent.args.length > 0 ? agent.args : undefined },
    model: base?.given["options.model"],
    forms,
    prompts: new Set(prompts.map((text) => text.trim())),
    guesses: [...session.guesses, ...guesses],
    doubts: { command: base ? [] : [NO_LAUNCH], args: isAcp ? [] : doubts },
  };
}

const hasId = (arg: string, form?: Form): boolean =>
  ["session.id", "session.resumeId"].some((code) => arg.includes(form?.given[code] ?? "\0"));
