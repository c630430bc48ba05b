import type { BbTools } from "../contract/agent.js";
import type { BbTool, Sink, ToolAnswer } from "../contract/sink.js";
import type { CallFields, ResultFields } from "../contract/verbs.js";
import type { Outbox } from "../timeline/outbox.js";
import { toolRow } from "../timeline/rows.js";
import { trace } from "../trace.js";
import { messageOf, toLabel } from "../values.js";
import type { Chosen } from "./choices.js";
import type { Turns } from "./turns.js";

interface Parts {
  chosen: Readonly<Pick<Chosen, "bbTools">>;
  turns: Pick<Turns, "rows">;
  outbox: Pick<Outbox, "flush">;
  sink: Pick<Sink, "callTool">;
}

/** One turn's calls: those that the agent has spoken of, by its ids, and those that have come. */
interface Ledger {
  announced: Map<string, CallFields & { isSettled?: boolean }>;
  arrived: string[];
}

const refused = (text: string): ToolAnswer => ({ failed: true, text, imageUrls: [] });

/** The tools that bb offers one thread's agent. Each call gets a row. */
export class ThreadTools implements BbTools {
  private readonly parts: Parts;
  private readonly ledgers = new WeakMap<object, Ledger>();
  private calls = 0;

  constructor(parts: Parts) {
    this.parts = parts;
  }

  get list(): BbTool[] {
    return this.parts.chosen.bbTools;
  }

  /** True if this is a call to one of bb's tools, which gets its row when it arrives. */
  announce({ id, name, input }: CallFields): boolean {
    if (this.toolOf(name) === undefined) return false;
    const [key, announced] = [toLabel(id) ?? "", this.ledger()?.announced];
    announced?.set(key, { ...announced.get(key), name, input });
    return true;
  }

  /**
   * The agent's call has ended. Gives false if it is not to one of bb's tools, true if it has its
   * row, and else the call: the agent has refused it, or could not make it.
   */
  settle(fields: ResultFields): boolean | CallFields {
    if (this.list.length === 0) return false;
    const [id, ledger] = [toLabel(fields.id) ?? "", this.ledger()];
    const known = ledger?.announced.get(id);
    const call = { name: fields.name ?? known?.name, input: fields.input ?? known?.input };
    const tool = this.toolOf(call.name);
    if (tool === undefined || !ledger || known?.isSettled) return tool !== undefined;
    ledger.announced.set(id, { ...call, isSettled: id !== "" });
    const at = fields.denied ? -1 : ledger.arrived.indexOf(tool);
    if (at >= 0) ledger.arrived.splice(at, 1);
    const isDoubtful = String(call.name).startsWith(`${tool}(`);
    return at < 0 && (fields.denied || fields.failed || isDoubtful) ? call : true;
  }

  readonly call = async (name: string, args: unknown): Promise<ToolAnswer> => {
    const {
      turns: { rows },
      outbox,
      sink,
    } = this.parts;
    const id = String(++this.calls);
    trace({ bb: "call", id, name, args });
    const tool = this.list.find((offered) => offered.name === name);
    if (!tool) return refused(`bb offers no tool named "${name}".`);
    if (!rows) return refused("bb's tools can be called only during a turn.");
    this.ledger()?.arrived.push(name);
    const row = toolRow(name, args, undefined, "bb");
    const call = rows.adopt({ ...row, presentation: tool.presentation ?? row.presentation });
    outbox.flush();
    const answer = await sink
      .callTool({ id: call.place.id, name, args })
      .catch((error) => refused(messageOf(error)));
    trace({ bb: "result", id, answer });
    rows.finish(call, answer);
    return answer;
  };

  /** Agents name a tool of the server "bb" in ways such as `mcp__bb__x`, `x (bb MCP Server)` and `x(…)`. */
  private toolOf(name: unknown): string | undefined {
    if (typeof name !== "string" || this.list.length === 0) return undefined;
    const rest = /^[\W_]*((mcp|tool)[\W_]+)*bb([\W_]+(mcp|server))*[\W_]*$/i;
    return this.list.find(
      ({ name: tool }) =>
        name.startsWith(`${tool}(`) || (name.includes(tool) && rest.test(name.replace(tool, " "))),
    )?.name;
  }

  private ledger(): Ledger | undefined {
    const { rows } = this.parts.turns;
    if (rows && !this.ledgers.has(rows))
      this.ledgers.set(rows, { announced: new Map(), arrived: [] });
    return rows && this.ledgers.get(rows);
  }
}
