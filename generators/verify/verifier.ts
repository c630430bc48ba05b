// Runs journeys, each in a scene of its own, and keeps their recordings.
import { realpathSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { findExecutable } from "../../templates/runtime/transport/executable.js";
import type { Recording } from "../run/recording.js";
import type { Journey, Judge } from "./journey.js";
import { ScriptedModel } from "./model.js";
import { expect, Skip } from "./report.js";
import { Scene, shown } from "./scene.js";
import type { Stage } from "./scene.js";
import type { Tally } from "./tally.js";

const errorOf = (work: () => unknown): Promise<unknown> =>
  Promise.resolve()
    .then(work)
    .then(
      () => undefined,
      (error) => error,
    );

interface Visit {
  scene: Scene;
  statuses: string[];
  /** Settles once the last journey's bridge has ended. */
  left?: Promise<void>;
}

export class Verifier {
  private readonly stage: Stage;
  private readonly tally: Tally;
  /** By name. A journey goes on in the scene of an earlier one that has its name. */
  private readonly scenes = new Map<string, Visit>();
  private isStopped = false;

  constructor(stage: Stage, tally: Tally) {
    this.stage = stage;
    this.tally = tally;
  }

  /** Those in which something passed and nothing failed, by name. */
  get recordings(): [string, Recording][] {
    const sound = [...this.scenes].filter(
      ([, { statuses }]) => statuses.includes("pass") && !statuses.includes("fail"),
    );
    const { command } = this.stage.facts.spec.agent;
    const file = command && findExecutable({ command }, process.env, process.cwd());
    // Agents name their own files, in prompts and in stack traces.
    const installed = file && /^(.+?)[/\\]node_modules[/\\]/.exec(realpathSync(file))?.[1];
    return sound.map(([name, { scene }]) => {
      const { workspace, outside, home, tmp } = scene.place;
      const folders = {
        [outside]: "/outside",
        [home]: "/home/user",
        [tmp]: "/tmp",
        [homedir()]: "/home/user",
        ...(installed && { [installed]: "/usr/lib" }),
      };
      return [
        name,
        { records: scene.trial.records, workspace, folders, settings: this.stage.host.values },
      ];
    });
  }

  /** False if it broke outside any check, which fails the first that was left. */
  async travel(journey: Journey): Promise<boolean> {
    const { tally } = this;
    const known = await this.sceneOf(journey);
    const { scene, statuses } = known;
    await known.left;
    const left = new Map(tally.placesOf(journey));
    const found = (name: string, error: unknown): void => {
      const status = tally.add(name, left.get(name) ?? [], error);
      if (!journey.isUnrecorded) statuses.push(status);
      left.delete(name);
    };
    const check: Judge = async (name, judge) => {
      if (!left.has(name) || this.isStopped) return false;
      const error = await errorOf(judge);
      found(name, error);
      return error === undefined;
    };
    const error = await errorOf(() => journey.run(scene, check));
    for (const [at, name] of error === undefined ? [] : [...left.keys()].entries())
      found(name, at === 0 ? error : new Skip("the turn that it needs has failed"));
    // An agent may take a second to go, which only its own scene has to wait for.
    known.left = scene.trial.restart();
    return error === undefined;
  }

  /** Waits for every bridge to end, and judges all their lines. */
  async finish(): Promise<void> {
    await Promise.all([...this.scenes.values()].map(({ left }) => left));
    if (!this.tally.wants("lines")) return;
    const scenes = [...this.scenes.values()].map(({ scene }) => scene);
    const unhandled = scenes
      .flatMap(({ timeline }) => timeline.entries)
      .filter(({ kind }) => kind === "unhandled");
    const [violation] = scenes.flatMap(({ trial }) => trial.violations);
    const error = await errorOf(() => {
      expect(
        unhandled.length === 0,
        "a row for each of the agent's lines",
        shown(unhandled.slice(0, 1)),
      );
      expect(
        !violation,
        "bb is sent only what it takes",
        `${violation?.rule}: ${violation?.detail}`,
      );
    });
    this.tally.add("lines", ["dialect"], error);
  }

  /** Ends every agent, and removes every folder. */
  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([...this.scenes.values()].map(({ scene }) => scene.close()));
    await this.stage.host.sandbox.close();
    rmSync(this.stage.root, { recursive: true, force: true, maxRetries: 3 });
  }

  private async sceneOf(journey: Journey): Promise<Visit> {
    const known = this.scenes.get(journey.name);
    if (known) return known;
    const model = this.stage.script && (await new ScriptedModel().start());
    const made = { scene: new Scene(this.stage, model, journey), statuses: [] };
    this.scenes.set(journey.name, made);
    if (this.isStopped) await made.scene.close();
    return made;
  }
}
