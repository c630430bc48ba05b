// Each transport, declared once. The schema, the checks and the compiler follow this table.

export interface TransportKind {
  /** Completes the description of `agent.transport`. */
  about: string;
  /** The keys of `agent` that it takes. */
  keys: readonly string[];
  /** It starts `agent.command`. */
  isCommand: boolean;
  /** Each prompt has a launch of its own, which can read `prompt`. */
  isPerTurn: boolean;
  /** Its messages are requests, whatever `agent.protocol` says. */
  hasRequests?: boolean;
  /** The file in templates/bases that lies under every spec that uses it. */
  base?: string;
}

const DIALECT_KEYS = ["send", "handles", "protect"];
const COMMAND_KEYS = [
  ...DIALECT_KEYS,
  ..."command commandEnv args env files prepare interruptSignal".split(" "),
];

export const TRANSPORTS = {
  process: {
    about: "one process for a thread",
    keys: [...COMMAND_KEYS, "protocol"],
    isCommand: true,
    isPerTurn: false,
  },
  "per-turn": {
    about: "one for each prompt",
    keys: COMMAND_KEYS,
    isCommand: true,
    isPerTurn: true,
  },
  module: {
    about: "your own generator in src/agent.ts",
    keys: DIALECT_KEYS,
    isCommand: false,
    isPerTurn: true,
  },
  http: {
    about: "a server on loopback for a thread",
    keys: [...COMMAND_KEYS, "server"],
    isCommand: true,
    isPerTurn: false,
    hasRequests: true,
  },
  acp: {
    about: "a process that speaks the Agent Client Protocol",
    keys: [...COMMAND_KEYS, "acp"],
    isCommand: true,
    isPerTurn: false,
    hasRequests: true,
    base: "acp.yaml",
  },
} satisfies Record<string, TransportKind>;

export type TransportName = keyof typeof TRANSPORTS;
