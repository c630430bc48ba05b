// What an agent that answers requests needs, and what only such an agent can have.
import { isRecord } from "../../templates/runtime/values.js";
import { isExpression } from "../expressions/parse.js";
import type { Facts } from "../facts.js";
import type { Path } from "../problem.js";
import { closest, suggest } from "../suggest.js";
import type { Findings } from "./findings.js";

const NEEDS = "needs `protocol: jsonrpc`, or the http or acp transport.";

export function checkRequests(facts: Facts, found: Findings): void {
  const { agent, recipes } = facts.spec;
  const isHttp = agent.transport === "http";
  const steps = new Steps(found);
  for (const [name, recipe] of Object.entries({ ...recipes, signedIn: recipes.health?.signedIn })) {
    if (!recipe || !("send" in recipe)) continue;
    const path = ["recipes", ...(name === "signedIn" ? ["health"] : []), name, "send"];
    const isOwnLaunch = recipe.args !== undefined || recipe.command !== undefined;
    if (!isOwnLaunch && !facts.hasRequests) found.error(path, `Without args, this ${NEEDS}`);
    new Steps(found).check(recipe.send, path, isHttp && !isOwnLaunch);
  }
  for (const { row, path } of facts.rows) {
    if (facts.hasRequests) {
      steps.check(row.send, [...path, "send"], isHttp, !isHttp);
      for (const verb of isHttp ? (["approve", "ask"] as const) : [])
        steps.check(row[verb]?.reply, [...path, verb, "reply"], true);
      continue;
    }
    if (row.on === "answer" || row.on === "error")
      found.error([...path, "on"], `on: ${row.on} ${NEEDS}`);
    for (const verb of ["call", "approve", "result"] as const)
      if (row[verb]?.patch) found.error([...path, verb, "patch"], `patch ${NEEDS}`);
  }
  if (!facts.hasRequests) return;
  for (const [name, value] of Object.entries(agent.send ?? {}))
    steps.check(value, ["agent", "send", name], isHttp);
  for (const { row, path, above } of facts.rows) {
    if (!/^(answer|error)$/.test((above[0] ?? row).on ?? "")) continue;
    for (const request of [row.when?.request ?? []].flat().map(String)) {
      const meant = !steps.made.has(request) && closest(request, steps.made);
      if (meant && !steps.isComputed)
        found.error(
          [...path, "when", "request"],
          `No step makes the request "${request}".`,
          `Did you mean "${meant}"?`,
        );
    }
  }
  if (isHttp) checkServer(facts, found);
}

function checkServer(facts: Facts, found: Findings): void {
  if (!facts.spec.agent.server)
    found.error(["agent"], "The http transport needs agent.server, with the path of its events.");
  if (!facts.reads("server.secret") && !facts.hasOwnLaunch)
    found.error(
      ["agent", "transport"],
      "Nothing gives the server its secret, so every user of the machine could drive it.",
      "Pass =server.secret in env or files.",
    );
}

class Steps {
  readonly made: Set<string> = new Set();
  isComputed = false;
  private readonly found: Findings;

  constructor(found: Findings) {
    this.found = found;
  }

  check(step: unknown, path: Path, isHttp: boolean, mayAnswer = false): void {
    const inner = (value: unknown, key: string | number): void =>
      this.check(value, [...path, key], isHttp, mayAnswer);
    this.isComputed ||= isExpression(step);
    if (step === undefined || step === null || isExpression(step)) return;
    if (Array.isArray(step)) return step.forEach(inner);
    const kinds = isHttp
      ? ["request"]
      : ["request", "notify", ...(mayAnswer ? ["result", "error"] : [])];
    if (!isRecord(step))
      return this.found.error(path, `A step is a map with ${kinds.join(" or ")}.`);
    const keys = Object.keys(step).filter((key) => !/^\$(if|each|match)$/.test(key));
    if ("$match" in step || "$value" in step) return keys.forEach((key) => inner(step[key], key));
    const known = [...kinds, "params", ...(isHttp ? ["path"] : [])];
    const unknown = keys.filter((key) => !known.includes(key));
    for (const key of unknown)
      this.found.list.push({
        path: [...path, key],
        onKey: true,
        message: `A step has no key "${key}".`,
        hint: suggest(key, known),
      });
    if (unknown.length === 0 && kinds.filter((kind) => kind in step).length !== 1)
      this.found.error(path, `A step has one of: ${kinds.join(", ")}.`);
    const { request } = step;
    this.isComputed ||= isExpression(request) || isRecord(request);
    if (typeof request !== "string" || isExpression(request)) return;
    this.made.add(request);
    if (isHttp && !/^[A-Z]+ \/\S*$/.test(request))
      this.found.error(
        [...path, "request"],
        'A request is a method and a path, such as "POST /session/{id}/abort".',
      );
    for (const [, name = ""] of request.matchAll(/\{(\w+)\}/g))
      if (!isExpression(step.path) && step.path?.[name] === undefined)
        this.found.error([...path, "request"], `path has no value for {${name}}.`);
  }
}
