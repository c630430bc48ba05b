// Another formatter's layout is no edit. Ours has one layout for any code, so it can tell.
import { formatTypeScript } from "../render/format.js";
import { normalise } from "./lock.js";

/** `text` as we would lay it out, or as it is if it is not code. */
export async function inOurLayout(path: string, text: string): Promise<string> {
  return /\.(tsx?|mjs)$/.test(path)
    ? formatTypeScript(normalise(text), path).catch(() => text)
    : text;
}
