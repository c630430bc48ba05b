// Drafts one list of arguments from all the launches, with expressions for what differs next time.
import { literal } from "../../compile/code.js";
import { WORKSPACE } from "../../run/scrub.js";
import { leavesOf } from "../lines/fields.js";
import type { Pair, Run } from "../lines/observe.js";
import { commonest } from "../lines/shapes.js";
import { UUID } from "../lines/words.js";
import { asLiteral } from "../print.js";
import { SESSION_FLAG } from "./session.js";
import type { Session } from "./session.js";

const PROMPT_FLAG = /^(-p|-q|--(prompt|print|message|msg|task|query|input|text|ask))$/;
/** Their values may be sentences, and yet are the same for every prompt. */
const SETTING_FLAG = /^-(c|H|-.*(system|instruct|rule|config|header|tool|dir|cwd|path|file).*)$/i;
const [PROMPT, MODEL, ID, RESUME] = [
  "prompt.text",
  "options.model",
  "session.id",
  "session.resumeId",
];

/** A word, or a flag with its value. */
type Argument = string | string[];

export interface Form {
  run: Run;
  args: Argument[];
  /** What the launch had where `args` has an expression. */
  given: Record<string, string | undefined>;
}

/** The arguments that are the prompt. Without quotes, it is the last few. */
function promptAmong(free: Pair[], { asked, lines, pairs, sent }: Run): Pair[] {
  const printed = new Set(
    lines.slice(0, 20).flatMap(({ value }) => leavesOf(value).map((leaf) => leaf.value)),
  );
  const isFlagged = ({ flag }: Pair): boolean => PROMPT_FLAG.test(flag);
  const sentences = free.filter(
    ({ flag, value }) => /^(?![/{[]|[\w.-]+=)\S*\s/.test(value) && !SETTING_FLAG.test(flag),
  );
  const sentence =
    free.findLast(({ value }) => value.includes(asked.text ?? "\0")) ??
    sentences.findLast(({ value }) => printed.has(value)) ??
    sentences.find(isFlagged) ??
    sentences.at(-1);
  if (sentence || sent.some(({ promptPath }) => promptPath)) return sentence ? [sentence] : [];
  const tail = pairs.slice(pairs.findLastIndex((pair) => !free.includes(pair)) + 1);
  const isWhole = (pair: Pair, at: number): boolean =>
    isFlagged(pair) ||
    printed.has(
      tail
        .slice(at)
        .map(({ value }) => value)
        .join(" "),
    );
  const from = tail.findIndex(isWhole);
  const flagged = free.filter(isFlagged).slice(0, 1);
  return from >= 0 ? tail.slice(from) : flagged[0] ? flagged : tail.slice(tail.length > 2 ? 1 : -1);
}

export function formsOf(runs: Run[], { ids }: Session): Form[] {
  const firstFlags = new Map<string, string>();
  /** The expression for a value that is not the same next time, and the part that it stands for. */
  const roleOf = ({ flag, value }: Pair, { asked }: Run): [string, string] | undefined => {
    if (value === WORKSPACE) return ["session.cwd", value];
    if (!/^[^-\s]\S*$/.test(value)) return undefined;
    if (/^(-m|--model)$/.test(flag) || (value === asked.model && value !== "default"))
      return [MODEL, value];
    const isNamed = SESSION_FLAG.test(flag) && /^-.*id \S|\d/i.test(`${flag} ${value}`);
    const id = ids.has(value) ? value : (UUID.exec(value)?.[0] ?? (isNamed && value));
    if (!id) return undefined;
    firstFlags.set(id, firstFlags.get(id) ?? flag);
    const isBack = ids.get(id) || /resum|continu/.test(flag) || firstFlags.get(id) !== flag;
    return [isBack || (ids.has(id) && !UUID.test(id)) ? RESUME : ID, id];
  };
  return runs.map((run) => {
    const roles = new Map(run.pairs.map((pair) => [pair, roleOf(pair, run)]));
    const prompt = promptAmong(
      run.pairs.filter((pair) => !roles.get(pair) && !/^-\S*$/.test(pair.value)),
      run,
    );
    const { args, given }: Form = { run, args: [], given: {} };
    for (const pair of run.pairs.filter((each) => prompt.indexOf(each) < 1)) {
      const { arg, flag, value } = pair;
      const [code, part = ""] = pair === prompt[0] ? [PROMPT, value] : (roles.get(pair) ?? []);
      // What the bridge had put in its scratch folder is gone.
      const isGone = value.startsWith("/scratch/");
      const isPaired = (isGone || (code && code !== PROMPT)) && args.at(-1) === flag;
      const group = isPaired ? args.splice(-1) : [];
      const [before = "", after = ""] = [
        arg.slice(0, arg.lastIndexOf(part)),
        arg.slice(arg.lastIndexOf(part) + part.length),
      ];
      const written = [before && literal(before), code, after && literal(after)]
        .filter(Boolean)
        .join(" + ");
      if (code) given[code] = code === PROMPT ? prompt.map((each) => each.value).join(" ") : part;
      if (code) args.push(isPaired ? [...group, `=${written}`].flat() : `=${written}`);
      else if (!isGone) args.push(asLiteral(arg));
    }
    return { run, args, given };
  });
}

/** The commonest of the `fittest` forms, with the way to resume from any. */
export function draftArguments(
  fittest: Form[],
  all: Form[],
  printsId: boolean,
): { args: Argument[]; base?: Form; doubts: string[] } {
  const has = (arg: Argument, code: string): boolean =>
    [arg].flat().some((word) => word.startsWith("=") && word.includes(code));
  const fixed = ({ args }: Form): Argument[] =>
    args.filter((arg) => !has(arg, ID) && !has(arg, RESUME));
  const [[base] = []] = commonest(fittest, (form) => JSON.stringify(fixed(form)));
  const isOnStdin = base?.run.sent.some(({ promptPath }) => promptPath);
  const args = (base ? fixed(base) : []).filter((arg) => !isOnStdin || !has(arg, PROMPT));
  const [resuming, choosing] = [RESUME, ID].map((code) =>
    [...fittest, ...all].find(({ given }) => given[code]),
  );
  const insert = ({ args: own }: Form, code: string, written = code): void => {
    const at = own.findIndex((arg) => has(arg, code));
    const next = own
      .slice(at + 1)
      .map((arg) => args.map(String).lastIndexOf(String(arg)))
      .find((place) => place >= 0);
    const group = [own[at] ?? []]
      .flat()
      .map((word) =>
        word.replace(code, word === `=${code}` || written === code ? written : `(${written})`),
      );
    args.splice(next ?? args.length, 0, group.length > 1 ? group : String(group));
  };
  if (resuming && printsId) {
    const flagOf = ({ args: own }: Form, code: string): string =>
      String(own.find((arg) => has(arg, code))).replace(code, "");
    if (base?.given[ID] && flagOf(base, ID) !== flagOf(resuming, RESUME))
      insert(base, ID, `${RESUME} ? undefined : ${ID}`);
    insert(resuming, RESUME);
    return { args, base, doubts: [] };
  }
  if (choosing) insert(choosing, ID);
  const doubt = choosing
    ? "Every launch of a thread gets the same id. Does the agent go on from an id that it knows?"
    : "No transcript resumes a session. If the agent can, add a group such as [--resume, =session.resumeId].";
  return { args, base, doubts: choosing || printsId ? [doubt] : [] };
}
