import { distance } from "fastest-levenshtein";

export function closest(word: string, known: Iterable<string>): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, "");
  let best: string | undefined;
  let limit = word.length < 4 ? 2 : Math.max(3, word.length / 3);
  for (const candidate of known) {
    const gap = distance(plain(word), plain(candidate));
    if (gap < limit) [best, limit] = [candidate, gap];
  }
  return best;
}

/** The likely word, or else all that would do. */
export function suggest(word: string, known: readonly string[]): string | undefined {
  const match = closest(word, known);
  if (match !== undefined) return `Did you mean "${match}"?`;
  return known.length > 0 ? `Use one of: ${known.slice(0, 40).join(", ")}.` : undefined;
}
