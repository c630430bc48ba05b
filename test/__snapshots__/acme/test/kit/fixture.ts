// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { AgentRecord } from "../../src/runtime/trace.js";

export interface Prompts {
  hello: string;
  silent?: string;
  hang?: string;
  approval?: string;
}

/** A prompt that a recording leaves unanswered. */
export const HANG = "A prompt that was never recorded";

/** A message to the agent, and what the agent did next. */
export interface Exchange {
  sent: string;
  heard: AgentRecord[];
}

/** What stands in for an agent that has no fake, taken from its recordings. */
export interface Playback {
  opening: AgentRecord[];
  exchanges: Exchange[];
}

export interface Fixture {
  command?: string;
  commandEnv?: string;
  fakeAgent?: string;
  fakeService?: string;
  /** Tests can run the bridge as it is: it has a fake, or is a module that needs none. */
  hasFake?: boolean;
  /** The recipes that conformance would run, and that only a fake can answer. */
  recipes?: string[];
  playback?: Playback;
  prompts: Prompts;
}
