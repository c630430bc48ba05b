import type { Problem, RateLimit } from "../contract/sink.js";
import type { RateLimitFields, WarnFields } from "../contract/verbs.js";
import { masked } from "../secrets.js";
import { oneOf, toCount, toLabel, toNumber } from "../values.js";

export const ERROR_CATEGORIES = [
  "bad-request",
  "billing",
  "budget-exceeded",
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
  529: "overloaded",
};

export function toProblem(fields: WarnFields, fallback: string): Problem {
  const status = toCount(fields.status);
  return {
    message: masked(toLabel(fields.message, 8192) ?? fallback),
    category:
      oneOf(ERROR_CATEGORIES, fields.category) ?? CATEGORY_OF_STATUS[status ?? 0] ?? "unknown",
    detail: masked(toLabel(fields.detail, 8192)),
    status,
    code: masked(toLabel(fields.code, 200)),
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
