// All that your renderers import. These names stay from one release to the next.
export { isRecord, shorten } from "../values.js";
export { Card, ERROR_COLOUR, Fields, Note, Output } from "./parts.js";
export type { RowProps } from "./props.js";
