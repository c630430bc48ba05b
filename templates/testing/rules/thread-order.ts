// The order that bb needs within one thread. It drops or misplaces what breaks it, without a word.
import type { Dictionary } from "../../runtime/values.js";

export type Complain = (rule: string, detail: string) => void;

interface OpenItem {
  type: string;
  turn: string;
  isAnonymousMessage: boolean;
  parentRef?: string;
  outlivesTurn: boolean;
}

const UNKEYED = "";
const TYPE_OF_CHANNEL: Record<string, string> = { agentMessage: "agentMessage", plan: "plan" };

export class ThreadOrder {
  isStopped = false;
  private readonly complain: Complain;
  private hasIdentity = false;
  private hasReset = false;
  private readonly openTurns = new Set<string>();
  private readonly knownTurns = new Set<string>();
  private readonly items = new Map<string, OpenItem>();
  private readonly usedIds = new Set<string>();
  /** Inputs by how far they have come. */
  private readonly inputs = new Map<string, "sent" | "answered" | "accepted" | "ended">();

  constructor(complain: Complain) {
    this.complain = complain;
  }

  get isInTurn(): boolean {
    return this.openTurns.size > 0;
  }

  identify(): void {
    this.hasIdentity = true;
    this.isStopped = false;
  }

  hasItem(id: string): boolean {
    return [...this.items.keys()].some((key) => JSON.parse(key)[0] === id);
  }

  inputSent(id: string): void {
    this.inputs.set(id, "sent");
  }

  inputAnswered(id: string, isRefused: boolean): void {
    const state = this.inputs.get(id);
    if (isRefused && state !== "sent")
      this.complain("input/refused-opens-nothing", `${id} was both accepted and refused`);
    if (state === "sent" && !isRefused) this.inputs.set(id, "answered");
  }

  /** For a moment at which nothing may be left open. */
  expectSettled(moment: string): void {
    if (this.isInTurn) this.complain("turn/settled", `a turn was open at ${moment}`);
  }

  expectInputsEnded(moment: string): void {
    for (const [id, state] of this.inputs) {
      if (state === "answered" || state === "accepted")
        this.complain("input/ends-once", `${id} was only ${state} at ${moment}`);
    }
    for (const [id, state] of this.inputs) if (state !== "sent") this.inputs.delete(id);
  }

  delta(delta: Dictionary): void {
    const { kind } = delta;
    if (kind === "thread.identity") return this.identify();
    if (this.isStopped)
      this.complain("stop/nothing-after", `${kind} came after the stop was answered`);
    if (kind === "session.reset") return this.reset();
    if (!this.hasReset && kind !== "thread.started")
      this.complain("session/reset-first", `${kind} came before session.reset`);
    const turn: string = delta.providerTurnId ?? UNKEYED;
    if (kind === "input.accepted") this.accept(delta.clientRequestId);
    else if (kind === "turn.open") this.openTurn(turn);
    else if (kind === "turn.boundary" || delta.settlesTurn) this.endTurn(turn, delta.claimIfIdle);
    else if (kind === "session.ended") this.endSession();
    else if (delta.key) this.item(delta, turn);
  }

  private reset(): void {
    if (!this.hasIdentity)
      this.complain("session/identity-first", "session.reset came before thread/identity");
    this.expectSettled("session.reset");
    this.hasReset = true;
    for (const state of [this.openTurns, this.knownTurns, this.items, this.usedIds]) state.clear();
  }

  private accept(id: string): void {
    const state = this.inputs.get(id);
    if (state !== "sent" && state !== "answered")
      this.complain("input/accepted-once", `${id} is ${state ?? "unknown"}`);
    this.inputs.set(id, "accepted");
  }

  private openTurn(turn: string): void {
    if (turn !== UNKEYED && this.knownTurns.has(turn)) this.complain("turn/starts-once", turn);
    this.knownTurns.add(turn);
    this.openTurns.add(turn);
  }

  private endTurn(turn: string, mayBeIdle = false): void {
    if (!this.openTurns.delete(turn) && !mayBeIdle) {
      this.complain(
        this.knownTurns.has(turn) ? "turn/settles-once" : "turn/known",
        "a boundary came with no open turn",
      );
    }
    for (const [key, item] of this.items) {
      if (item.turn !== turn || item.outlivesTurn) continue;
      this.complain("item/closed-before-boundary", key);
      this.items.delete(key);
    }
    if (this.isInTurn) return;
    for (const [id, state] of this.inputs) if (state === "accepted") this.inputs.set(id, "ended");
  }

  private endSession(): void {
    for (const [key, item] of this.items) if (item.turn === UNKEYED) this.items.delete(key);
    this.endTurn(UNKEYED, true);
  }

  private item(delta: Dictionary, turn: string): void {
    const { kind, key, item } = delta;
    const name = JSON.stringify([key.providerItemId, key.channel, key.parentRef]);
    const open = this.items.get(name);
    const isPlaced =
      this.openTurns.has(open?.turn ?? turn) ||
      open?.outlivesTurn ||
      delta.attach === "currentOrLast" ||
      delta.noTurnFallback;
    if (!isPlaced) this.complain("item/needs-turn", `${kind} for ${name} came with no open turn`);
    const type = item?.type ?? TYPE_OF_CHANNEL[delta.channel] ?? "reasoning";

    if (kind === "item.close" || kind === "item.textClose") {
      if (open && open.type !== type)
        this.complain(
          "item/keeps-type",
          `${name} was opened as ${open.type} and closed as ${type}`,
        );
      if (!open && this.usedIds.has(key.providerItemId)) this.complain("item/settles-once", name);
      this.items.delete(name);
    } else if (kind === "item.open" || (kind === "item.textDelta" && !open)) {
      if (open || this.usedIds.has(key.providerItemId)) this.complain("item/id-unique", name);
      if (kind === "item.open" && type !== "compaction")
        this.expectNoAnonymousMessage(key.parentRef);
      const isAnonymousMessage = type === "agentMessage" && key.providerItemId === undefined;
      const outlivesTurn = type === "backgroundTask" || item?.background === true;
      this.items.set(name, {
        type,
        turn,
        isAnonymousMessage,
        parentRef: key.parentRef,
        outlivesTurn,
      });
    } else if (!open) {
      this.complain("item/opens-before-delta", `${kind} for ${name}`);
    }
    if (key.providerItemId !== undefined) this.usedIds.add(key.providerItemId);
  }

  private expectNoAnonymousMessage(parentRef: string | undefined): void {
    for (const [name, item] of this.items) {
      if (item.isAnonymousMessage && item.parentRef === parentRef)
        this.complain("text/closed-before-item", name);
    }
  }
}
