// Drafts an entry of `tools` from a tool's name and an example of its input.
import { isRecord } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { accessOf, isText, keyOf } from "./shapes.js";
import { KEYS, wordsOf } from "./words.js";

export function draftTool(name: string, input: Dictionary): Dictionary | undefined {
  const words = wordsOf(name).join(" ");
  const fieldIn =
    (root: string, holder: Dictionary) =>
    (meaning: RegExp, test: (value: unknown) => boolean = isText): string | undefined => {
      const key = keyOf(holder, meaning, test);
      return key && `=${accessOf(root, [key])}`;
    };
  const field = fieldIn("input", input);
  const listKey = Object.keys(input).find(
    (key) => Array.isArray(input[key]) && isRecord(input[key][0]),
  );
  const each = listKey && `=${accessOf("input", [listKey])}`;
  const element = fieldIn("it", listKey ? input[listKey][0] : {});
  const edit = (from: typeof field): Dictionary => ({
    oldText: from(/^(old|search|find|before)(_\w+)?$/),
    newText: from(
      /^((new|replace|replacement|after)(_(text|string|str|content))?|contents?|text|file_text)$/,
    ),
    diff: from(/diff|patch/),
  });

  const command = field(KEYS.command, (value) => isText(value) || Array.isArray(value));
  const path = field(KEYS.path);
  const query = field(/^(pattern|query|regex|glob|q)$/);
  const url = field(/^(url|uri)$/);
  if (command) return { command };
  if (each && /todo|plan|task|step/.test(`${words} ${listKey}`)) {
    return {
      plan: {
        $each: each,
        step: element(/text|content|step|title|description|task/) ?? "=it",
        status: element(/status|state|completed|done/, () => true),
      },
    };
  }
  if (each && (path ?? element(KEYS.path))) {
    return {
      fileChange: {
        $each: each,
        path: path ?? element(KEYS.path),
        kind: element(/^(kind|type|op)$/),
        ...edit(element),
      },
    };
  }
  if (url || (query && /\bweb\b/.test(words))) return { web: url ? { url } : { query } };
  if (query) return { search: { query, path, mode: /glob|find/.test(words) ? "path" : undefined } };
  if (
    path &&
    (Object.values(edit(field)).some(Boolean) || /write|edit|patch|creat|replace/.test(words))
  )
    return { fileChange: { path, ...edit(field) } };
  if (path && /\b(ls|list|dir)\b/.test(words)) return { search: { path, mode: "list" } };
  if (path && /read|view|open|cat|show/.test(words)) return { read: path };
  const label = field(/^(description|task|prompt)$/);
  return label && /agent|task|delegate/.test(words) ? { delegation: { label } } : undefined;
}
