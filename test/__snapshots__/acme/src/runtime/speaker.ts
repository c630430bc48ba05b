// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { AgentRun } from "./agent-run.js";
import { hookError } from "./hook.js";
import { decided } from "./interactions.js";
import type { Channel, Item } from "./report.js";
import type { Thread } from "./thread.js";
import type { Board } from "./timeline/board.js";
import { present } from "./timeline/presentation.js";
import { toProblem, toRateLimit } from "./timeline/problems.js";
import type { Turns } from "./turns.js";
import { oneOf, toCount, toLabel } from "./values.js";
import type * as Say from "./verbs.js";
import { allowsAll, isAllowedUnasked } from "./workspace.js";

const MAX_PAYLOAD_BYTES = 64 * 1024;
const MAX_GRACE_MS = 600_000;

/** The verbs, as said by one run of the agent or by a subagent within it. */
export class Speaker implements Say.Verbs {
  private readonly thread: Thread;
  private readonly turns: Turns;
  private readonly run: AgentRun;
  private readonly parentId?: string;

  constructor(thread: Thread, run: AgentRun, parentId?: string) {
    this.thread = thread;
    this.turns = thread.turns;
    this.run = run;
    this.parentId = parentId;
  }

  under(parentId: unknown): Say.Verbs {
    const id = toLabel(parentId);
    return id === undefined ? this : new Speaker(this.thread, this.run, id);
  }

  session(id: unknown): void {
    if (this.parentId === undefined) this.thread.conversation.reveal(id);
  }

  ready(isReady: unknown): void {
    if (isReady) this.run.ready();
  }

  send(message: unknown): void {
    this.run.send(message);
  }

  title(text: unknown): void {
    const title = toLabel(text, 200);
    if (title) this.thread.outbox.add({ kind: "title", title });
  }

  checkpoint(id: unknown): void {
    const turn = this.turns.current;
    if (turn) turn.checkpoint = toLabel(id) ?? turn.checkpoint;
  }

  reasoning(fields: Say.TextFields): void {
    this.write("reasoning", fields);
  }

  message(fields: Say.TextFields): void {
    this.write("message", fields);
  }

  call(fields: Say.CallFields): void {
    const id = toLabel(fields.id) ?? "";
    // The bridge shows a call to one of bb's tools when the call arrives.
    if (this.thread.bbTools.isNamed(fields.name)) return this.run.ignore(id);
    this.run.takeIgnored(id);
    this.board().call(fields, this.parentId);
  }

  output(fields: Say.OutputFields): void {
    this.turns.current?.board.find(fields)?.print(fields);
  }

  approve(fields: Say.ApproveFields): void {
    const id = toLabel(fields.id);
    const hasOwnRow = id === undefined || this.run.isIgnored(id);
    const { scope, provider, env } = this.thread;
    if (hasOwnRow && !fields.alwaysAsk && allowsAll(scope.options))
      return this.answer(fields.reply, decided(true));
    const board = this.board();
    const call = board.call(hasOwnRow ? { ...fields, id: undefined } : fields, this.parentId);
    const settle = (decision: Say.Decision): void => {
      // When it is the turn's end that refuses, the row was interrupted, not denied.
      const isDenied = !decision.allowed && this.turns.current?.owner !== undefined;
      if (isDenied) board.finish(call, { denied: true });
      else if (hasOwnRow && decision.allowed) board.finish(call, {});
      this.answer(fields.reply, decision);
    };
    if (!fields.alwaysAsk && isAllowedUnasked(call.row.item, scope, provider.protect ?? [], env))
      settle(decided(true));
    else this.turns.interactions.approve(call, fields, settle);
  }

  ask(fields: Say.AskFields): void {
    this.board();
    this.turns.interactions.ask(fields, (decision) => this.answer(fields.reply, decision));
  }

  result(fields: Say.ResultFields): void {
    if (this.run.takeIgnored(toLabel(fields.id) ?? "")) return;
    if (this.thread.bbTools.isNamed(fields.name)) return;
    const board = fields.name === undefined ? this.turns.current?.board : this.board();
    board?.result(fields, this.parentId);
  }

  item({ kind, payload = null }: Say.ExtensionFields): void {
    if (!this.fits(kind, payload)) return;
    const { provider, scope, outbox } = this.thread;
    const item: Item = { type: "extension", kind: `${provider.pluginId}/${kind}`, payload };
    const fields = provider.dialect.items?.get(kind)?.({ ...scope, payload });
    const row = { item, presentation: present(item, fields) };
    const place = this.board().nextPlace(this.parentId);
    outbox.add({ kind: "open", place, row });
    outbox.add({ kind: "close", place, row, outcome: { status: "completed" } });
  }

  state({ kind, payload = null }: Say.ExtensionFields): void {
    if (!this.fits(kind, payload)) return;
    const { provider, outbox } = this.thread;
    outbox.add({ kind: "state", extension: `${provider.pluginId}/${kind}`, payload });
  }

  hook(name: string, run: () => unknown): void {
    try {
      const result = run();
      if (result instanceof Promise)
        result.catch((error) => this.run.crash(hookError(name, error)));
    } catch (error) {
      throw hookError(name, error);
    }
  }

  compacted(isCompacted: unknown): void {
    if (isCompacted) this.thread.outbox.add({ kind: "compacted" });
  }

  usage(fields: Say.UsageFields): void {
    this.turns.usage.add(fields, this.parentId !== undefined);
    if (this.turns.current) return;
    this.turns.usage.report(this.thread.outbox);
    this.thread.conversation.save();
  }

  rateLimit(fields: Say.RateLimitFields): void {
    this.turns.rateLimit(toRateLimit(fields));
  }

  warn(fields: Say.WarnFields): void {
    const isRetry = Boolean(fields.retry) && this.turns.current !== undefined;
    if (isRetry) this.turns.retry();
    const problem = toProblem(fields, isRetry ? "Retrying." : "The agent gave a warning.");
    this.thread.outbox.add({ kind: isRetry ? "retry" : "notice", problem });
  }

  fail(fields: Say.FailFields): void {
    // A subagent's failure is for the agent to deal with.
    if (this.parentId !== undefined) return this.warn(fields);
    if (fields.category === "session-lost" && this.thread.recover(this.run)) return;
    const problem = toProblem(fields, `${this.thread.provider.name} reported an error.`);
    if (fields.fatal) return this.run.halt(problem);
    if (!this.run.hasPrompt && !this.turns.current) {
      return this.thread.outbox.add({ kind: "notice", problem });
    }
    this.turns.end(this.run, "failed", problem, Math.min(toCount(fields.grace) ?? 0, MAX_GRACE_MS));
  }

  end(status: unknown): void {
    if (this.parentId !== undefined) return;
    if (status === "failed") return this.fail({});
    const known = status === true ? "completed" : oneOf(["completed", "interrupted"], status);
    if (known) this.turns.end(this.run, known);
    // A word that we do not know still says that the agent has stopped.
    else if (status)
      this.fail({ message: `The turn ended with the status "${toLabel(status, 100)}".` });
  }

  private board(): Board {
    return this.turns.content(this.run);
  }

  private write(channel: Channel, fields: Say.TextFields): void {
    const text = fields.delta || fields.whole || fields.snapshot;
    const turn = this.turns.current;
    const board = (turn ? text : toLabel(text)) ? this.board() : turn?.board;
    board?.stream(channel, this.parentId).write(fields);
  }

  private answer(reply: Say.Reply, decision: Say.Decision): void {
    this.run.guard(() => this.run.send(reply(decision)));
  }

  private fits(kind: string, payload: unknown): boolean {
    if (Buffer.byteLength(JSON.stringify(payload)) <= MAX_PAYLOAD_BYTES) return true;
    this.turns.notice(`A "${kind}" payload was over bb's limit of 64 KiB, and is not shown.`);
    return false;
  }
}
