import type { Scope } from "../contract/scope.js";
import type { Provider } from "../provider.js";
import type { Notices } from "../timeline/notices.js";
import type { UsageMeter } from "../timeline/usage.js";
import { messageOf, toLabel } from "../values.js";
import { newSession } from "./store.js";
import type { SavedSession, SessionStore } from "./store.js";

interface Parts {
  provider: Pick<Provider, "resumesBy">;
  store: Pick<SessionStore, "save">;
  scope: Pick<Scope, "session" | "kept">;
  usage: Pick<UsageMeter, "reported" | "cost" | "resume">;
  notices: Pick<Notices, "warn">;
}

/** What outlives both the agent's process and the bridge's. Only this sets the session's ids. */
export class Conversation {
  /** The id that bb keeps. It stays the same when the agent's own id changes. */
  readonly handle: string;
  private readonly parts: Parts;
  /** Absent until the thread has opened, so that a failed opening saves over nothing. */
  private saved?: SavedSession;
  private savedJson?: string;
  private isUnsaved = false;

  constructor(handle: string, parts: Parts) {
    this.handle = handle;
    this.parts = parts;
  }

  /** The agent has had a prompt, so there is context to lose. */
  get hasHistory(): boolean {
    return this.saved?.hasHistory ?? false;
  }

  get isInstructed(): boolean {
    return this.saved?.isInstructed ?? this.hasHistory;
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

  adopt(saved: SavedSession): void {
    const { id, resumeId, forkOf, forkAt, reportedUsage, cost, kept } = saved;
    const { scope, usage } = this.parts;
    Object.assign(scope.session, { id, resumeId, forkOf, forkAt });
    scope.kept = kept ?? {};
    this.saved = saved;
    usage.resume(reportedUsage, cost);
    this.save();
  }

  forget(): void {
    // What was spent stays spent.
    const { saved } = this.parts.usage.cost;
    this.adopt({ ...newSession(), cost: saved && { ...saved, reported: 0 } });
  }

  prompted(instructs: boolean): void {
    this.saved &&= {
      ...this.saved,
      isInstructed: instructs || this.isInstructed,
      hasHistory: true,
    };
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
    if (!this.saved) return;
    const {
      store,
      scope: { session, kept },
      usage,
      notices,
    } = this.parts;
    const { id, resumeId, forkOf, forkAt } = session;
    const saved = {
      ...this.saved,
      id,
      resumeId,
      forkOf,
      forkAt,
      reportedUsage: usage.reported,
      cost: usage.cost.saved,
      kept,
    };
    try {
      const json = JSON.stringify(saved);
      if (json !== this.savedJson) store.save(this.handle, json);
      this.savedJson = json;
      this.isUnsaved = false;
    } catch (error) {
      const risk =
        "Unless a later save works, the agent will forget it when this thread is closed.";
      if (!this.isUnsaved)
        notices.warn(`The conversation could not be saved: ${messageOf(error)}. ${risk}`);
      this.isUnsaved = true;
    }
  }
}
