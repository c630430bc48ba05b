// Drafts `agent` from how the agent was started and what it was sent.
import { basename, isAbsolute } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { valueAt } from "../../schema/value-at.js";
import { isRecord } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { literal } from "../compile/code.js";
import type { Guess } from "./guess.js";
import { leavesOf, meaningOf } from "./observe.js";
import type { Run, Sent } from "./observe.js";
import { WORKSPACE } from "../run/scrub.js";
import { accessOf, groupBy } from "./shapes.js";
import type { Line, Node } from "./shapes.js";
import { KEYS, MEANS, plain } from "./words.js";

const PROMPT_FLAG = /^(-p|-q|--(prompt|print|message|msg|task|query|input|text|ask))$/;

export interface Launch {
  agent: Dictionary;
  model?: string;
  prompts: Set<string>;
  /** A message needs the session's id, so prompts must wait for it. */
  needsSession: boolean;
  doubts: Record<string, string>;
}

/** Text that the spec would otherwise take for something else. */
const asLiteral = (text: string): string =>
  /^(=|(event|it|input|session|prompt|options|files|mcp)\.\w)/.test(text)
    ? `=${literal(text)}`
    : text;

const textAt = ({ value, promptPath = [], text }: Sent): string =>
  value ? valueAt(value, promptPath) : text;

/** A sent message with `replace`'s expressions in place of what would differ next time. */
function template(
  value: unknown,
  replace: (value: unknown, path: string[]) => string | undefined,
  path: string[] = [],
): unknown {
  const replaced = replace(value, path);
  if (replaced) return replaced;
  if (Array.isArray(value))
    return value.map((inner, index) => template(inner, replace, [...path, String(index)]));
  if (!isRecord(value)) return typeof value === "string" ? asLiteral(value) : value;
  const entries = Object.entries(value).filter(([key]) => !/^(\$|__proto__$)/.test(key));
  return Object.fromEntries(
    entries.map(([key, inner]) => [key, template(inner, replace, [...path, key])]),
  );
}

export function findLaunch(runs: Run[], sessionIds: Set<string>): Launch {
  const started = runs.filter(({ argv }) => argv.length > 0);
  const sent = runs.flatMap((run) => run.sent);
  const talking = started.filter((run) => run.lines.length > 0);
  const isPerTurn = !talking.some(
    (run) => !run.isOneShot && run.sent.some(({ promptPath }) => promptPath),
  );
  const doubts: Launch["doubts"] = {};
  const prompts = new Set(
    sent.filter(({ promptPath }) => promptPath).map((each) => textAt(each).trim()),
  );
  let needsSession = false;

  const message = (each: Sent | undefined): unknown =>
    each &&
    template(each.value ?? each.text, (value, path) => {
      if (isDeepStrictEqual(path, each.promptPath)) return "=prompt.text";
      if (value === WORKSPACE) return "=session.cwd";
      if (typeof value !== "string") return undefined;
      needsSession ||= sessionIds.has(value) && each.after > 0;
      if (sessionIds.has(value)) return each.after > 0 ? "=kept.session" : "=session.id";
      return path.length === 1 && KEYS.id.test(plain(path[0] ?? "")) ? "=uid" : undefined;
    });
  const means =
    (meaning: RegExp) =>
    (each: Sent): boolean =>
      !!each.value && meaning.test(meaningOf(each.value));
  const isSteer = means(/\bsteer\b/);
  const opening = runs.find((run) => run.sent.some(({ promptPath }) => promptPath))?.sent ?? [];
  const firstPrompt = opening.findIndex(({ promptPath }) => promptPath);
  const start = opening.slice(0, Math.max(firstPrompt, 0)).map(message);
  const send = {
    start: start.length > 1 ? start : start[0],
    prompt: message(opening[firstPrompt]),
    steer: isPerTurn ? undefined : message(sent.find((each) => each.promptPath && isSteer(each))),
    interrupt: isPerTurn
      ? undefined
      : message(sent.find((each) => !each.promptPath && means(MEANS.interrupt)(each))),
  };

  const [first] = started;
  if (!first)
    doubts.command =
      "The lines do not show how the agent starts. Fill in its command and arguments.";
  const { args, model } = draftArguments(
    talking.length > 0 ? talking : started,
    sessionIds,
    send.prompt === undefined,
    prompts,
    doubts,
  );
  const [command = "my-agent"] = first?.argv ?? [];
  const agent = {
    transport: isPerTurn ? "per-turn" : "process",
    command:
      isAbsolute(command) && /\s|^\/(home|tmp|workspace)/.test(command)
        ? basename(command).replace(/\s/g, "-")
        : command.replace(/^=|\s/g, "-") || "my-agent",
    args: args.length > 0 ? args : undefined,
    send: Object.values(send).some(Boolean) ? send : undefined,
  };
  return { agent, model, prompts, needsSession, doubts };
}

function draftArguments(
  runs: Run[],
  sessionIds: Set<string>,
  holdsPrompt: boolean,
  prompts: Set<string>,
  doubts: Launch["doubts"],
): { args: unknown[]; model?: string } {
  const seen = new Set<string>();
  const drafts = runs.map((run) => {
    const argv = run.argv
      .slice(1)
      .flatMap((arg) => (/^--[\w-]+=/.test(arg) ? arg.split(/=(.*)/s, 2) : [arg]));
    const printed = new Set(
      run.lines.slice(0, 20).flatMap((line) => leavesOf(line.value).map(({ value }) => value)),
    );
    const isValue = (arg: string): boolean => !arg.startsWith("-") && !sessionIds.has(arg);
    const candidates = [
      argv.findIndex((arg, at) => isValue(arg) && PROMPT_FLAG.test(argv[at - 1] ?? "")),
      argv.findLastIndex((arg) => isValue(arg) && /\s/.test(arg) && printed.has(arg)),
      argv.findLastIndex((arg) => isValue(arg) && /\s/.test(arg)),
      isValue(argv.at(-1) ?? "-") ? argv.length - 1 : -1,
    ];
    const promptAt = holdsPrompt ? candidates.find((at) => at >= 0) : undefined;
    if (promptAt !== undefined) prompts.add(argv[promptAt]?.trim() ?? "");
    const args: unknown[] = [];
    let model: string | undefined;
    let resumes = false;
    argv.forEach((arg, at) => {
      const flag = argv[at - 1] ?? "";
      const paired = (value: string): void =>
        void args.push(at > 0 && typeof args.at(-1) === "string" ? [args.pop(), value] : value);
      if (at === promptAt) return void args.push("=prompt.text");
      if (sessionIds.has(arg)) {
        resumes = seen.has(arg) || /resum|continue/.test(flag);
        return paired(resumes ? "=session.resumeId" : "=session.resumeId ? undefined : session.id");
      }
      if (/^(-m|--model)$/.test(flag)) model = arg;
      if (model === arg && flag.startsWith("-")) paired("=options.model");
      else args.push(arg === WORKSPACE ? "=session.cwd" : asLiteral(arg));
    });
    for (const value of printed) if (sessionIds.has(value as string)) seen.add(value as string);
    return { args, model, resumes };
  });
  const forms = groupBy(drafts, ({ args }) => JSON.stringify(args)).sort(
    (left, right) => right.length - left.length,
  );
  const best = forms.find(([draft]) => draft?.resumes) ?? forms[0];
  if (forms.length > 1)
    doubts.args =
      "The transcripts start the agent in several ways, and this is one. It must let the agent work unattended.";
  else if (sessionIds.size > 0)
    doubts.args =
      "No transcript resumes a session. If the agent can, add a group such as [--resume, =session.resumeId].";
  return best?.[0] ?? { args: [] };
}

/** A line that the client answered by repeating its id was waiting for permission. */
export function findApprovals(runs: Run[]): { guesses: Guess[]; asking: Set<Line> } {
  const found = runs.flatMap((run) =>
    run.sent.flatMap(({ value, promptPath, after }) => {
      const ids = leavesOf(value)
        .filter(({ path }) => KEYS.id.test(plain(path.at(-1) ?? "")))
        .map((leaf) => leaf.value);
      const isAsked = (line: Line): boolean =>
        leavesOf(line.value).some(({ path, value: id }) => path.length <= 2 && ids.includes(id));
      const line =
        value && !promptPath && !("method" in value)
          ? run.lines.slice(Math.max(after - 5, 0), after).findLast(isAsked)
          : undefined;
      return line && value ? { line, value } : [];
    }),
  );
  const isYes = (value: unknown): boolean =>
    value === true || /^(allow|approve|accept|yes|grant|ok$)/i.test(String(value));
  const guesses = groupBy(found, ({ line }) => line.shape.key).map((group): Guess => {
    const { line, value } =
      group.find((each) => leavesOf(each.value).some((leaf) => isYes(leaf.value))) ??
      (group[0] as (typeof found)[number]);
    const reply = template(value, (inner, path) => {
      const isId = KEYS.id.test(plain(path.at(-1) ?? ""));
      const fields = line.nodes
        .filter((node) => !node.list)
        .flatMap((node) =>
          Object.entries(node.value).map(([key, field]) => ({ path: [...node.path, key], field })),
        );
      const same =
        path.length > 0 &&
        (isId || isRecord(inner)) &&
        fields.find(({ field }) => isDeepStrictEqual(field, inner));
      if (same) return `=${accessOf("event", same.path)}`;
      if (typeof inner === "boolean") return "=allowed";
      if (isYes(inner)) return `=allowed ? ${literal(inner)} : "deny"`;
      return /^(deny|denied|reject|decline|no)$/i.test(String(inner))
        ? `=allowed ? "allow" : ${literal(inner)}`
        : undefined;
    });
    const doubt =
      "Every request is allowed, as the mode is full. Check both answers before you offer a stricter one.";
    return {
      nodes: group.map((each) => each.line.nodes[0] as Node),
      verbs: { approve: { reply } },
      doubt,
    };
  });
  const shapes = new Set(found.map(({ line }) => line.shape));
  return {
    guesses,
    asking: new Set(runs.flatMap((run) => run.lines).filter(({ shape }) => shapes.has(shape))),
  };
}
