// The engine's view of one provider. The generator fills it in from provider.yaml.
import type { Environment, PermissionMode, PromptScope, Scope } from "./contract/scope.js";
import type { Verbs } from "./contract/verbs.js";
import type { PresentationFields } from "./timeline/presentation.js";
import type { ToolEntry } from "./timeline/rows.js";
import type { Exit, Transport } from "./transport/transport.js";
import type { Dictionary, Loose } from "./values.js";

/** Returns whether a row matched. */
export type Rows<Event = Loose> = (event: Event, say: Verbs, scope: Scope) => boolean;

export type ItemEntry = (scope: Scope & { payload: Loose }) => PresentationFields;

export interface Dialect {
  /** Without it, every line of stdout is text. */
  onLine?: Rows;
  onText?: Rows<{ text: string }>;
  onStderr?: Rows<{ text: string }>;
  onExit?: Rows<Exit>;
  onAnswer?: Rows;
  onError?: Rows;
  /** Rows call the author's code, which is cut off if it never returns. */
  hasHooks?: boolean;
  tools?: ReadonlyMap<string, ToolEntry>;
  /** How each of the plugin's own item kinds is shown. */
  items?: ReadonlyMap<string, ItemEntry>;
}

/** Each gives an object (sent as JSON), text (sent as it is) or a list of those. */
export interface Messages {
  start?: (scope: Scope) => unknown;
  prompt?: (scope: PromptScope) => unknown;
  steer?: (scope: PromptScope) => unknown;
  compact?: (scope: PromptScope) => unknown;
  interrupt?: (scope: Scope) => unknown;
}

export interface Provider {
  id: string;
  pluginId: string;
  name: string;
  permissionModes: readonly PermissionMode[];
  reasoningLevels: readonly string[];
  /** Every setting that the bridge may read, with its default. */
  settings?: Dictionary;
  /** `BB_*` variables that the agent may inherit. */
  envPassthrough?: readonly string[];
  /** How a conversation outlives the agent's process: by the agent's id, or by `session.id` and `kept`. */
  resumesBy?: "id" | "state";
  /** Refuses a thread on an agent that is too old. */
  checkVersion?: (place: { cwd: string; env: Environment }) => Promise<void>;
  /** Where the agent loads code or settings from. No edit there is approved unasked. */
  protect?: readonly string[];
  /** The choices that rows pass on to the agent. When one changes, it is started anew. */
  toldByRows?: (scope: Scope) => unknown;
  /** Prompts wait until a row says `ready`. */
  waitsForReady?: boolean;
  /** What the spec passes on by itself. The rest is written into the prompt's text. */
  passes?: readonly ("instructions" | "images" | "files" | "attachments")[];
  transport: Transport;
  send: Messages;
  dialect: Dialect;
}
