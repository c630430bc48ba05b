// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { shorten } from "../values.js";

/** bb throws away a line of more than 64 MiB. */
const MAX_BYTES = 60 * 1024 * 1024;

/** So many characters fit on a line, whatever they are. */
export const SAFE_LENGTH: number = MAX_BYTES / 3;

function jsonThatFits(
  message: object,
  replacer?: (key: string, value: unknown) => unknown,
): string | undefined {
  try {
    const json = JSON.stringify(message, replacer);
    return json.length < SAFE_LENGTH || Buffer.byteLength(json) < MAX_BYTES ? json : undefined;
  } catch (error) {
    // Too long or too deep for a string.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The message's JSON, with its texts and lists cut until it fits on a line. */
export function toLine(message: object): string | undefined {
  let line = jsonThatFits(message);
  for (let limit = 2 ** 20; !line && limit >= 256; limit /= 8) {
    line = jsonThatFits(message, (_, value) =>
      typeof value === "string"
        ? shorten(value, limit)
        : Array.isArray(value)
          ? value.slice(0, limit)
          : value,
    );
  }
  return line;
}
