// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// The keys of each delta and payload that bb's guide shows. Any other would be an invention.
import { isDeepStrictEqual } from "node:util";
import type { Dictionary } from "../../../src/runtime/values.js";

const SCOPED = "scope";
const DELTAS: Record<string, string> = {
  "session.reset": "",
  "session.ended": "",
  "input.accepted": "clientRequestId turnKey",
  "turn.open": "turnKey parentRef",
  "turn.boundary": "status error checkpointId claimIfIdle turnKey",
  "item.open": `key item presentation ${SCOPED}`,
  "item.close": `key status item presentation approval ${SCOPED}`,
  "text.delta": "key channel text part turnKey",
  "output.delta": "key text turnKey",
  usage: `last total contextWindow ${SCOPED}`,
  "provider.rateLimits": "rateLimits",
  "provider.error": `message detail category providerCode httpStatus willRetry settlesTurn ${SCOPED}`,
};

const PAYLOADS: Record<string, string> = {
  message: "role text status",
  command: "command cwd intent output exitCode durationMs approval status",
};

function hasExactly(value: Dictionary, keys: string[]): boolean {
  const present = Object.keys(value).filter((key) => value[key] !== undefined);
  return isDeepStrictEqual(present.sort(), keys.filter(Boolean).sort());
}

export function shapeProblem(delta: Dictionary): string | undefined {
  const { kind, item, scope } = delta;
  const keys = DELTAS[kind]?.split(" ");
  if (!keys) return `${kind} is not a known delta`;
  if (keys.includes(SCOPED) && scope !== "turn" && scope !== "thread")
    return `${kind} has no explicit scope`;
  if (!hasExactly(delta, ["kind", ...keys, scope === "turn" ? "turnKey" : ""]))
    return `${kind} has the keys ${Object.keys(delta)}`;
  if (item && !hasExactly(item.payload, PAYLOADS[item.kind]?.split(" ") ?? []))
    return `${kind} lacks the full ${item.kind} payload`;
  if (kind === "item.close" && !["completed", "failed"].includes(delta.status))
    return `"${delta.status}" is not a status`;
  return undefined;
}
