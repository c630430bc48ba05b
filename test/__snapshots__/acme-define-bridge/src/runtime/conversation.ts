// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Scope } from "./scope.js";
import { newSession } from "./store.js";
import type { SavedSession, SessionStore } from "./store.js";
import type { UsageMeter } from "./timeline/usage.js";
import { messageOf, toLabel } from "./values.js";

/** The part of a thread that outlives both the agent's process and the bridge's. */
export class Conversation {
  /** The id that bb keeps. It stays the same when the agent's own id changes. */
  readonly handle: string;
  hasHistory = false;
  private readonly store: SessionStore;
  private readonly scope: Scope;
  private readonly usage: UsageMeter;
  private savedJson?: string;

  constructor(handle: string, store: SessionStore, scope: Scope, usage: UsageMeter) {
    this.handle = handle;
    this.store = store;
    this.scope = scope;
    this.usage = usage;
  }

  adopt({ id, resumeId, forkOf, forkAt, hasHistory, reportedUsage, kept }: SavedSession): void {
    Object.assign(this.scope.session, { id, resumeId, forkOf, forkAt });
    this.scope.kept = kept ?? {};
    this.hasHistory = hasHistory;
    this.usage.reported = reportedUsage;
    this.save();
  }

  forget(): void {
    this.adopt(newSession());
  }

  reveal(agentId: unknown): void {
    const resumeId = toLabel(agentId);
    if (resumeId === undefined || resumeId === this.scope.session.resumeId) return;
    Object.assign(this.scope.session, { resumeId, forkOf: undefined, forkAt: undefined });
    this.save();
  }

  save(): void {
    const { id, resumeId, forkOf, forkAt } = this.scope.session;
    const { hasHistory, handle } = this;
    const { kept } = this.scope;
    const reportedUsage = this.usage.reported;
    const saved: SavedSession = {
      version: 1,
      id,
      resumeId,
      forkOf,
      forkAt,
      hasHistory,
      reportedUsage,
      kept,
    };
    try {
      const json = JSON.stringify(saved);
      if (json !== this.savedJson) this.store.save(handle, json);
      this.savedJson = json;
    } catch (error) {
      // The turn is still good, and a later resume announces what was lost.
      console.error(`Could not save session ${handle}: ${messageOf(error)}`);
    }
  }
}
