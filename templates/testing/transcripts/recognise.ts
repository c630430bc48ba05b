// A transcript holds what was written to the agent. These work out what bb must have asked for.
import type { PromptScope } from "../../runtime/contract/scope.js";
import type { Reply } from "../../runtime/contract/verbs.js";
import type { Messages } from "../../runtime/provider.js";
import { isRecord, parseJson } from "../../runtime/values.js";
import type { Loose } from "../../runtime/values.js";

export const PROMPT = "\u0001prompt\u0001";
const ANY = "\u0001any\u0001";

/** A scope whose values can be found again in whatever is built from it. */
export const MARKED: PromptScope = {
  session: { id: ANY, resumeId: ANY, threadId: ANY, cwd: ANY, skills: [], skillRoots: [] },
  options: {
    permissionMode: "full",
    model: ANY,
    reasoningLevel: ANY,
    writeRoots: [],
    provider: {},
  },
  settings: {},
  vars: {},
  kept: {},
  uid: () => ANY,
  prompt: { text: PROMPT, images: [], files: [], compact: false },
};

/** Each plain value in `built`, beside what stands at the same place in `seen`. */
function pairs(built: unknown, seen: Loose): [built: unknown, seen: unknown][] {
  if (built === undefined) return [];
  if (!isRecord(built) && !Array.isArray(built)) return [[built, seen]];
  return Object.entries(built).flatMap(([key, value]) => pairs(value, seen?.[key]));
}

const pairsWith = (built: unknown, line: string): [unknown, unknown][] =>
  pairs(built, typeof built === "string" ? line : parseJson(line));

/** The prompt in `seen`, without what the spec puts around it. */
export function promptIn(built: string, seen: string): string {
  const [before = "", after = ""] = built.split(PROMPT);
  return seen.startsWith(before) && seen.endsWith(after)
    ? seen.slice(before.length, seen.length - after.length)
    : seen;
}

/** If `line` is this kind of message: the prompt that it carries, or "" for none. */
export function recognise(build: Messages["prompt"], line: string): string | undefined {
  for (const message of [build?.(MARKED) ?? []].flat()) {
    const all = pairsWith(message, line);
    const fixed = all.filter(([built]) => !String(built).includes("\u0001"));
    if (fixed.some(([built, seen]) => seen !== undefined && seen !== built)) continue;
    const [built, seen] = all.find(([value]) => String(value).includes(PROMPT)) ?? [];
    if (typeof seen === "string") return promptIn(String(built), seen);
    if (built === undefined && fixed.length > 0 && fixed.every(([, value]) => value !== undefined))
      return "";
  }
  return undefined;
}

/** Whether `line` is more like the reply that allows than the one that denies. */
export function allows(reply: Reply, line: string): boolean {
  const likeness = (allowed: boolean): number =>
    [reply({ allowed, answers: {}, choices: {} })]
      .flat()
      .flatMap((message) => pairsWith(message, line))
      .reduce((sum, [built, seen]) => sum + (built === seen ? 1 : -1), 0);
  return likeness(true) >= likeness(false);
}
