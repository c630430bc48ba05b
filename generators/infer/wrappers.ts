// Some agents name a call only by the key that wraps it: { call: { shell: { args } } }.
import type { Dictionary } from "../../templates/runtime/values.js";
import { fieldOf } from "./shapes.js";
import type { Node } from "./shapes.js";

/** Whether `path` goes through a map whose one key differs by tool. Gives that map's expression. */
export function wrapperIn(
  node: Node,
  path: string[],
): { name: string; holder: string } | undefined {
  const [outer = "", name = ""] = path;
  const isWrapped =
    path.length > 2 &&
    /call|tool/i.test(outer) &&
    Object.keys(node.value[outer] as Dictionary).length === 1;
  return isWrapped ? { name, holder: fieldOf(node, outer).slice(1) } : undefined;
}

/** A field of a call, read so that it holds for tools that were never seen. */
export function callField(node: Node, path: string[]): string {
  const [field, wrapper] = [fieldOf(node, ...path), wrapperIn(node, path)];
  if (!wrapper) return field;
  return `=Object.values(${wrapper.holder})[0]${field.slice(fieldOf(node, ...path.slice(0, 2)).length)}`;
}
