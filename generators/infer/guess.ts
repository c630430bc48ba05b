import type { Dictionary } from "../../templates/runtime/values.js";
import type { Node } from "./shapes.js";

/** Verbs for the nodes at one place. */
export interface Guess {
  /** Every node that this is about. They share a source. */
  nodes: Node[];
  verbs: Dictionary;
  /** What the author should check. */
  doubt?: string;
  /** The verbs are right only for lines that have this field of the node. */
  needs?: string;
  /** Rows to nest, as for an ending that may be a failure. */
  rows?: Dictionary[];
}
