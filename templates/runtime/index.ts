// All that your hooks and modules import. These names stay from one release to the next.
export type { Agent, AgentTurn, BbTools } from "./contract/agent.js";
export type { Environment, Options, Prompt, Scope, Session } from "./contract/scope.js";
export type { Verbs } from "./contract/verbs.js";
export { isRecord, parseJson, shorten, toList, toNumber, toText } from "./values.js";
export type { Dictionary, Loose } from "./values.js";
