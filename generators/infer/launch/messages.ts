// Drafts `agent.send` from what the agent was sent.
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../../templates/runtime/values.js";
import type { Dictionary } from "../../../templates/runtime/values.js";
import { WORKSPACE } from "../../run/scrub.js";
import type { Guess } from "../guess.js";
import type { Run } from "../lines/observe.js";
import type { Sent } from "../lines/sent.js";
import { commonest, fieldOf, isText, keyOf, outside } from "../lines/shapes.js";
import { KEYS, looksLikeId, plain, UUID } from "../lines/words.js";
import { asLiteral } from "../print.js";
import type { Session } from "./session.js";

/** A sent message with `replace`'s expressions in place of what would differ next time. */
export function template(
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

/** The guesses keep what the messages need of the agent's lines. */
export function draftMessages(
  runs: Run[],
  session: Session,
  isPerTurn: boolean,
): { send: Dictionary; guesses: Guess[] } {
  const guesses: Guess[] = [];
  const message = (run: Run, sent: Sent): unknown =>
    template(sent.value ?? sent.text, (value, path) => {
      if (isDeepStrictEqual(path, sent.promptPath)) return "=prompt.text";
      if (value === WORKSPACE) return "=session.cwd";
      if (!isText(value)) return undefined;
      if (session.ids.has(value)) {
        if (sent.after === 0) return "=session.id";
        for (const { nodes, verbs } of session.guesses)
          guesses.push({
            nodes,
            verbs: { keep: { session: verbs.session }, ready: verbs.session },
          });
        return "=kept.session";
      }
      const key = plain(path.at(-1) ?? "");
      if (KEYS.sessionId.test(key)) return "=session.id";
      const isId = KEYS.id.test(key) && !/model/i.test(path.join());
      if (!UUID.test(value) && !(isId && (path.length === 1 || looksLikeId(value))))
        return undefined;
      const keyIn = (holder: Dictionary): string | undefined =>
        keyOf(holder, /^/, (field) => field === value);
      const node = outside(run.lines.slice(0, sent.after)).find((each) => keyIn(each.value));
      if (!node || !/^[a-z]/.test(key)) return "=uid";
      guesses.push({
        nodes: [node],
        verbs: { keep: { [key]: fieldOf(node, keyIn(node.value) ?? "") } },
      });
      return `=kept.${key}`;
    });
  const first = (test: (sent: Sent) => unknown): unknown => {
    const run = isPerTurn ? undefined : runs.find(({ sent }) => sent.some(test));
    return run && message(run, run.sent.find(test) as Sent);
  };
  const openingOf = ({ sent }: Run): Sent[] =>
    sent.slice(0, sent.findIndex(({ promptPath }) => promptPath) + 1);
  const [[run] = []] = commonest(runs, (each) =>
    openingOf(each)
      .map(({ meaning }) => meaning)
      .join(),
  );
  const start = run ? openingOf(run).map((sent) => message(run, sent)) : [];
  const prompt = start.pop();
  // Where the agent has no message for it, a steer waits and is sent as a prompt.
  const steer = [first(({ isSteer }) => isSteer)].find((each) => !isDeepStrictEqual(each, prompt));
  const interrupt = first(({ isInterrupt }) => isInterrupt);
  return {
    send: { start: start.length > 1 ? start : start[0], prompt, steer, interrupt },
    guesses,
  };
}
