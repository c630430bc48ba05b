const CONFLICT = /^<{7}(?: .*)?\n([^]*?)(?:^\|{7}(?: .*)?\n[^]*?)?^={7}\n([^]*?)^>{7}(?: .*)?\n/gm;

/** The text as each side of an unfinished git merge has it. Without conflicts, it has one side. */
export function sidesOf(text: string): string[] {
  return [...new Set(["$1", "$2"].map((side) => text.replace(CONFLICT, side)))];
}
