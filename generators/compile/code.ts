// Source text. Whatever comes from a spec becomes Code only through `literal` or the compiler.

export type Code = string & { readonly isCode: true };

/** Joins pieces that are code already. */
export function code(
  text: TemplateStringsArray,
  ...pieces: (Code | readonly Code[] | number)[]
): Code {
  const print = (piece: Code | readonly Code[] | number | undefined): string =>
    Array.isArray(piece) ? piece.join(", ") : String(piece ?? "");
  return text.map((part, index) => part + print(pieces[index])).join("") as Code;
}

export function lines(statements: readonly (Code | undefined | false)[]): Code {
  return statements.filter(Boolean).join("\n") as Code;
}

export function literal(value: unknown): Code {
  const json = JSON.stringify(value) ?? "undefined";
  // Characters that would end a line, or reorder it on the screen.
  const hidden = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;
  return json.replace(
    hidden,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  ) as Code;
}

function isIdentifier(text: string): boolean {
  return /^[A-Za-z_$][\w$]*$/.test(text);
}

export function name(text: string): Code {
  if (!isIdentifier(text)) throw new Error(`Not an identifier: ${text}`);
  return text as Code;
}

export function property(key: string): Code {
  return isIdentifier(key) ? name(key) : literal(key);
}

/** `target.key`, or `target?.key` where the target may be absent. */
export function access(target: Code, key: string, mayBeAbsent: boolean): Code {
  if (isIdentifier(key))
    return mayBeAbsent ? code`${target}?.${name(key)}` : code`${target}.${name(key)}`;
  const index = literal(/^(0|[1-9]\d{0,8})$/.test(key) ? Number(key) : key);
  return mayBeAbsent ? code`${target}?.[${index}]` : code`${target}[${index}]`;
}

/** An object literal, without the entries that are undefined. */
export function object(entries: Record<string, Code | undefined>, ...spreads: Code[]): Code {
  const fields = Object.entries(entries).flatMap(([key, value]) => {
    if (value === undefined) return [];
    return value === key && isIdentifier(key) && !/^(true|false|null|undefined)$/.test(key)
      ? value
      : code`${property(key)}: ${value}`;
  });
  return code`{ ${[...spreads.map((spread) => code`...${spread}`), ...fields]} }`;
}

export function optional(value: unknown): Code | undefined {
  return value === undefined ? undefined : literal(value);
}

export function pascalCase(text: string): string {
  const joined = text.replace(/(?:^|[^A-Za-z0-9]+)([A-Za-z0-9]?)/g, (_, first: string) =>
    first.toUpperCase(),
  );
  // The type generator puts a capital after a digit, and the names must agree.
  const cased = joined.replace(/\d[a-z]/g, (pair) => pair.toUpperCase());
  return /^[A-Za-z]/.test(cased) ? cased : `The${cased}`;
}

/** Hands out names that differ from each other, such as for the events "a-b" and "a_b". */
export class UniqueNames {
  private readonly taken = new Set<string>();

  take(wanted: string): Code {
    let unique = wanted;
    for (let count = 2; this.taken.has(unique); count++) unique = `${wanted}${count}`;
    this.taken.add(unique);
    return name(unique);
  }
}
