// Adds one entry to a top-level map or list of a spec's text, and leaves the rest as it is.
import { isDeepStrictEqual } from "node:util";
import { Document, isCollection, isMap, isNode, isPair, parseDocument, visit } from "yaml";
import type { Node, YAMLMap, YAMLSeq } from "yaml";
import { inputError } from "../../schema/problem.js";
import type { Dictionary } from "../../templates/runtime/values.js";

/** The new entries of a map, or items of a list. */
export type Entries = Dictionary | string[];

/** In block style, but with what holds only scalars on one line. */
function print(value: Entries, isFlow: boolean): string {
  const document = new Document(value);
  visit(document, {
    Collection(_, node, above) {
      const isFlat = node.items.every((item) => !isCollection(isPair(item) ? item.value : item));
      node.flow = isFlow || (isFlat && above.length > 1);
    },
  });
  return document
    .toString({ lineWidth: 0, flowCollectionPadding: true })
    .replace(/^(\s*[\w-]+: )\[ (.*) \]$/gm, "$1[$2]")
    .trimEnd();
}

/** Where the text of a collection's last entry ends, before any comment or blank line. */
function endOf(node: Node): number {
  const last = isCollection(node) && !node.flow ? node.items.at(-1) : undefined;
  const inner = isPair(last) ? last.value : last;
  return isNode(inner) ? endOf(inner) : (node.range?.[1] ?? 0);
}

function append(text: string, to: YAMLMap | YAMLSeq, entries: Entries, gap = ""): string {
  const [start = 0] = to.range ?? [];
  if (to.flow) {
    const last = to.items.at(-1);
    const lastNode = isPair(last) ? (last.value ?? last.key) : last;
    const at = isNode(lastNode) ? endOf(lastNode) : start + 1;
    const inner = print(entries, true).slice(2, -2);
    return `${text.slice(0, at)}${last ? ", " : ""}${inner}${text.slice(at)}`;
  }
  const indent = " ".repeat(start - text.lastIndexOf("\n", start) - 1);
  const lineEnd = text.indexOf("\n", endOf(to) - 1);
  const at = lineEnd < 0 ? text.length : lineEnd;
  const block = print(entries, false).replace(/^/gm, indent);
  return `${text.slice(0, at)}\n${gap}${block}${text.slice(at)}`;
}

/** `text` has LF line ends. */
export function insert(file: string, text: string, section: string, entries: Entries): string {
  const read = (source: string): Document => parseDocument(source, { merge: true });
  const document = read(text);
  const { contents } = document;
  const present = document.get(section, true);
  let edited = text;
  if (isCollection(present)) edited = append(text, present, entries);
  else if (isMap(contents) && !present)
    edited = append(text, contents, { [section]: entries }, "\n");

  // An alias, a merge or a null could make the edit mean something else.
  const before: Dictionary = document.toJS();
  const merged = Array.isArray(entries)
    ? [...(before[section] ?? []), ...entries]
    : { ...before[section], ...entries };
  const after = read(edited);
  if (
    after.errors.length === 0 &&
    isDeepStrictEqual(after.toJS(), { ...before, [section]: merged })
  )
    return edited;
  throw inputError(`Nothing can be added to ${section} as it is written here.`, {
    file,
    hint: `Add this by hand, and run generate: ${section}: ${print(entries, true)}`,
  });
}
