// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Cost } from "../contract/sink.js";
import type { UsageFields } from "../contract/verbs.js";
import { toLabel, toNumber } from "../values.js";

export interface SavedCost extends Cost {
  /** The agent's last total for its session. */
  reported: number;
}

/** Adds up what the whole conversation has cost, through every launch and resume. */
export class CostMeter {
  saved?: SavedCost;
  /** The part of the amount that a later figure for this prompt replaces. */
  private ofPrompt = 0;

  get total(): Cost | undefined {
    const { amount = 0, currency = "" } = this.saved ?? {};
    // Twelve digits hide the error that adding fractions leaves.
    return amount > 0 ? { amount: Number(amount.toPrecision(12)), currency } : undefined;
  }

  /** False if the fields have no cost. */
  add({ cost, currency, per = "turn" }: UsageFields, isSubagent: boolean): boolean {
    const given = toNumber(cost) ?? 0;
    if (given <= 0) return false;
    let { amount = 0, reported = 0 } = this.saved ?? {};
    amount += given;
    if (per === "session") {
      // A lower total is that of an agent that has begun to count anew.
      if (given >= reported) amount -= reported;
      reported = given;
    } else if (per === "turn" && !isSubagent) {
      amount -= this.ofPrompt;
      this.ofPrompt = given;
    }
    this.saved = { amount, reported, currency: toLabel(currency, 16) ?? "USD" };
    return true;
  }

  endPrompt(): void {
    this.ofPrompt = 0;
  }
}
