import { Refusal } from "../contract/refusal.js";
import { masked } from "../secrets.js";
import { toEpochMs } from "../timeline/problems.js";
import { messageOf, oneOf, toLabel, toList, toNumber } from "../values.js";
import type { Loose } from "../values.js";
import type { Recipe } from "./context.js";

export interface Quota {
  status?: "ok" | "not_installed" | "unauthenticated" | "expired";
  accountEmail?: string;
  planLabel?: string;
  windows?: { label: string; usedPercent: number; resetsAt?: string | number }[];
}

export function quotaResult(recipe: Recipe<Quota>): Recipe<object> {
  return async (context) => ({
    supported: true,
    usage: await recipe(context).then(toUsage).catch(toFailure),
  });
}

function toUsage(quota: Quota): object {
  const status = oneOf(["not_installed", "unauthenticated", "expired"], quota.status);
  if (status) return { status };
  return {
    status: "ok",
    accountEmail:
      /^[^@\s]+@[^@\s]+\.[a-z]{2,}$/i.exec(toLabel(quota.accountEmail, 320) ?? "")?.[0] ?? null,
    planLabel: toLabel(quota.planLabel, 200) ?? null,
    windows: toList(quota.windows).flatMap(toWindow),
  };
}

function toWindow(window: Loose): object[] {
  const label = toLabel(window?.label, 200);
  const used = toNumber(window?.usedPercent);
  if (label === undefined || used === undefined) return [];
  const resetsAt = new Date(toEpochMs(window.resetsAt) ?? Number.NaN).toJSON();
  return [{ label, usedPercent: Math.min(Math.max(used, 0), 100), resetsAt }];
}

function toFailure(error: unknown): object {
  const isMissing = error instanceof Refusal && error.kind === "missing-executable";
  return isMissing
    ? { status: "not_installed" }
    : { status: "error", message: masked(messageOf(error)) || "No answer." };
}
