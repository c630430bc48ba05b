import type { Scope } from "../contract/scope.js";
import type { Provider } from "../provider.js";
import type { UsageMeter } from "../timeline/usage.js";
import { messageOf, toLabel } from "../values.js";
import { newSession } from "./store.js";
import type { SavedSession, SessionStore } from "./store.js";

interface Parts {
  provider: Pick<Provider, "resumesBy">;
  store: Pick<SessionStore, "save">;
  scope: Pick<Scope, "session" | "kept">;
  usage: Pick<UsageMeter, "reported" | "resume">;
}

/** What outlives both the agent's process and the bridge's. Only this sets the session's ids. */
export class Conversation {
  /** The id that bb keeps. It stays the same when the agent's own id changes. */
  readonly handle: string;
  private readonly parts: Parts;
  private isPrompted = false;
  private savedJson?: string;

  constructor(handle: string, parts: Parts) {
    this.handle = handle;
    this.parts = parts;
  }

  /** The agent has had a prompt, so there is context to lose. */
  get hasHistory(): boolean {
    return this.isPrompted;
  }

  /** The agent has a session of its own for a new launch to go on from. */
  get hasAgentSession(): boolean {
    const { resumeId, forkOf } = this.parts.scope.session;
    return (resumeId ?? forkOf) !== undefined;
  }

  /** A new launch would know what was said. */
  get isResumable(): boolean {
    const { resumesBy } = this.parts.provider;
    return resumesBy === "state" || (resumesBy === "id" && this.hasAgentSession);
  }

  adopt({ id, resumeId, forkOf, forkAt, hasHistory, reportedUsage, kept }: SavedSession): void {
    const { scope, usage } = this.parts;
    Object.assign(scope.session, { id, resumeId, forkOf, forkAt });
    scope.kept = kept ?? {};
    this.isPrompted = hasHistory;
    usage.resume(reportedUsage);
    this.save();
  }

  forget(): void {
    this.adopt(newSession());
  }

  prompted(): void {
    this.isPrompted = true;
    this.save();
  }

  reveal(agentId: unknown): void {
    const { session } = this.parts.scope;
    const resumeId = toLabel(agentId);
    if (resumeId === undefined || resumeId === session.resumeId) return;
    Object.assign(session, { resumeId, forkOf: undefined, forkAt: undefined });
    this.save();
  }

  save(): void {
    const { handle, hasHistory } = this;
    const {
      store,
      scope: { session, kept },
      usage,
    } = this.parts;
    const { id, resumeId, forkOf, forkAt } = session;
    const ids = { id, resumeId, forkOf, forkAt };
    const saved: SavedSession = {
      version: 1,
      ...ids,
      hasHistory,
      reportedUsage: usage.reported,
      kept,
    };
    try {
      const json = JSON.stringify(saved);
      if (json !== this.savedJson) store.save(handle, json);
      this.savedJson = json;
    } catch (error) {
      // The turn is still good, and a later resume announces what was lost.
      console.error(`Could not save session ${handle}: ${messageOf(error)}`);
    }
  }
}
