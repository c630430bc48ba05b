const COLOURS = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
};

export type Colour = keyof typeof COLOURS;

/** Control codes, and marks that reorder text, as what they are: other people's text stays text. */
export function safe(text: string): string {
  // oxlint-disable-next-line no-control-regex
  const unsafe = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
  return text.replaceAll("\r\n", "\n").replace(unsafe, (char) => {
    const code = char.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

const { NO_COLOR, FORCE_COLOR, TERM } = process.env;

export function paint(colour: Colour | undefined, text: string, descriptor: 1 | 2 = 1): string {
  const isColoured =
    !NO_COLOR &&
    (FORCE_COLOR
      ? FORCE_COLOR !== "0"
      : process[descriptor === 1 ? "stdout" : "stderr"].isTTY && TERM !== "dumb");
  if (!colour || !isColoured) return safe(text);
  const [on, off] = COLOURS[colour];
  return `\x1b[${on}m${safe(text)}\x1b[${off}m`;
}

let isWatched = false;

export function print(text: string): void {
  // A reader such as `head` may leave early, and that is no error.
  if (!isWatched) process.stdout.on("error", () => {});
  isWatched = true;
  process.stdout.write(text);
}

export function printError(text: string): void {
  process.stderr.write(text);
}

export function printJson(value: object): void {
  print(
    `${JSON.stringify(value, null, 2).replace(/[\x7f-\x9f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`)}\n`,
  );
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** An aside, on stderr. */
export function note(text: string): void {
  printError(`${paint("dim", text, 2)}\n`);
}
