import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../../templates/runtime/values.js";
import { literal } from "../../compile/code.js";
import type { Guess } from "../guess.js";
import { leavesOf } from "../lines/fields.js";
import type { Run } from "../lines/observe.js";
import { accessOf, groupBy, isText, rootOf } from "../lines/shapes.js";
import type { Line } from "../lines/shapes.js";
import { KEYS, looksLikeId, plain } from "../lines/words.js";
import { template } from "./messages.js";

/** A line that the client answered by repeating its id was waiting for permission. */
export function findApprovals(runs: Run[]): { guesses: Guess[]; asking: Set<Line> } {
  const found = runs.flatMap((run) =>
    run.sent.flatMap(({ value, promptPath, after }) => {
      const ids = leavesOf(value)
        .filter(({ key }) => KEYS.id.test(key))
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
      group.find((each) => leavesOf(each.value).some((leaf) => isYes(leaf.value))) ?? group[0];
    const reply = template(value, (inner, path) => {
      const isId = KEYS.id.test(plain(path.at(-1) ?? ""));
      const fields = line.nodes
        .filter((node) => !node.list)
        .flatMap((node) =>
          Object.entries(node.value).map(([key, field]) => ({ path: [...node.path, key], field })),
        );
      const same =
        path.length > 0 &&
        (isId || isRecord(inner) || looksLikeId(String(inner))) &&
        fields.find(({ field }) => isDeepStrictEqual(field, inner));
      if (same) return `=${accessOf("event", same.path)}`;
      if (isText(inner) && looksLikeId(inner)) return "=uid";
      if (typeof inner === "boolean") return "=allowed";
      if (isYes(inner)) return `=allowed ? ${literal(inner)} : "deny"`;
      return /^(deny|denied|reject|decline|no)$/i.test(String(inner))
        ? `=allowed ? "allow" : ${literal(inner)}`
        : undefined;
    });
    const doubt =
      "Every request is allowed, as the mode is full. Check both answers before you offer a stricter one.";
    return { nodes: [rootOf(line)], verbs: { approve: { reply } }, doubt };
  });
  const shapes = new Set(found.map(({ line }) => line.shape));
  return {
    guesses,
    asking: new Set(runs.flatMap((run) => run.lines).filter(({ shape }) => shapes.has(shape))),
  };
}
