// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// What the spec's expressions and the author's hooks can read.
import type { Dictionary } from "../values.js";

/** From the strictest to the most permissive. */
export const PERMISSION_MODES = ["accept-edits", "auto", "full"] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export type Environment = Record<string, string | undefined>;

export interface Skill {
  name: string;
  description: string;
  /** The folder that holds its SKILL.md. */
  path: string;
}

export interface Session {
  /** A UUID of the bridge's own, for agents that let the client choose. */
  id: string;
  /** The agent's own id, once a `session` verb has revealed it. */
  resumeId?: string;
  /** The agent's id of the session being forked, until the fork has an id of its own. */
  forkOf?: string;
  /** The checkpoint to fork at. Absent for the tip. */
  forkAt?: string;
  threadId: string;
  cwd: string;
  skills: Skill[];
  skillRoots: string[];
  /** In a replay, answers `exists` in place of the disk. */
  has?: (path: string) => boolean;
}

export interface Options {
  permissionMode: PermissionMode;
  model?: string;
  reasoningLevel?: string;
  serviceTier?: string;
  promptMode?: "plan";
  instructions?: string;
  /** Folders besides the workspace that the agent may edit. */
  writeRoots: string[];
  /** The spec's `bridgeOptions` and `providerOptions`. */
  provider: Dictionary;
}

export interface Scope {
  session: Session;
  options: Options;
  settings: Dictionary;
  /** Written by `set`; emptied between turns. */
  vars: Dictionary;
  /** Written by `keep`; saved with the session. */
  kept: Dictionary;
  /** A fresh id for a message. */
  uid: () => string;
  /** The agent has a prompt, and has not ended its turn. */
  running?: boolean;
  /** Where the agent finds bb's tools. Absent when bb offers none. */
  mcp?: { url: string; token: string };
}

export interface Image {
  path: string;
  mimeType: string;
  readonly base64: string;
}

export interface Prompt {
  /** The user's text, plus whatever the spec has no other way to pass on. */
  text: string;
  images: Image[];
  files: { path: string; name: string }[];
  /** The user asked to compact the conversation. */
  compact: boolean;
}

export interface PromptScope extends Scope {
  prompt: Prompt;
}
