// An agent that is a module of the author's.
import type { Loose } from "../values.js";
import type { Environment, PromptScope } from "./scope.js";
import type { BbTool, ToolAnswer } from "./sink.js";

export interface BbTools {
  readonly list: BbTool[];
  call(name: string, args: unknown): Promise<ToolAnswer>;
}

export interface AgentTurn extends PromptScope {
  /** Aborts when the user stops the turn. Pass it to whatever you wait on. */
  signal: AbortSignal;
  /** The session's variables: take keys and addresses from here. */
  env: Environment;
  bbTools: BbTools;
  /** The next message from the spec: the `reply` to an approval or question, or a steer. */
  receive(): Promise<Loose>;
}

/** Runs one turn, and yields the events that the dialect maps. */
export type Agent<Event extends object = object> = (turn: AgentTurn) => AsyncIterable<Event>;
