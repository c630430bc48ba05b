// Drafts an entry of `tools` from a tool's name and its calls.
import type { Dictionary } from "../../../templates/runtime/values.js";
import { literal } from "../../compile/code.js";
import { either, fieldsIn, joined, nearest } from "../lines/fields.js";
import { groupBy, isText } from "../lines/shapes.js";
import { KEYS, wordsOf } from "../lines/words.js";
import type { Call } from "./calls.js";

const NEW_TEXT =
  /^((new|replace|replacement|after)(_(text|string|str|content))?|contents?|text|file_text)$/;

function draftTool(name: string, input: Dictionary): Dictionary | undefined {
  const words = wordsOf(name).join(" ");
  const fields = fieldsIn(input, "input").filter(
    ({ path, list }) => path.length === (list ? 3 : 1),
  );
  const each = fields.find(({ list }) => list)?.list;
  const inList = (meaning: RegExp): string | undefined =>
    fields
      .find(({ list, key }) => list === each && list && meaning.test(key))
      ?.code.replace(`${each}[0]`, "=it");
  /** Several values become one text, where there is a `separator` for that. */
  const field = (meaning: RegExp, separator?: string): string | undefined => {
    const found = nearest(fields, meaning, (value) => isText([value].flat()[0]));
    if (!found || !separator) return found && `=${found.code.replace(`${each}[0]`, "it")}`;
    return `=${Array.isArray(found.value) ? `${found.code}.join(${literal(separator)})` : joined(found, separator)}`;
  };

  const path = field(KEYS.path, ", ");
  const edit = {
    oldText: field(/^(old|search|find|before)(_\w+)?$/),
    newText: field(NEW_TEXT),
    diff: field(/diff|patch/),
  };
  const isWriter = /write|edit|patch|creat|replace|chang/.test(words);
  const isEdit = path && (edit.newText ?? edit.diff ?? (isWriter && each));
  // A list of commands has a plural name. With any other it is the words of one.
  const command = field(/^(commands|cmds)$/, "\n") ?? field(KEYS.command, each && "\n");
  // An editor's `command` is a word that picks what to do with its file.
  if (command && !(path && isWriter)) return { command };
  if (each && /todo|plan|task|step/.test(`${words} ${each}`)) {
    const step = field(/text|content|step|title|description|task/) ?? "=it";
    return { plan: { $each: `=${each}`, step, status: inList(/status|state|completed|done/) } };
  }
  if (isEdit) {
    const change = { path: field(KEYS.path), kind: inList(/^(kind|type|op)$/), ...edit };
    const $if = command && edit.newText && !each ? `${edit.newText} != null` : undefined;
    return { fileChange: { $each: each && `=${each}`, $if, ...change } };
  }
  const [url, query] = [
    field(/^(url|uri)$/),
    field(/^(patterns?|query|queries|regex|glob|q)$/, " | "),
  ];
  if (url || (query && /\bweb\b/.test(words))) return { web: url ? { url } : { query } };
  if (query) return { search: { query, path, mode: /glob|find/.test(words) ? "path" : undefined } };
  if (path && /\b(ls|list|dir)\b/.test(words)) return { search: { path, mode: "list" } };
  if (path && /read|view|open|cat|show|get|load/.test(words) && !isWriter) return { read: path };
  const label = field(/^(description|task|prompt)$/);
  return label && /agent|task|delegate/.test(words) ? { delegation: { label } } : undefined;
}

export function draftTools(calls: Call[]): Dictionary {
  const entries = groupBy(calls, ({ name }) => name).flatMap((group) => {
    const { name } = group[0];
    const tool = draftTool(name, Object.assign({}, ...group.map(({ input }) => input)));
    const { exitPattern, sign } =
      group.find(({ end }) => end?.exitPattern && end.exitCode)?.end ?? {};
    const quoted = tool?.command && exitPattern && `result.text.match(${exitPattern})[1]`;
    // A command that succeeds may print those very words.
    const exitCode = either("", [
      quoted && sign?.holds ? `result.failed ? ${quoted} : undefined` : quoted,
    ]);
    return tool && name !== "__proto__" ? [[name, { ...tool, exitCode }]] : [];
  });
  return Object.fromEntries(entries);
}
