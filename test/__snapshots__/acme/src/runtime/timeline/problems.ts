// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Problem, RateLimit } from "../contract/sink.js";
import type { RateLimitFields, WarnFields } from "../contract/verbs.js";
import { masked } from "../secrets.js";
import { oneOf, toCount, toLabel, toNumber } from "../values.js";

export const ERROR_CATEGORIES = [
  "bad-request",
  "billing",
  "budget-exceeded",
  "compaction-skipped",
  "connection-failed",
  "context-window-exceeded",
  "internal",
  "max-output-tokens",
  "max-turns",
  "overloaded",
  "policy",
  "rate-limit",
  "sandbox",
  "stream-disconnected",
  "too-many-failed-attempts",
  "unauthorized",
  "unknown",
] as const;

const CATEGORY_OF_STATUS: Record<number, string> = {
  400: "bad-request",
  401: "unauthorized",
  402: "billing",
  403: "policy",
  413: "context-window-exceeded",
  429: "rate-limit",
  500: "internal",
  502: "overloaded",
  503: "overloaded",
  504: "overloaded",
  529: "overloaded",
};

/** Many errors have no status, or share one. The first of these that fits comes before it. */
const CATEGORY_OF_WORDS: [RegExp, string][] = [
  [
    /nothing to comp|already compacted|too (small|short) to comp|compression was not beneficial|no (\w+ ){1,2}to comp(act|ress)/i,
    "compaction-skipped",
  ],
  [
    /\b(invalid|incorrect|missing|no).(x-)?api.?key|api.?key.(is )?(not valid|invalid|expired)|not (logged|signed) in|authentication.(required|error|failed)/i,
    "unauthorized",
  ],
  [
    /context.(length|window)|(prompt|input) is too long|input token count|maximum context/i,
    "context-window-exceeded",
  ],
  [/rate.?limit|usage limit|resource.exhausted|retry in \d/i, "rate-limit"],
  [/insufficient.(quota|balance|credits|funds)|plan and billing|credit balance/i, "billing"],
  [/overloaded|at capacity/i, "overloaded"],
  [
    /stream (disconnected|ended|closed)|socket hang up|other side closed|ECONNRESET/i,
    "stream-disconnected",
  ],
  [
    /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|connection (error|refused|failed)|fetch failed/i,
    "connection-failed",
  ],
];

export function toProblem(fields: WarnFields, fallback: string): Problem {
  const message = masked(toLabel(fields.message, 8192) ?? fallback);
  const code = masked(toLabel(fields.code, 200));
  const status = toCount(fields.status) ?? toCount(/^[45]\d\d$/.exec(code ?? "")?.[0]);
  const byWords = (): string | undefined =>
    CATEGORY_OF_WORDS.find(([words]) => words.test(`${message} ${code}`))?.[1];
  return {
    message,
    category:
      oneOf(ERROR_CATEGORIES, fields.category) ??
      byWords() ??
      CATEGORY_OF_STATUS[status ?? 0] ??
      "unknown",
    detail: masked(toLabel(fields.detail, 8192)),
    status,
    code,
  };
}

export function toRateLimit(fields: RateLimitFields): RateLimit {
  const wait = toCount(fields.resetsInMs);
  return {
    status: oneOf(["allowed", "warning", "blocked"], fields.status ?? "blocked") ?? "unknown",
    resetsAt: wait === undefined ? toEpochMs(fields.resetsAt) : toCount(Date.now() + wait),
    reason: masked(toLabel(fields.reason, 1000)),
  };
}

export function toEpochMs(value: unknown): number | undefined {
  const number = toNumber(value);
  if (number === undefined)
    return typeof value === "string" ? toCount(Date.parse(value)) : undefined;
  // As milliseconds, anything below this would be before 1974.
  return toCount(number < 1e11 ? number * 1000 : number);
}
