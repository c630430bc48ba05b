// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { TraceRecord } from "../../../src/runtime/trace.js";
import { isRecord, parseJson } from "../../../src/runtime/values.js";
import type { Dictionary, Loose } from "../../../src/runtime/values.js";

export interface TranscriptLine {
  record: TraceRecord;
  /** Its number in the file, from 1. */
  line: number;
}

export class TranscriptError extends Error {
  readonly line: number;

  constructor(line: number, message: string) {
    super(message);
    this.line = line;
  }
}

const isText = (value: unknown): boolean => typeof value === "string";

const RECORDS: Record<string, (value: Loose, record: Dictionary) => boolean> = {
  spawn: (value) => Array.isArray(value) && value.every(isText),
  in: isText,
  eof: (value) => value === true,
  out: isText,
  err: isText,
  signal: isText,
  exit: (value) => value === null || Number.isInteger(value),
  bb: (value, { options, input }) =>
    /^(start|resume|fork|prompt|steer)$/.test(value)
      ? isRecord(options) &&
        (!/prompt|steer/.test(value) || (Array.isArray(input) && input.every(isRecord)))
      : /^(stop|decision|call|result|recipe)$/.test(value),
  probe: (value, { stdout, stderr }) =>
    Array.isArray(value) && [...value, stdout, stderr].every(isText),
  broken: isText,
  found: isText,
  silence: (value) => value === true,
};

function fromHttp(record: Loose): TraceRecord | undefined {
  const { request, response, method, path, status, body: text } = record ?? {};
  if (!Number.isInteger(request) && !Number.isInteger(response)) return undefined;
  const body = parseJson(text) ?? (text || undefined);
  if (Number.isInteger(request))
    return { in: JSON.stringify({ id: request, method: `${method} ${path}`, params: body }) };
  const answer = status < 300 ? { result: body ?? null } : { error: { code: status, data: body } };
  return { out: JSON.stringify({ id: response, ...answer }) };
}

function isTraceRecord(value: unknown): value is TraceRecord {
  return (
    isRecord(value) &&
    Object.keys(value).filter(
      (key) => Object.hasOwn(RECORDS, key) && RECORDS[key]?.(value[key], value),
    ).length === 1
  );
}

/** Reads a transcript, or else takes the text for an agent's plain output. */
export function parseTranscript(text: string): TranscriptLine[] {
  const lines = text
    .replace(/^\uFEFF/, "")
    .split(/\r?\n/)
    .flatMap((content, index) => (content.trim() ? { content, line: index + 1 } : []));
  const [first, second] = lines;
  // As jq and editors leave it. Read line by line, it would all pass for plain text.
  if (first && /^[[{]$/.test(first.content.trim()) && /^\s+["{]/.test(second?.content ?? "")) {
    throw new TranscriptError(
      first.line,
      "This JSON is spread over several lines, and each value must be on one. `jq -c .` does that, or `jq -c '.[]'` for a list.",
    );
  }
  // Whatever stands before a transcript's start is a mistake to point out, not agent output.
  const opening = lines.slice(0, 5).map(({ content }) => parseJson(content));
  const isStart = (value: Loose): boolean =>
    isTraceRecord(value) && ("spawn" in value || "bb" in value || "probe" in value);
  const isBare = (value: Loose): boolean => isTraceRecord(value) && Object.keys(value).length === 1;
  if (!opening.some(isStart) && !(opening.length > 0 && opening.every(isBare))) {
    return lines.map(({ content, line }) => ({ record: { out: content }, line }));
  }
  const events = /^data: ?/;
  return lines.flatMap(({ content, line }) => {
    const given = parseJson(content);
    // An HTTP exchange is read as the messages that its transport takes and gives.
    if (isText(given?.sse))
      return events.test(given.sse) ? { record: { out: given.sse.replace(events, "") }, line } : [];
    const record = fromHttp(given) ?? given;
    if (isTraceRecord(record)) return { record, line };
    const problem =
      record === undefined ? "This line is not JSON" : "This is not a transcript record";
    throw new TranscriptError(
      line,
      `${problem}. Each line is one of: ${Object.keys(RECORDS).join(", ")}.`,
    );
  });
}
