// What each transport takes, and what must never be on a command line.
import { isSecretName } from "../../templates/runtime/secrets.js";
import { isExpression } from "../expressions/parse.js";
import type { Facts } from "../facts.js";
import type { Findings } from "./findings.js";
import { SECRET_ROUTE } from "./values.js";

export function checkAgent(facts: Facts, found: Findings): void {
  const { agent } = facts.spec;
  const { transport, command } = agent;
  for (const key of Object.keys(agent)) {
    if (key !== "transport" && !facts.transport.keys.includes(key)) {
      found.error(["agent", key], `The ${transport} transport has no use for ${key}.`);
    }
  }
  if (isExpression(command)) {
    found.error(
      ["agent", "command"],
      "The command must be a literal.",
      "To let users choose it, use commandEnv.",
    );
  } else if (command && /^[^/\\]*\s|\s-/.test(command)) {
    found.error(
      ["agent", "command"],
      "The command is one executable; no shell splits it.",
      "Put the rest in args.",
    );
  } else if (command?.startsWith(".")) {
    found.warn(
      ["agent", "command"],
      "A relative path is looked up in each thread's workspace, not in the plugin.",
    );
  }
  for (const { path, name } of ["mcp", "server"].flatMap((each) =>
    facts.readsOf(each, "agent", "args"),
  )) {
    if (!/^(mcp\.url|server\.port)$/.test(name) && path.at(-1) !== "$if") {
      found.error(
        path,
        `Every user of the machine can read arguments, so the ${name.startsWith("mcp") ? "token" : "secret"} cannot be one.`,
        "Pass it in env or files.",
      );
    }
  }
  for (const { path, name } of facts.readsOf("settings", "agent", "args")) {
    if (
      isSecretName(name) &&
      facts.spec.settings[name.slice("settings.".length)]?.type === "string"
    )
      found.warn(
        path,
        `Every user of the machine can read arguments, and ${name} looks like a key.`,
        SECRET_ROUTE,
      );
  }
  if (facts.isCli && facts.transport.isPerTurn) {
    for (const { path } of facts.readsOf("session.forkOf")) {
      const why =
        "A per-turn agent would fork only at its next prompt, when the source may have moved on.";
      found.error(path, why, "Use recipes.fork.");
    }
  }
  checkRecipes(facts, found);
}

function checkRecipes({ spec, isCli }: Facts, found: Findings): void {
  for (const [name, recipe] of Object.entries(spec.recipes)) {
    const path = ["recipes", name];
    const others = Object.keys(recipe).filter((key) => key !== "hook" && key !== "checkpoints");
    if (recipe.hook) {
      if (others.length > 0)
        found.error(
          [...path, others[0] ?? ""],
          "The hook gives the whole answer, so this key is not used.",
        );
    } else if (others.includes("copyKept")) {
      if (isCli) found.error([...path, "copyKept"], "copyKept is for the module transport.");
    } else if (
      !isCli &&
      (name === "health" || name === "installation" || !others.includes("command"))
    ) {
      found.error(path, "There is no agent command to run.", "Give a hook.");
    } else if (name === "installation") {
      if (others.length === 0) found.error(path, "Give npm, command or hook.");
    } else if (name !== "health" && !others.some((key) => /^(args|command|send)$/.test(key))) {
      found.error(path, "Give the args to run, the requests to send, or a hook.");
    }
  }
}
