// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Keeps keys out of what the bridge says about an agent, however the agent cut them up.
import { isRecord } from "./values.js";

const SECRET_WORD =
  /(key|token|secret|pass(word|wd|phrase)?|auth(orization)?|credentials?|cookie)$|^(pat|private)$/;
const PLACE_WORD = /^(file|path|dir|sock)$/;
/** Shorter values, such as "1", are everywhere by chance. */
const SHORTEST_SECRET = 4;
/** This much of a key is one by itself, where the key is twice as long. */
const TELLING_PART = 8;
const MAX_KNOWN = 1000;

/** The name of each secret, by its value. */
export type Secrets = Map<string, string>;

export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);
  return words.some((word) => SECRET_WORD.test(word)) && !PLACE_WORD.test(words.at(-1) ?? "");
}

/** The values whose names suggest a secret, and the passwords in URLs. */
export function secretsIn(variables: Iterable<[string, unknown]>): Secrets {
  const secrets: Secrets = new Map();
  for (const [name, value] of variables) {
    if (typeof value !== "string" || /^(true|false)$/i.test(value)) continue;
    const secret = isSecretName(name) ? value.trim() : /:\/\/[^/:@]*:([^/@]+)@/.exec(value)?.[1];
    if (!secret || secret.length < SHORTEST_SECRET) continue;
    const quoted = JSON.stringify(secret).slice(1, -1);
    const bare = secret.replace(/^(Bearer|Basic) |\r?\n/g, "");
    for (const form of [secret, quoted, bare]) secrets.set(form, name);
  }
  return secrets;
}

const known: Secrets = new Map();

/** From now on, these variables' secrets are masked. The oldest make way for the newest. */
export function noteSecrets(variables: object): void {
  for (const [value, name] of secretsIn(Object.entries(variables))) {
    known.delete(value);
    known.set(value, name);
  }
  for (const value of known.keys()) if (known.size > MAX_KNOWN) known.delete(value);
}

interface Span {
  piece: Piece;
  start: number;
  end: number;
  /** Set once the span is known to be part of a secret. */
  label?: string;
}

/** Some text. What follows it may yet show that its end began a secret. */
export class Piece {
  readonly text: string;
  private readonly spans: Span[] = [];

  constructor(text: string) {
    this.text = text;
  }

  span(start: number, end: number, label?: string): Span {
    const span = { piece: this, start, end, label };
    this.spans.push(span);
    return span;
  }

  toJSON(): string {
    if (this.spans.length === 0) return this.text;
    const spans = this.spans.toSorted((a, b) => a.start - b.start || b.end - a.end);
    let [shown, at] = ["", 0];
    for (const { start, end, label } of spans) {
      if (label === undefined || end <= at) continue;
      if (start >= at) shown += this.text.slice(at, start) + label;
      at = end;
    }
    return shown + this.text.slice(at);
  }
}

/** Follows secrets through pieces of text, whatever else comes between the pieces. */
export class Masker {
  private readonly secrets: Secrets;
  /** For each secret: the spans that spell its start, by how much of it they spell. */
  private readonly begun = new Map<string, Map<number, Span[]>>();

  constructor(secrets: Secrets = known) {
    this.secrets = secrets;
  }

  /** A short secret is followed only within one `field`, as pieces of it turn up by chance. */
  read(text: string, field = ""): Piece {
    const piece = new Piece(text);
    if (text === "") return piece;
    for (const [secret, name] of this.secrets) {
      const key = secret.length < TELLING_PART ? `${field} ${secret}` : secret;
      let begun = this.begun.get(key);
      if (!begun) this.begun.set(key, (begun = new Map()));
      follow(piece, secret, `[${name}]`, begun);
    }
    return piece;
  }

  /** A copy of JSON data with its keys and text masked. */
  data(value: unknown, field = ""): unknown {
    if (typeof value === "string") return this.read(value, field).toJSON();
    if (Array.isArray(value)) return value.map((element) => this.data(element, field));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.keys(value).map((key) => [this.data(key), this.data(value[key], key)]),
    );
  }
}

function follow(piece: Piece, secret: string, label: string, begun: Map<number, Span[]>): void {
  const { text } = piece;
  const telling = secret.length < 2 * TELLING_PART ? secret.length : TELLING_PART;
  const grown: [number, Span[]][] = [];
  for (const [length, spans] of begun) {
    const next = secret.slice(length, length + text.length);
    if (text.startsWith(next))
      grown.push([length + next.length, [...spans, piece.span(0, next.length)]]);
  }
  const isContinued = grown.length > 0;
  const mayBeRest = secret.includes(text.slice(0, telling));
  for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length))
    grown.push([secret.length, [piece.span(at, at + secret.length)]]);
  const last = text.charCodeAt(text.length - 1);
  for (let length = Math.min(text.length, secret.length - 1); length > 0; length--) {
    if (secret.charCodeAt(length - 1) === last && text.endsWith(secret.slice(0, length)))
      grown.push([length, [piece.span(text.length - length, text.length)]]);
    // The rest of a secret whose start was cut off.
    if (length < telling || isContinued || !mayBeRest) continue;
    const start = text.slice(0, length);
    if (length === text.length ? secret.includes(start) : secret.endsWith(start))
      piece.span(0, length, label);
  }
  if (grown.some(([length]) => length === secret.length)) begun.clear();
  for (const [length, spans] of grown) {
    if (length < secret.length) begun.set(length, spans);
    if (length < telling) continue;
    const isLabelled = spans.some((span) => span.label);
    for (const span of spans) span.label ??= !isLabelled && span.piece === piece ? label : "";
  }
}

/** For an error or a warning. A secret reads [NAME], also if it was wrapped or cut short. */
export function masked<Text extends string | undefined>(text: Text): Text {
  const masker = new Masker();
  const pieces = text?.split(/(…|\r?\n)/).map((part) => masker.read(part));
  return pieces?.map((piece) => piece.toJSON()).join("") as Text;
}
