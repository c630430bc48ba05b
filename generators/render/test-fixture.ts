// What the generated tests need to know about the spec.
import { isExpression } from "../../schema/expressions/parse.js";
import type { Facts } from "../../schema/facts.js";
import { lineConditions } from "../../schema/rows.js";
import type { RowAt } from "../../schema/rows.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import type { Fixture, StubScript } from "../../templates/testing/fixture.js";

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
  const lineOf = (at: RowAt, text: string, ...sources: unknown[]): Dictionary => {
    const conditions = [...at.above, at.row].map((row) => row.if);
    return toLine({ ...fieldsFor([...conditions, ...sources], text), ...lineConditions(at) });
  };
  const rows = facts.rows.filter(({ row, above }) =>
    [...above, row].every((each) => (each.on ?? "line") === "line" && !each.each),
  );
  // A guess at an `if` can be wrong, and a turn that never ends would hang the test.
  const sure = rows.filter(({ row, above }) => [...above, row].every((each) => !each.if));
  const textOf = ({ row: { message } }: RowAt): unknown =>
    message?.delta ?? message?.whole ?? message?.snapshot;
  const reply = sure.find((at) => /^=event\.[\w.]+$/.test(String(textOf(at))));
  const end = sure.find(({ row }) => row.end === "completed");
  const opening = rows.filter(
    ({ row }) => (row.ready ?? row.session) && !row.end && !row.fail && (row.ready || !row.rows),
  );
  return {
    start: opening.map((at) => lineOf(at, "stub-session", at.row.ready, at.row.session)),
    reply: reply && lineOf(reply, "Hello.", textOf(reply)),
    end: end && lineOf(end, ""),
    isPerTurn: facts.spec.agent.transport === "per-turn",
  };
}

/** For each field that the expressions read: what they compare it with, or else `text`. */
function fieldsFor(sources: unknown[], text: string): Dictionary {
  const reads = sources
    .filter(isExpression)
    .flatMap((source) => [...source.matchAll(/\bevent\.([\w.]+)(?: === ("[^"\\]*"|\d+|true))?/g)]);
  return Object.fromEntries(
    reads.map(([, path, value]) => [path, value ? JSON.parse(value) : text]),
  );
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
