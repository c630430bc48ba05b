// What the generated tests need to know about the spec.
import type { Facts } from "../schema/facts.js";
import { isExpression } from "../schema/expressions/parse.js";
import { lineConditions } from "../schema/rows.js";
import type { RowAt } from "../schema/rows.js";
import type { Dictionary } from "../templates/runtime/values.js";
import type { Fixture, StubScript } from "../templates/testing/fixture.js";

export function fixtureOf(facts: Facts): Fixture {
  const { agent, testing } = facts.spec;
  const stub = facts.isCli && !testing.fakeAgent ? stubScript(facts) : undefined;
  const prompts = stub
    ? { hello: "stub-hello", silent: "stub-silent", hang: "stub-hang" }
    : { hello: "hello", ...testing.prompts };
  return { command: agent.command, commandEnv: agent.commandEnv, ...testing, stub, prompts };
}

/** Lines that the spec's own rows would take for a handshake, a reply and the end of a turn. */
export function stubScript(facts: Facts): StubScript {
  const isPlain = ({ row, above }: RowAt): boolean =>
    [...above, row].every((each) => (each.on ?? "line") === "line" && !each.if && !each.each);
  const linesFor = (
    wanted: (at: RowAt) => unknown,
    fill: (at: RowAt) => Dictionary = () => ({}),
  ): Dictionary[] =>
    facts.rows
      .filter((at) => isPlain(at) && wanted(at))
      .map((at) => toLine({ ...lineConditions(at), ...fill(at) }));
  const filling = (source: unknown, text: string): Dictionary => {
    const path = isExpression(source) ? /^=event\.([\w.]+)$/.exec(source)?.[1] : undefined;
    return path ? { [path]: text } : {};
  };
  const textOf = ({ row }: RowAt): Dictionary =>
    filling(row.message?.delta ?? row.message?.whole ?? row.message?.snapshot, "Hello.");
  const [reply] = linesFor((at) => Object.keys(textOf(at)).length > 0, textOf);
  const [end] = linesFor(({ row }) => row.end === "completed");
  const start = linesFor(
    ({ row }) => row.ready === true || row.session,
    ({ row }) => filling(row.session, "stub-session"),
  );
  return { start, reply, end, isPerTurn: facts.spec.agent.transport === "per-turn" };
}

function toLine(fields: Dictionary): Dictionary {
  const line: Dictionary = Object.create(null);
  for (const [path, value] of Object.entries(fields)) {
    const keys = path.split(".");
    const last = keys.pop() ?? "";
    const parent = keys.reduce(
      (at, key) => (typeof at[key] === "object" && at[key]) || (at[key] = Object.create(null)),
      line,
    );
    parent[last] = [value].flat()[0];
  }
  return line;
}
