import type { Tokens } from "../contract/sink.js";
import type { UsageFields } from "../contract/verbs.js";
import { toCount } from "../values.js";
import { CostMeter } from "./cost.js";
import type { SavedCost } from "./cost.js";
import type { Outbox } from "./outbox.js";

const NONE: Tokens = { input: 0, output: 0, reasoning: 0 };

function combine(left: Tokens, right: Tokens, sign: 1 | -1): Tokens {
  const of = (name: keyof Tokens): number =>
    Math.max(0, (left[name] ?? 0) + sign * (right[name] ?? 0));
  const ifKnown = (name: keyof Tokens): number | undefined =>
    (left[name] ?? right[name]) === undefined ? undefined : of(name);
  return {
    input: of("input"),
    cached: ifKnown("cached"),
    cacheWrite: ifKnown("cacheWrite"),
    output: of("output"),
    reasoning: of("reasoning"),
  };
}

/** Token counts under the names that bb gives them. */
export function toTokenUsage({
  input,
  cached = 0,
  output,
  reasoning,
}: Tokens): Record<string, number> {
  return {
    totalTokens: input + output,
    inputTokens: input,
    cachedInputTokens: cached,
    outputTokens: output,
    reasoningOutputTokens: reasoning,
  };
}

/** Turns counts per call, per turn or per session into bb's figures for the turn and the total. */
export class UsageMeter {
  /** The agent's last session total. It is saved, because the agent counts on after a resume. */
  reported?: Tokens;
  readonly cost: CostMeter = new CostMeter();
  private total = NONE;
  /** Earlier prompts of this turn, and the one that is running. */
  private earlier?: Tokens;
  private current?: Tokens;
  private contextUsed?: number;
  private contextSize?: number;
  /** The context or the cost has changed since bb was told. */
  private hasNews = false;

  resume(reported: Tokens | undefined, cost: SavedCost | undefined): void {
    this.reported = reported;
    this.cost.saved = cost;
    this.contextUsed = undefined;
  }

  add(fields: UsageFields, isSubagent: boolean): void {
    const input = toCount(fields.input);
    const output = toCount(fields.output);
    const per = fields.per ?? "turn";
    if (this.cost.add(fields, isSubagent)) this.hasNews = true;
    if (!isSubagent) {
      const lastCall = per === "call" && input ? input + (output ?? 0) : undefined;
      const used = toCount(fields.contextUsed) ?? lastCall;
      this.hasNews ||= used !== undefined;
      this.contextUsed = used ?? this.contextUsed;
      this.contextSize = toCount(fields.contextSize) || this.contextSize;
    }
    // Failed turns report zeros, which must not pass for a session that counts from nought again.
    if (!input && !output) return;
    let tokens: Tokens = {
      input: input ?? 0,
      cached: toCount(fields.cached),
      cacheWrite: toCount(fields.cacheWrite),
      output: output ?? 0,
      reasoning: toCount(fields.reasoning) ?? 0,
    };
    if (per === "session") {
      const before = this.reported ?? NONE;
      this.reported = tokens;
      if (tokens.input >= before.input) tokens = combine(tokens, before, -1);
    }
    const replaces = per === "turn" && !isSubagent;
    this.current = replaces ? tokens : combine(this.current ?? NONE, tokens, 1);
  }

  /** The agent has finished one prompt; a queued one may follow in the same turn. */
  endPrompt(): void {
    if (this.current) this.earlier = combine(this.earlier ?? NONE, this.current, 1);
    this.current = undefined;
    this.cost.endPrompt();
  }

  report(outbox: Pick<Outbox, "add">): void {
    this.endPrompt();
    const { earlier: last, contextUsed: used, contextSize: size } = this;
    this.earlier = undefined;
    if (last) {
      this.total = combine(this.total, last, 1);
      outbox.add({ kind: "usage", last, total: this.total, contextSize: size });
    }
    if (this.hasNews) outbox.add({ kind: "context", used, size, cost: this.cost.total });
    this.hasNews = false;
  }
}
