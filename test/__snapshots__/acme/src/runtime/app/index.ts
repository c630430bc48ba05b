// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// All that your renderers import. These names stay from one release to the next.
export { isRecord, shorten } from "../values.js";
export { Card, ERROR_COLOUR, Fields, Note, Output } from "./parts.js";
export type { RowProps } from "./props.js";
