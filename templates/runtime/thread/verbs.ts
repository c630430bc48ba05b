import type { Scope } from "../contract/scope.js";
import type { Channel, Item, Problem } from "../contract/sink.js";
import type * as Say from "../contract/verbs.js";
import { hookError } from "../hook.js";
import { decided } from "../permissions/interactions.js";
import type { Interactions } from "../permissions/interactions.js";
import { allowsAll } from "../permissions/unasked.js";
import type { Provider } from "../provider.js";
import type { Notices } from "../timeline/notices.js";
import type { Outbox } from "../timeline/outbox.js";
import { present } from "../timeline/presentation.js";
import { toProblem, toRateLimit } from "../timeline/problems.js";
import type { TurnRows } from "../timeline/turn-rows.js";
import type { UsageMeter } from "../timeline/usage.js";
import { oneOf, toCount, toLabel } from "../values.js";
import type { ThreadTools } from "./bb-tools.js";
import type { Conversation } from "./conversation.js";
import type { Owner, Turns } from "./turns.js";

const MAX_PAYLOAD_BYTES = 64 * 1024;
const MAX_GRACE_MS = 600_000;

/** What the verbs can do to the launch that says them. */
export interface LaunchControl extends Owner {
  readonly hasPrompt: boolean;
  /** Calls whose results must not become rows. */
  readonly ignored: Pick<Set<string>, "has" | "delete">;
  ready(): void;
  send(message: unknown): void;
  guard(work: () => void): void;
  crash(error: unknown): void;
  halt(problem: Problem): void;
}

/** What the verbs can do to the thread. */
export interface VerbParts {
  provider: Pick<Provider, "name" | "pluginId" | "dialect">;
  scope: Scope;
  outbox: Pick<Outbox, "add">;
  notices: Pick<Notices, "warn" | "rateLimit">;
  usage: Pick<UsageMeter, "add" | "report">;
  turns: Pick<Turns, "phase" | "owner" | "rows" | "content" | "checkpoint" | "retry" | "end">;
  interactions: Pick<Interactions, "approve" | "ask">;
  conversation: Pick<Conversation, "reveal" | "save">;
  bbTools: Pick<ThreadTools, "announce" | "settle">;
  /** The agent has lost the session that the launch was to resume. False if that cannot be mended. */
  recover(launch: Owner): boolean;
}

/** The verbs, as said by one launch of the agent or by a subagent within it. */
export class LaunchVerbs implements Say.Verbs {
  private readonly parts: VerbParts;
  private readonly launch: LaunchControl;
  private readonly parentId?: string;

  constructor(parts: VerbParts, launch: LaunchControl, parentId?: string) {
    this.parts = parts;
    this.launch = launch;
    this.parentId = parentId;
  }

  under(parentId: unknown): Say.Verbs {
    const id = toLabel(parentId);
    return id === undefined ? this : new LaunchVerbs(this.parts, this.launch, id);
  }

  set(values: object): void {
    Object.assign(this.parts.scope.vars, values);
  }

  keep(values: object): void {
    Object.assign(this.parts.scope.kept, values);
  }

  session(id: unknown): void {
    if (this.parentId === undefined) this.parts.conversation.reveal(id);
  }

  ready(isReady: unknown): void {
    if (isReady) this.launch.ready();
  }

  send(message: unknown): void {
    this.launch.send(message);
  }

  title(text: unknown): void {
    const title = toLabel(text, 200);
    if (title) this.parts.outbox.add({ kind: "title", title });
  }

  checkpoint(id: unknown): void {
    this.parts.turns.checkpoint(toLabel(id));
  }

  reasoning(fields: Say.TextFields): void {
    this.write("reasoning", fields);
  }

  message(fields: Say.TextFields): void {
    this.write("message", fields);
  }

  call(fields: Say.CallFields): void {
    const id = toLabel(fields.id) ?? "";
    if (this.parts.bbTools.announce(fields)) return this.launch.ignore(id);
    this.launch.ignored.delete(id);
    this.rows().announce(fields, this.parentId);
  }

  output(fields: Say.OutputFields): void {
    this.parts.turns.rows?.find(fields)?.print(fields);
  }

  approve(fields: Say.ApproveFields): void {
    const { scope, turns, interactions } = this.parts;
    const id = toLabel(fields.id);
    if (id !== undefined && this.parts.bbTools.announce(fields)) this.launch.ignore(id);
    const hasOwnRow = id === undefined || this.launch.ignored.has(id);
    if (hasOwnRow && !fields.alwaysAsk && allowsAll(scope.options))
      return this.answer(fields.reply, decided(true));
    const rows = this.rows();
    const call = rows.call(hasOwnRow ? { ...fields, id: undefined } : fields, this.parentId);
    interactions.approve(call, fields, (decision) => {
      // When it is the turn's end that refuses, the row was interrupted, not denied.
      if (!decision.allowed) this.parts.bbTools.settle({ id, denied: true });
      if (!decision.allowed && turns.owner) rows.finish(call, { denied: true });
      else if (hasOwnRow && decision.allowed) rows.finish(call, {});
      this.answer(fields.reply, decision);
    });
  }

  ask(fields: Say.AskFields): void {
    this.rows();
    this.parts.interactions.ask(fields, (decision) => this.answer(fields.reply, decision));
  }

  result(fields: Say.ResultFields): void {
    const ofBb = this.parts.bbTools.settle(fields);
    const isIgnored = this.launch.ignored.delete(toLabel(fields.id) ?? "");
    if (typeof ofBb === "object") return this.rows().result({ ...fields, ...ofBb }, this.parentId);
    if (ofBb || isIgnored) return;
    const rows = fields.name === undefined ? this.parts.turns.rows : this.rows();
    rows?.result(fields, this.parentId);
  }

  item({ kind, payload = null }: Say.ExtensionFields): void {
    if (!this.fits(kind, payload)) return;
    const { provider, scope, outbox } = this.parts;
    const item: Item = { type: "extension", kind: `${provider.pluginId}/${kind}`, payload };
    const fields = provider.dialect.items?.get(kind)?.({ ...scope, payload });
    const row = { item, presentation: present(item, fields) };
    const place = this.rows().nextPlace(this.parentId);
    outbox.add({ kind: "open", place, row });
    outbox.add({ kind: "close", place, row, outcome: { status: "completed" } });
  }

  state({ kind, payload = null }: Say.ExtensionFields): void {
    if (!this.fits(kind, payload)) return;
    const { provider, outbox } = this.parts;
    outbox.add({ kind: "state", extension: `${provider.pluginId}/${kind}`, payload });
  }

  hook(name: string, run: () => unknown): void {
    try {
      const result = run();
      if (result instanceof Promise)
        result.catch((error) => this.launch.crash(hookError(name, error)));
    } catch (error) {
      throw hookError(name, error);
    }
  }

  compacted(isCompacted: unknown): void {
    if (isCompacted) this.parts.outbox.add({ kind: "compacted" });
  }

  usage(fields: Say.UsageFields): void {
    const { usage, turns, outbox, conversation } = this.parts;
    usage.add(fields, this.parentId !== undefined);
    if (turns.phase !== "idle") return;
    usage.report(outbox);
    conversation.save();
  }

  rateLimit(fields: Say.RateLimitFields): void {
    this.parts.notices.rateLimit(toRateLimit(fields));
  }

  warn(fields: Say.WarnFields): void {
    const { turns, outbox } = this.parts;
    const isRetry = Boolean(fields.retry) && turns.phase !== "idle";
    if (isRetry) turns.retry();
    const problem = toProblem(fields, isRetry ? "Retrying." : "The agent gave a warning.");
    outbox.add({ kind: isRetry ? "retry" : "notice", problem });
  }

  fail(fields: Say.FailFields): void {
    const { provider, turns, outbox } = this.parts;
    // A subagent's failure is for the agent to deal with.
    if (this.parentId !== undefined && !fields.fatal) return this.warn(fields);
    if (fields.category === "session-lost" && this.parts.recover(this.launch)) return;
    const problem = toProblem(fields, `${provider.name} reported an error.`);
    if (fields.fatal) return this.launch.halt(problem);
    if (!this.launch.hasPrompt && turns.phase === "idle")
      return outbox.add({ kind: "notice", problem });
    turns.end(this.launch, "failed", problem, Math.min(toCount(fields.grace) ?? 0, MAX_GRACE_MS));
  }

  end(status: unknown): void {
    if (this.parentId !== undefined) return;
    if (status === "failed") return this.fail({});
    const known = status === true ? "completed" : oneOf(["completed", "interrupted"], status);
    if (known) this.parts.turns.end(this.launch, known);
    // A word that we do not know still says that the agent has stopped.
    else if (status)
      this.fail({ message: `The turn ended with the status "${toLabel(status, 100)}".` });
  }

  private rows(): TurnRows {
    return this.parts.turns.content(this.launch);
  }

  private write(channel: Channel, fields: Say.TextFields): void {
    const text = fields.delta || fields.whole || fields.snapshot;
    const open = this.parts.turns.rows;
    const rows = (open ? text : toLabel(text)) ? this.rows() : open;
    rows?.stream(channel, this.parentId).write(fields);
  }

  private answer(reply: Say.Reply, decision: Say.Decision): void {
    this.launch.guard(() => this.launch.send(reply(decision)));
  }

  private fits(kind: string, payload: unknown): boolean {
    if (Buffer.byteLength(JSON.stringify(payload)) <= MAX_PAYLOAD_BYTES) return true;
    this.parts.notices.warn(`A "${kind}" payload was over bb's limit of 64 KiB, and is not shown.`);
    return false;
  }
}

/** Verbs that do nothing, except those given. */
export function deafVerbs(except: Partial<Say.Verbs> = {}): Say.Verbs {
  const verbs = { under: () => deafVerbs(), ...except } as Say.Verbs;
  return new Proxy(verbs, { get: (_, verb: keyof Say.Verbs) => verbs[verb] ?? (() => {}) });
}
