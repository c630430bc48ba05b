// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Stands in for bb's host: it calls a `defineBridge` object in memory, and judges what comes back.
import { setTimeout as sleep } from "node:timers/promises";
import type { Dictionary, Loose } from "../../../src/runtime/values.js";
import { shapeProblem } from "./shapes.js";

export class MemoryHost {
  readonly deltas: Dictionary[] = [];
  readonly raw: string[] = [];
  readonly interactions: Dictionary[] = [];
  readonly recoveries: Dictionary[] = [];
  readonly violations: string[] = [];
  /** The status of each turn that has ended. */
  readonly endings: string[] = [];
  identity?: Dictionary;
  decision: "allow_once" | "deny" = "deny";
  private readonly bridge: Loose;
  private readonly session: Dictionary;
  private readonly items = new Set<string>();
  private turnKey?: string;
  private isBlocked = false;
  private inputs = 0;

  constructor(bridge: Loose, cwd: string, env: Dictionary, options: Dictionary = {}) {
    const model = bridge.declarations[0].models.fallback[0].id;
    this.bridge = bridge;
    this.session = {
      threadId: "thr_1",
      cwd,
      workspace: { root: cwd },
      env,
      options: { model, ...options },
    };
  }

  call(method: string, params: object = {}): Promise<Dictionary> {
    return this.bridge.methods[method]({ ...this.session, ...params }, this.ctx);
  }

  prompt(text: string, method = "turn/start"): Promise<Dictionary> {
    const input = [{ type: "text", text, mentions: [], visibility: "user" }];
    return this.call(method, { input, clientRequestId: `request-${++this.inputs}` });
  }

  /** Runs a whole turn, and gives its status. */
  async turn(text: string): Promise<string | undefined> {
    const before = this.endings.length;
    await this.prompt(text);
    await this.until("the end of the turn", () => this.endings.length > before);
    return this.endings[before];
  }

  async until(what: string, holds: () => unknown): Promise<void> {
    for (const deadline = Date.now() + 10_000; !holds(); await sleep(5)) {
      if (Date.now() > deadline) throw new Error(`Time ran out while waiting for ${what}.`);
    }
  }

  private readonly ctx = {
    sendThreadDeltas: (_threadId: string, deltas: Dictionary[]) =>
      deltas.forEach((delta) => this.take(delta)),
    emitForSession: (_threadId: string, { params }: Dictionary) => void (this.identity = params),
    raw: (_threadId: string, _coverage: string, line: string) => void this.raw.push(line),
    recovery: (_threadId: string, hint: Dictionary) => void this.recoveries.push(hint),
    childEnv: (env: Dictionary) => ({
      ...Object.fromEntries(
        Object.entries(process.env).filter(([name]) => !name.startsWith("BB_")),
      ),
      ...env,
    }),
    requestInteraction: async (interaction: Dictionary) => {
      const { subject, decisions } = interaction.request;
      this.interactions.push(interaction);
      this.expect(
        this.items.has(subject.itemKey.providerItemId),
        "an approval came before its row",
      );
      this.expect(
        subject.sessionGrant || !decisions.includes("allow_for_session"),
        "a grant was offered that the subject lacks",
      );
      return { kind: "approval", decision: this.decision };
    },
  };

  private expect(holds: unknown, violation: string | undefined): void {
    if (!holds) this.violations.push(violation ?? "");
  }

  private take(delta: Dictionary): void {
    const { kind, key, turnKey } = delta;
    const problem = shapeProblem(delta);
    this.deltas.push(delta);
    this.expect(!problem, problem);
    this.expect(this.identity, `${kind} came before thread/identity`);
    if (kind === "turn.open") {
      this.expect(!this.turnKey, "a turn opened inside another");
      this.turnKey = turnKey;
    }
    this.expect(
      turnKey === undefined || turnKey === this.turnKey || kind === "input.accepted",
      `${kind} names a turn that is not open`,
    );
    if (kind === "item.open") this.items.add(key.providerItemId);
    else if (key)
      this.expect(this.items.has(key.providerItemId), `${kind} came for a row that is not open`);
    if (kind === "item.close") this.items.delete(key.providerItemId);
    if (kind === "provider.rateLimits")
      this.isBlocked = typeof delta.rateLimits.resetsAt === "number";
    if (kind === "turn.boundary") this.end(delta.status);
    if (kind === "session.ended" && this.turnKey) this.end("interrupted");
    if (delta.settlesTurn) {
      this.expect(
        delta.category !== "rate_limit" || this.isBlocked,
        "a quota refusal came without rateLimits and its resetsAt",
      );
      this.end("failed");
    }
  }

  private end(status: string): void {
    this.expect(
      status === "interrupted" || this.items.size === 0,
      "a row was open when its turn ended",
    );
    this.endings.push(status);
    this.items.clear();
    this.turnKey = undefined;
    this.isBlocked = false;
  }
}
