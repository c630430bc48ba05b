// bb sandboxes nothing, so each mode on offer needs something in the spec that keeps it.
import { isPresent, isRecord } from "../../templates/runtime/values.js";
import { fold } from "../expressions/fold.js";
import type { Known } from "../expressions/fold.js";
import type { Facts } from "../facts.js";
import type { Path } from "../problem.js";
import { valueAt } from "../value-at.js";
import type { Findings } from "./findings.js";

export function checkModes(facts: Facts, found: Findings): void {
  const { permissionModes, composerActions, modesKeptBy } = facts.spec.provider;
  const offersPlan = composerActions.includes("plan");
  const asks = facts.says("approve");
  const unkept: { name: string; path: Path; hint: string }[] = [];
  const unrestricted = told(facts, "full");
  permissionModes.forEach((mode, index) => {
    const usual = told(facts, mode);
    if (mode !== "full" && !asks && (usual === unrestricted || lacksCase(facts, mode))) {
      const hint =
        "Start the agent in another way than under full, add an approve row, or offer only full.";
      unkept.push({ name: `the mode ${mode}`, path: ["provider", "permissionModes", index], hint });
    }
    // An agent that asks is held to a plan by the bridge, which approves nothing in such a turn.
    if (offersPlan && told(facts, mode, "plan") === usual && !(asks && usual !== unrestricted)) {
      const hint = "Pass options.promptMode to the agent, whatever the permission mode.";
      unkept.push({ name: `plan mode under ${mode}`, path: ["provider", "composerActions"], hint });
    }
  });

  if (!facts.hasOwnLaunch && !facts.says("hook")) {
    for (const { name, path, hint } of unkept)
      found.error(path, `Nothing enforces ${name}, and bb sandboxes nothing itself.`, hint);
  } else if (unkept[0] && modesKeptBy === undefined) {
    found.warn(
      unkept[0].path,
      `Only your code can keep ${unkept.map(({ name }) => name).join(", ")}, and it cannot be checked here.`,
      "Make sure that it does, and say how in provider.modesKeptBy.",
    );
  }
  checkReplies(facts, offersPlan || permissionModes.some((mode) => mode !== "full"), found);
}

/** All that the agent is told before it acts, under one choice of modes. */
function told(facts: Facts, permissionMode: string, promptMode?: string): string {
  const known: Known = {
    "options.permissionMode": permissionMode,
    "options.promptMode": promptMode,
  };
  const { args = [], env, files = {}, send } = facts.spec.agent;
  const isNamed = ([name]: [string, unknown]): boolean =>
    facts.hasOwnLaunch ||
    facts.allReads.some((read) => [`files.${name}`, "files"].includes(read.name));
  const rows = facts.tellingRows.map(({ row, above }) => ({
    $if: row.if ?? true,
    $value: [above.map((outer) => outer.if), row.when, row.send, row.set, row.keep],
  }));
  return JSON.stringify([
    args.flatMap((arg) => words(fold(arg, known))),
    fold([env, Object.entries(files).filter(isNamed), send?.start, send?.prompt, rows], known),
  ]);
}

function words(folded: unknown): unknown[] {
  if (!Array.isArray(folded)) return isPresent(folded) ? [folded] : [];
  return folded.every(isPresent) ? folded.flatMap(words) : [];
}

/** With no case of its own, a mode leaves the agent to its defaults, which may allow anything. */
function lacksCase(facts: Facts, mode: string): boolean {
  return facts.readsOf("options.permissionMode").every(({ path }) => {
    const table = path.at(-1) === "$match" && valueAt(facts.spec, path.slice(0, -1));
    const isByMode = isRecord(table) && "full" in table;
    return isByMode && !(mode in table) && !("$else" in table);
  });
}

function checkReplies({ rows }: Facts, canDeny: boolean, found: Findings): void {
  for (const {
    row: { approve },
    path,
  } of rows) {
    if (!approve || !(canDeny || approve.alwaysAsk)) continue;
    const [yes, no] = [true, false].map((allowed) =>
      JSON.stringify(fold(approve.reply, { allowed })),
    );
    if (yes === no)
      found.error(
        [...path, "approve", "reply"],
        "This reply is the same whether the user allows or denies.",
        "Make it depend on `allowed`.",
      );
  }
}
