// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { shorten } from "../values.js";

/** bb throws away a line of more than 64 MiB. */
const MAX_BYTES = 60 * 1024 * 1024;

/** JSON for one line, or undefined if it is too long. */
export function toLine(
  message: object,
  replacer?: (key: string, value: unknown) => unknown,
): string | undefined {
  try {
    const json = JSON.stringify(message, replacer);
    return json.length * 3 < MAX_BYTES || Buffer.byteLength(json) < MAX_BYTES ? json : undefined;
  } catch (error) {
    // Too long or too deep for a string.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The message with its texts and lists cut until it fits on a line. */
export function toCutLine(message: object): string | undefined {
  let line = toLine(message);
  for (let limit = 2 ** 20; !line && limit >= 256; limit /= 8) {
    line = toLine(message, (_, value) =>
      typeof value === "string"
        ? shorten(value, limit)
        : Array.isArray(value)
          ? value.slice(0, limit)
          : value,
    );
  }
  return line;
}
