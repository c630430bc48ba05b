// What a spec can ask for that the `defineBridge` guide has no shape for.
import type { Facts } from "../../../schema/facts.js";
import type { Finding, Path } from "../../../schema/problem.js";
import { ROW_KINDS, VERBS } from "../../../schema/spec/dialect.js";
import type { Verb } from "../../../schema/spec/dialect.js";

/** Whether the guide has a shape for what each verb says. */
const VERB_FATES = {
  set: "kept",
  keep: "kept",
  session: "kept",
  ready: "kept",
  send: "kept",
  checkpoint: "kept",
  hook: "kept",
  message: "shown",
  call: "shown",
  output: "shown",
  approve: "shown",
  result: "shown",
  usage: "shown",
  rateLimit: "shown",
  warn: "shown",
  fail: "shown",
  end: "shown",
  title: "raw",
  reasoning: "raw",
  item: "raw",
  state: "raw",
  compacted: "raw",
  ask: "refused",
} satisfies Record<Verb, "kept" | "shown" | "raw" | "refused">;
const DECLARED_ONLY_ON_BB = [
  "serviceTiers",
  "composerActions",
  "modelScope",
  "strings",
  "completedTurnDisplay",
  "visibility",
  "envPassthrough",
  "skillRoots",
  "commandRoots",
] as const;

export function gapsOf(facts: Facts): Finding[] {
  const { spec } = facts;
  const gaps: Finding[] = [];
  const gap = (path: Path, message: string): void =>
    void gaps.push({ path, message: `On define-bridge, ${message}`, isWarning: true, onKey: true });
  const leftOut = (...path: string[]): void => gap(path, `${path.join(".")} is left out.`);

  for (const key of DECLARED_ONLY_ON_BB) {
    const value = spec.provider[key];
    if (Array.isArray(value) ? value.length > 0 : value !== undefined) leftOut("provider", key);
  }
  for (const key of Object.keys(spec.provider.providerOptions ?? {})) {
    if (!isDerivable(facts, key))
      gap(["provider", "providerOptions", key], `${key} is left out, as only actions can be read.`);
  }
  for (const [key, { type, secret }] of Object.entries(spec.settings)) {
    if (type !== "string" || secret)
      gap(["settings", key], `only plain strings can be set, so ${key} keeps its default.`);
  }
  for (const section of ["recipes", "bbTools", "hostRpc"] as const) {
    for (const key of Object.keys(spec[section]))
      if (`${section}.${key}` !== "recipes.health") leftOut(section, key);
  }
  if (spec.recipes.health)
    gap(
      ["recipes", "health"],
      "health is answered in released bb's shape, as the guide shows none.",
    );
  for (const name of ["mcp", "session.forkOf", "session.skills", "session.skillRoots"]) {
    const [read] = facts.readsOf(name);
    if (read) gap(read.path, `${name} never has a value.`);
  }
  for (const [name, tool] of Object.entries(spec.tools)) {
    const kind = ROW_KINDS.find((each) => tool[each] !== undefined) ?? "tool";
    if (kind !== "command")
      gap(
        ["tools", name],
        `this ${kind} row goes out through ctx.raw, and is denied if bb would have to be asked.`,
      );
  }
  for (const { row, path } of facts.rows) {
    for (const verb of VERBS.filter((each) => row[each] !== undefined)) {
      if (VERB_FATES[verb] === "raw") gap([...path, verb], `${verb} goes out through ctx.raw.`);
      if (VERB_FATES[verb] === "refused")
        gap([...path, verb], "questions are refused, as the guide shows only approvals.");
    }
  }
  return gaps;
}

export function isDerivable(facts: Facts, option: string): boolean {
  return facts.allReads.every(
    ({ name, path }) =>
      path[1] !== "providerOptions" || path[2] !== option || name.startsWith("actions"),
  );
}
