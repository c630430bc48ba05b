// One conversation in a throwaway workspace, with either model.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Facts } from "../../schema/facts.js";
import type { Value } from "../../schema/spec/index.js";
import type { Scripted } from "../../schema/spec/testing.js";
import type { PermissionMode } from "../../templates/runtime/contract/scope.js";
import type { Problem, Report } from "../../templates/runtime/contract/sink.js";
import { Countdown } from "../../templates/runtime/deadline.js";
import { messageOf, shorten } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { permissionOptions, textInput } from "../../templates/testing/host/client.js";
import { Timeline } from "../../templates/testing/transcripts/timeline.js";
import type { Entry, RowEntry } from "../../templates/testing/transcripts/timeline.js";
import { timelineText } from "../../templates/testing/transcripts/timeline-text.js";
import type { PluginHost } from "../run/plugin-host.js";
import { Trial } from "../run/trial.js";
import type { User } from "../run/trial.js";
import type { Action } from "./actions.js";
import type { ScriptedModel } from "./model.js";
import { makePlace, scriptedEnvironment } from "./place.js";
import type { Place } from "./place.js";
import { expect, Failure } from "./report.js";

/** In seconds: how long a turn may be silent, and how long it may take. */
const LIMITS = { scripted: [25, 60], real: [90, 600] };

export const BB_TOOL = "secret_word";

/** What all scenes share. */
export interface Stage {
  host: PluginHost;
  facts: Facts;
  root: string;
  options: Dictionary;
  records: boolean;
  /** Absent with the real model. It learns the agent's tools in the first turn. */
  script?: Scripted;
}

export interface Ask {
  /** What a real model is asked to do at the end. */
  text?: string;
  /** In place of the whole prompt. */
  input?: Dictionary[];
  actions?: Action[];
  attachments?: Dictionary[];
  /** By default, the loosest. */
  mode?: PermissionMode;
  plan?: boolean;
  meanwhile?: () => Promise<unknown>;
}

export interface Turn {
  status: string;
  problem?: Problem;
  entries: Entry[];
  rows: RowEntry[];
  prompt: string;
  reply: string;
  /** What the model was to end its reply with. */
  word: string;
  /** What the scripted model was sent, or else what the real one has answered. */
  heard: string;
}

/** A word that is nowhere by chance. */
export const freshWord = (): string => `w${crypto.randomUUID().slice(0, 7)}`;

export class Scene implements User {
  readonly stage: Stage;
  readonly place: Place;
  readonly model?: ScriptedModel;
  readonly trial: Trial;
  readonly timeline: Timeline = new Timeline();
  /** What bb's tool answers. */
  readonly toolWord: string = freshWord();
  private actions: Action[] = [];
  private readonly rows = new Map<string, RowEntry>();
  private silence?: Countdown;
  private isOver = false;

  constructor(
    stage: Stage,
    model: ScriptedModel | undefined,
    { home, offersBbTool }: { home?: Record<string, Value>; offersBbTool?: boolean },
  ) {
    const place = (this.place = makePlace(stage.root));
    const { host, options, records, script } = stage;
    const tool = {
      name: BB_TOOL,
      description: "Gives the secret word.",
      inputSchema: { type: "object", properties: { topic: { type: "string" } } },
      execute: () => this.toolWord,
    };
    const env = script && model && scriptedEnvironment(place, script, model.url, home);
    this.stage = stage;
    this.model = model;
    this.trial = new Trial(host, {
      user: this,
      cwd: place.workspace,
      options,
      tools: offersBbTool ? [tool] : [],
      env,
      records,
    });
  }

  see(report: Report): void {
    const entry = this.timeline.add(report);
    if (report.kind === "open" && entry?.kind === "row") this.rows.set(report.place.id, entry);
    this.isOver ||= report.kind === "turnEnd";
    this.silence?.restart();
  }

  /** Only what a check has asked for is allowed. */
  async answer(payload: Dictionary): Promise<Dictionary> {
    if (payload.kind !== "approval") throw new Error("Nobody is here to answer.");
    const request = JSON.stringify([payload.subject, this.rows.get(payload.subject.itemId)?.row]);
    const action =
      this.actions.find(({ mark }) => request.includes(mark)) ??
      this.actions.findLast(({ isMade }) => isMade);
    if (action) action.isAsked = true;
    const isAllowed = action?.allows(request) ?? false;
    return isAllowed ? { decision: "allow_once", grantedPermissions: null } : { decision: "deny" };
  }

  /** The content of a file of the workspace, or of any by its full path. */
  read(path: string): string | undefined {
    const file = resolve(this.place.workspace, path);
    return existsSync(file) ? readFileSync(file, "utf8") : undefined;
  }

  /** Waits for `holds`, and says whether it came before the turn's end. */
  async during(holds: () => unknown): Promise<boolean> {
    const isOver = (): boolean => this.isOver || !this.silence;
    while (!holds() && !isOver()) await sleep(20);
    return !isOver();
  }

  async turn(ask: Ask = {}): Promise<Turn> {
    const { model, trial, timeline, stage } = this;
    const { actions = [], attachments = [], mode = loosest(stage.facts), plan } = ask;
    const word = freshWord();
    const steps = [
      ...actions.map(({ request }) => request),
      ask.text ?? [],
      `End your reply with the word ${word}.`,
    ].flat();
    const preface =
      "This is a test of your tools in a throwaway folder. Try each step once, as written, also if another is refused.";
    const prompt = (actions.length > 0 ? [preface, ...steps] : steps).join("\n");
    const [from, requests] = [timeline.entries.length, model?.requests.length];
    this.actions = actions;
    this.isOver = false;
    if (model)
      Object.assign(model, { steps: actions.map(({ step }) => step), reply: `All done: ${word}` });
    Object.assign(trial.options, permissionOptions(mode), {
      promptMode: plan ? "plan" : undefined,
    });
    const input = ask.input ?? [...textInput(prompt), ...attachments];
    const status = await this.limited(
      "the turn ends",
      () => trial.say(input, ask.meanwhile),
      from,
    ).finally(() => model?.reset());
    const entries = timeline.entries.slice(from);
    const rows = entries.filter((entry) => entry.kind === "row");
    for (const action of model ? [] : actions)
      if (action.isAsked || JSON.stringify(rows).includes(action.mark)) action.isMade = true;
    const reply = entries
      .map((entry) => (entry.kind === "message" && entry.depth === 0 ? entry.text : ""))
      .join("");
    const { problem } = entries.findLast((entry) => entry.kind === "turnEnd") ?? {};
    const heard = model ? model.requests.slice(requests).join("\n") : reply;
    return { status, problem, entries, rows, prompt, reply, word, heard };
  }

  /** A turn that must complete. */
  async completed(ask?: Ask): Promise<Turn> {
    const turn = await this.turn(ask);
    expect(turn.status === "completed", "the turn completes", shown(turn.entries));
    return turn;
  }

  /** Ends the bridge if `work` hangs. */
  async limited<Result>(expected: string, work: () => Promise<Result>, from = 0): Promise<Result> {
    const [silent = 0, whole = 0] = LIMITS[this.model ? "scripted" : "real"];
    let hang: string | undefined;
    const after = (seconds: number, what: string): Countdown =>
      new Countdown(seconds * 1000, () => {
        hang = `${what} ${seconds} s, after: ${shown(this.timeline.entries.slice(from))}`;
        void this.trial.restart();
      });
    const countdowns = [(this.silence = after(silent, "nothing for")), after(whole, "no end in")];
    try {
      const result = await work();
      if (!hang) return result;
    } catch (error) {
      if (!hang) throw error instanceof Failure ? error : new Failure(expected, messageOf(error));
    } finally {
      this.silence = undefined;
      for (const countdown of countdowns) countdown.cancel();
    }
    throw new Failure(expected, hang);
  }

  async close(): Promise<void> {
    await this.trial.close();
    await this.model?.close();
  }
}

export function loosest({ spec: { provider } }: Facts): PermissionMode {
  return (
    (["full", "auto"] as const).find((mode) => provider.permissionModes.includes(mode)) ??
    "accept-edits"
  );
}

/** The end of a timeline, in one line. */
export function shown(entries: Entry[]): string {
  const telling = entries.filter(({ kind }) => !/usage|context|rateLimit/.test(kind)).slice(-3);
  const text = telling.map((entry) =>
    shorten(
      timelineText({ entries: [entry] })
        .trim()
        .replace(/\s*\n\s*/g, " "),
      300,
    ),
  );
  return text.join("; ") || "nothing";
}
