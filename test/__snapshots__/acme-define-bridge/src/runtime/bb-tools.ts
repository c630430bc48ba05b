// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { BbTool, Item, Sink, ToolAnswer } from "./report.js";
import type { Outbox } from "./timeline/outbox.js";
import { present } from "./timeline/presentation.js";
import { toolItem } from "./timeline/rows.js";
import type { BbTools } from "./transport/transport.js";
import type { Turns } from "./turns.js";
import { messageOf } from "./values.js";

const refused = (text: string): ToolAnswer => ({ failed: true, text, imageUrls: [] });

/** The tools that bb offers one thread's agent. Each call gets a row. */
export class ThreadTools implements BbTools {
  list: BbTool[] = [];
  private readonly turns: Turns;
  private readonly outbox: Outbox;
  private readonly sink: Sink;

  constructor(turns: Turns, outbox: Outbox, sink: Sink) {
    this.turns = turns;
    this.outbox = outbox;
    this.sink = sink;
  }

  /** Agents name a tool of the MCP server "bb" in ways such as `bb.x` and `mcp__bb__x`. */
  isNamed(name: unknown): boolean {
    if (typeof name !== "string") return false;
    const tool = /^(?:mcp[\W_]+)?bb[\W_]+(.+)/.exec(name)?.[1];
    return this.list.some((offered) => offered.name === tool);
  }

  readonly call = async (name: string, args: unknown): Promise<ToolAnswer> => {
    const tool = this.list.find((offered) => offered.name === name);
    const board = this.turns.current?.board;
    if (!tool) return refused(`bb offers no tool named "${name}".`);
    if (!board) return refused("bb's tools can be called only during a turn.");
    const item: Item = { ...toolItem(name, args), server: "bb" };
    const call = board.adopt({ item, presentation: tool.presentation ?? present(item) });
    this.outbox.flush();
    const answer = await this.sink
      .callTool({ id: call.place.id, name, args })
      .catch((error) => refused(messageOf(error)));
    board.finish(call, answer);
    return answer;
  };
}
