import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { normalise } from "./lock.js";
import type { Change } from "./plan.js";

/** Past this many changed lines a diff takes long to find, and nobody reads it. */
const MAX_EDITS = 2000;

export function diffOf({ path, before = "", after = "" }: Change): string {
  const options = { maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(
    path,
    path,
    normalise(before),
    normalise(after),
    "on disk",
    "generated",
    options,
  );
  return patch ?? `More than ${MAX_EDITS} lines differ.\n`;
}
