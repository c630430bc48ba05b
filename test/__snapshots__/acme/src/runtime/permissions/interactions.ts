// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Scope } from "../contract/scope.js";
import type { Item, Question, Sink } from "../contract/sink.js";
import type { ApproveFields, AskFields, Decision } from "../contract/verbs.js";
import type { Call } from "../timeline/call.js";
import type { Outbox } from "../timeline/outbox.js";
import { trace } from "../trace.js";
import { isRecord, toLabel, toList } from "../values.js";
import type { Loose } from "../values.js";

const MAX_WAITING = 1000;

interface Waiting {
  decide: () => Promise<Decision>;
  settle: (decision: Decision) => void;
}

export const decided = (allowed: boolean): Decision => ({ allowed, answers: {}, choices: {} });

export const CANCELLED: Decision = { ...decided(false), cancelled: true };

/** What the agent waits on the user for. bb takes one request per thread at a time. */
export class Interactions {
  private readonly sink: Sink;
  private readonly outbox: Outbox;
  private readonly isAllowedUnasked: (item: Item) => boolean;
  private readonly scope: Pick<Scope, "options">;
  /** What the user has allowed for the session, each with the mode that it was allowed in. */
  private readonly granted = new Set<string>();
  private queue: Waiting[] = [];
  /** A request stays with bb until its turn ends, even if a queued prompt has taken over. */
  private asking?: Promise<Decision>;

  constructor(sink: Sink, outbox: Outbox, scope: Scope, isAllowedUnasked: (item: Item) => boolean) {
    this.scope = scope;
    this.isAllowedUnasked = isAllowedUnasked;
    this.sink = sink;
    this.outbox = outbox;
  }

  get isWaiting(): boolean {
    return this.queue.length > 0;
  }

  approve(
    call: Call,
    { reason, alwaysAsk, remember, reply }: ApproveFields,
    settle: Waiting["settle"],
  ): void {
    if (!alwaysAsk && this.isAllowedUnasked(call.row.item)) return settle(decided(true));
    const decide = async (): Promise<Decision> => {
      const { place, row, isOpen } = call;
      const { permissionMode, promptMode } = this.scope.options;
      const canRemember = !!remember && !alwaysAsk && !promptMode;
      const grant = canRemember ? permissionMode + JSON.stringify(row.item, withoutContent) : "";
      if (!isOpen || this.granted.has(grant)) return decided(isOpen);
      const approval = { place, row, reason: toLabel(reason, 4096), canRemember, reply };
      const answer = await traced(this.sink.approve(approval));
      if (answer === "session" && canRemember) this.granted.add(grant);
      return decided(!!answer);
    };
    this.enqueue({ decide, settle });
  }

  ask(fields: AskFields, settle: Waiting["settle"]): void {
    const questions = toList(fields.questions).flatMap(toQuestion);
    if (questions.length === 0) return settle(decided(false));
    const decide = async (): Promise<Decision> => {
      const choices = await traced(this.sink.ask({ questions, reply: fields.reply }));
      if (!choices) return decided(false);
      const joined = Object.entries(choices).map(([id, values]) => [id, values.join(", ")]);
      return { allowed: true, answers: Object.fromEntries(joined), choices };
    };
    this.enqueue({ decide, settle });
  }

  /** The prompt is over: whatever the agent still waits for is refused. */
  refuseAll(): void {
    const { queue } = this;
    this.queue = [];
    for (const waiting of queue) waiting.settle(CANCELLED);
  }

  /** The turn is over, so bb has dropped what it was asked. */
  abandon(): void {
    this.sink.abandonRequests();
    this.asking = undefined;
  }

  private enqueue(waiting: Waiting): void {
    if (this.queue.length >= MAX_WAITING) waiting.settle(decided(false));
    else if (this.queue.push(waiting) === 1) void this.work(this.queue);
  }

  private async work(queue: Waiting[]): Promise<void> {
    for (let waiting = queue[0]; waiting; waiting = queue[0]) {
      if (this.asking) await this.asking;
      if (queue !== this.queue) return;
      // bb must know the row before it is asked about it.
      this.outbox.flush();
      this.asking = waiting.decide();
      const decision = await this.asking;
      if (queue !== this.queue) return;
      waiting.settle(decision);
      if (queue !== this.queue) return;
      queue.shift();
    }
  }
}

/** An edit is allowed for its paths, and anything else only just as it is. */
function withoutContent(key: string, value: Loose): unknown {
  return key === "changes" && Array.isArray(value)
    ? value.map((change) => [change?.path, change?.movePath])
    : value;
}

/** A request that fails is a refusal. */
async function traced<Answer>(asking: Promise<Answer>): Promise<Answer | undefined> {
  const answer = await asking.catch(() => undefined);
  trace({ bb: "decision", answer });
  return answer;
}

function toQuestion(fields: Loose, index: number): Question[] {
  const prompt = toLabel(isRecord(fields) ? fields.prompt : fields, 4096);
  if (!prompt) return [];
  const options = toList(fields.options).flatMap((option) => {
    const label = toLabel(isRecord(option) ? (option.label ?? option.value) : option, 1000);
    if (!label) return [];
    const description = toLabel(option.description, 1000);
    return { label, value: toLabel(option.value) ?? label, description };
  });
  const id = toLabel(fields.id) ?? String(index);
  return [{ id, prompt, label: toLabel(fields.label, 80), multiple: !!fields.multiple, options }];
}
