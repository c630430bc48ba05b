// A promise to bb or to the user needs something in the spec that keeps it.
import type { Facts } from "../facts.js";
import { suggest } from "../suggest.js";
import type { Findings } from "./findings.js";
import { checkModes } from "./modes.js";

export function checkPromises(facts: Facts, found: Findings): void {
  const { agent, provider, recipes } = facts.spec;
  if (agent.transport !== "module" && agent.command === undefined)
    found.error(["agent"], "agent.command is missing.");
  const hasCode = facts.says("hook");
  const reaches = (name: string): boolean => facts.hasOwnLaunch || facts.passes(name);

  if (!facts.says("end") && !hasCode) {
    found.error(
      ["dialect"],
      "No row ends a turn, so every turn would hang or fail.",
      "Add `end: completed` to the row for the agent's last line, or to a row with `on: exit`.",
    );
  }
  if (
    facts.isCli &&
    !facts.passes("prompt") &&
    (!facts.transport.isPerTurn || agent.send?.prompt !== undefined)
  ) {
    found.error(
      ["agent", "send", "prompt"],
      "The prompt never reaches the agent.",
      "Use =prompt.text in agent.send.prompt.",
    );
  }
  const [resume] = facts.readsOf("session.resumeId");
  if (resume && !facts.says("session") && !hasCode) {
    found.error(resume.path, "session.resumeId never has a value, as no row says `session`.");
  }
  if (facts.fork !== "none" && !facts.resumesBy)
    found.error(
      ["recipes", "fork"],
      "A fork must be resumed, and nothing passes session.resumeId to the agent.",
    );
  if (facts.fork === "checkpoint" && !facts.says("checkpoint") && !hasCode)
    found.error(["recipes", "fork"], "Forking at a checkpoint needs a row that says `checkpoint`.");
  if (provider.composerActions.includes("goal") && !recipes.clearGoal)
    found.error(
      ["provider", "composerActions"],
      "goal is offered, but there is no recipes.clearGoal.",
    );
  if (provider.serviceTiers && !reaches("options.serviceTier")) {
    found.error(
      ["provider", "serviceTiers"],
      "Service tiers are offered, but nothing passes options.serviceTier to the agent.",
    );
  }
  if (provider.visibility === "installed" && !recipes.health)
    found.error(
      ["provider", "visibility"],
      "bb needs recipes.health to tell whether the agent is installed.",
    );
  if (!recipes.archive !== !recipes.unarchive)
    found.error(
      ["recipes", recipes.archive ? "archive" : "unarchive"],
      "archive and unarchive come as a pair.",
    );
  checkModes(facts, found);
  if (!hasCode && !facts.hasOwnLaunch) checkVariables(facts, found);
}

function checkVariables(facts: Facts, found: Findings): void {
  for (const [scope, verb] of [
    ["vars", "set"],
    ["kept", "keep"],
  ] as const) {
    const written = [...new Set(facts.rows.flatMap(({ row }) => Object.keys(row[verb] ?? {})))];
    for (const { name, path } of facts.readsOf(scope)) {
      const key = name.slice(scope.length + 1);
      if (key && !written.includes(key))
        found.error(path, `No row writes ${name} with \`${verb}\`.`, suggest(key, written));
    }
  }
}
