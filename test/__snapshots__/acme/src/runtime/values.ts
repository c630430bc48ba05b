// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Agents print anything. These functions turn it into values that are safe on the wire.

/** Data from the agent: its shape is only known once a row has looked at it. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Loose = any;

export type Dictionary = Record<string, Loose>;

/** Keeps any one message well below the 64 MiB at which bb drops a line. */
export const MAX_FIELD_LENGTH: number = 4 * 1024 * 1024;

export function isRecord(value: unknown): value is Dictionary {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isPresent<T>(value: T): value is NonNullable<T> {
  return value !== undefined && value !== null && !Number.isNaN(value);
}

/** Text as it is; content blocks joined; anything else as JSON. */
export function toText(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  if (!isPresent(value)) return undefined;
  if (typeof value !== "object") return String(value);
  const blocks = toList(value);
  const isBlock = (block: Loose): boolean => typeof (block?.text ?? block) === "string";
  if (blocks.length > 0 && !blocks.some(isBlock)) return JSON.stringify(value);
  return blocks
    .filter(isBlock)
    .map((block) => block.text ?? block)
    .join("\n");
}

/** Text that has something to read, cut to `limit`. */
export function toLabel(value: unknown, limit: number = MAX_FIELD_LENGTH): string | undefined {
  if (value === undefined) return undefined;
  const text = typeof value === "string" ? value : toText(value);
  return text?.trim() ? shorten(text, limit) : undefined;
}

export function toNumber(value: unknown): number | undefined {
  const number = typeof value === "string" && value.trim() ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

export function toCount(value: unknown): number | undefined {
  const number = toNumber(value);
  if (number === undefined || number < 0) return undefined;
  return Math.min(Math.round(number), Number.MAX_SAFE_INTEGER);
}

export function toList(value: unknown): Loose[] {
  if (Array.isArray(value)) return value;
  return isPresent(value) ? [value] : [];
}

export function oneOf<const T extends string>(known: readonly T[], value: unknown): T | undefined {
  return known.find((word) => word === value);
}

export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function parseJson(text: string): Loose {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
