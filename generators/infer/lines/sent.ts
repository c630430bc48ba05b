// Tells what a line of the agent's stdin was for.
import { isRecord, parseJson } from "../../../templates/runtime/values.js";
import type { Dictionary } from "../../../templates/runtime/values.js";
import { leavesOf } from "./fields.js";
import { isText } from "./shapes.js";
import { MEANS, wordsOf } from "./words.js";

export interface Asked {
  /** bb's latest request, until the agent is sent something. */
  for?: string;
  text?: string;
  model?: string;
  mode?: string;
}

export interface Sent {
  text: string;
  value?: Dictionary;
  /** The words of the short values near its top: its type, its method. */
  meaning: string;
  /** The path of the user's text, if this is a prompt. Empty for a raw line. */
  promptPath?: string[];
  isSteer?: boolean;
  isInterrupt?: boolean;
  /** The lines that the run had printed by then. */
  after: number;
}

const PROMPT_KEY =
  /^(user_)?(text|message|msg|prompt|content|input|query|body|task|say|ask|question|user|request|data|value|q)$/;

export function askedBy({ bb, input = [], options }: Dictionary, before: Asked): Asked {
  const text = input.find((part: Dictionary) => isText(part.text) && part.text.trim())?.text;
  const { model = before.model, permissionMode: mode = before.mode } = options ?? {};
  return { for: bb, text: text ?? before.text, model, mode };
}

export function readSent(text: string, asked: Asked, after: number): Sent {
  const value = parseJson(text);
  if (!isRecord(value)) {
    const isPrompt = text.trim() && !/^(y|n|yes|no)$/i.test(text);
    return { text, meaning: "", promptPath: isPrompt ? [] : undefined, after };
  }
  const texts = leavesOf(value).filter(
    (leaf) => isText(leaf.value) && !leaf.path.some((key) => /^(\$|__proto__$)/.test(key)),
  );
  const meaning = texts
    .filter((leaf) => leaf.path.length <= 2 && /^[\w./:-]{1,40}$/.test(leaf.value))
    .filter((leaf) => !PROMPT_KEY.test(leaf.key))
    .flatMap((leaf) => wordsOf(leaf.value))
    .join(" ");
  const isAnswer = /\b(response|decision|result|reply|answer)\b/.test(meaning) || "result" in value;
  const isInterrupt = !isAnswer && (asked.for === "stop" || MEANS.interrupt.test(meaning));
  const prompt = asked.text
    ? texts.find((leaf) => leaf.value.includes(asked.text))
    : (texts.findLast(({ key }) => PROMPT_KEY.test(key)) ??
      texts.find(
        (leaf) =>
          /\w \w/.test(leaf.value) && !/name|title|system|instruction/i.test(leaf.path.join()),
      ));
  const promptPath = isAnswer || isInterrupt ? undefined : prompt?.path;
  const isSteer = !!promptPath && (asked.for === "steer" || /\bsteer\b/.test(meaning));
  return { text, value, meaning, promptPath, isSteer, isInterrupt, after };
}
