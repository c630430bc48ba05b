// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { BbTools } from "../contract/agent.js";
import type { BbTool, Item, Sink, ToolAnswer } from "../contract/sink.js";
import type { Outbox } from "../timeline/outbox.js";
import { present } from "../timeline/presentation.js";
import { toolItem } from "../timeline/rows.js";
import { messageOf } from "../values.js";
import type { Chosen } from "./choices.js";
import type { Turns } from "./turns.js";

interface Parts {
  chosen: Readonly<Pick<Chosen, "bbTools">>;
  turns: Pick<Turns, "rows">;
  outbox: Pick<Outbox, "flush">;
  sink: Pick<Sink, "callTool">;
}

const refused = (text: string): ToolAnswer => ({ failed: true, text, imageUrls: [] });

/** The tools that bb offers one thread's agent. Each call gets a row. */
export class ThreadTools implements BbTools {
  private readonly parts: Parts;

  constructor(parts: Parts) {
    this.parts = parts;
  }

  get list(): BbTool[] {
    return this.parts.chosen.bbTools;
  }

  /** Agents name a tool of the MCP server "bb" in ways such as `bb.x` and `mcp__bb__x`. */
  isNamed(name: unknown): boolean {
    if (typeof name !== "string" || this.list.length === 0) return false;
    const tool = /^(?:mcp[\W_]+)?bb[\W_]+(.+)/.exec(name)?.[1];
    return this.list.some((offered) => offered.name === tool);
  }

  readonly call = async (name: string, args: unknown): Promise<ToolAnswer> => {
    const {
      turns: { rows },
      outbox,
      sink,
    } = this.parts;
    const tool = this.list.find((offered) => offered.name === name);
    if (!tool) return refused(`bb offers no tool named "${name}".`);
    if (!rows) return refused("bb's tools can be called only during a turn.");
    const item: Item = { ...toolItem(name, args), server: "bb" };
    const call = rows.adopt({ item, presentation: tool.presentation ?? present(item) });
    outbox.flush();
    const answer = await sink
      .callTool({ id: call.place.id, name, args })
      .catch((error) => refused(messageOf(error)));
    rows.finish(call, answer);
    return answer;
  };
}
