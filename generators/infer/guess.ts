import type { Dictionary } from "../../templates/runtime/values.js";
import type { Group, Node, Shape } from "./lines/shapes.js";

/** Verbs for the nodes at one place. */
export interface Guess {
  /** Every node that this is about. They share a source. */
  nodes: Group<Node>;
  verbs: Dictionary;
  /** What the author should check. */
  doubt?: string;
  /** The verbs are right only for lines that have this field of the node. */
  needs?: string;
  /** Or only where this expression holds. */
  if?: string;
  /** Rows to nest, as for an ending that may be a failure. */
  rows?: Dictionary[];
}

export interface DraftRow {
  shape?: Shape;
  row: Dictionary;
  doubts: string[];
}

/** Guesses that the self-check has found wrong, as `claimOf` names them. */
export type Refuted = ReadonlySet<string>;

/** Without a shape, it is about every line. */
export const claimOf = (verb: string, shape?: Shape): string => `${verb} ${shape?.key ?? ""}`;
