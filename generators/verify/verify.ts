// `verify`: each promise of a spec, checked against the real agent by its effect.
import { readdirSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import type { Facts } from "../../schema/facts.js";
import { noteSecrets } from "../../templates/runtime/secrets.js";
import { requireExecutable } from "../../templates/runtime/transport/executable.js";
import { messageOf } from "../../templates/runtime/values.js";
import { FOLDER } from "../../templates/testing/transcripts/recordings.js";
import { readPluginSpec } from "../project/project.js";
import { PluginHost } from "../run/plugin-host.js";
import { Recorder } from "../run/recording.js";
import { requestOptions, settingValues } from "../run/trial-options.js";
import type { Journey } from "./journey.js";
import { firstTurn } from "./journeys/first-turn.js";
import { escapes, modes, tightening } from "./journeys/modes.js";
import { recipes } from "./journeys/recipes.js";
import { session } from "./journeys/session.js";
import { makeRoot, scriptOf } from "./place.js";
import { Failure } from "./report.js";
import type { Check, Verification } from "./report.js";
import { Tally } from "./tally.js";
import { Verifier } from "./verifier.js";

export interface VerifyOptions {
  scripted?: boolean;
  /** Names of checks, or of groups such as "mode". */
  only?: string[];
  record?: boolean;
  model?: string;
  /** Each as NAME=VALUE. */
  set?: string[];
  /** Asked before a real model is, with the number of conversations. It throws to say no. */
  confirm(conversations: number): Promise<void>;
  onCheck(check: Check, total: number): void;
  /** Once it aborts, everything is ended and removed, and the result is its reason. */
  signal: AbortSignal;
}

export async function verify(folder: string, options: VerifyOptions): Promise<Verification> {
  const loaded = readPluginSpec(folder);
  const { facts, source } = loaded;
  const { scripted = false, only = [], signal } = options;
  const [probes, first] = [recipes(facts), firstTurn(facts)];
  const others = [
    session(facts, scripted),
    tightening(facts),
    ...modes(facts),
    ...escapes(facts, scripted),
  ];
  const all: Pick<Journey, "checks">[] = [
    { checks: { agent: [] } },
    probes,
    first,
    ...others,
    { checks: { lines: [] } },
  ];
  const tally = new Tally(
    source,
    all,
    only,
    (...found) => signal.aborted || options.onCheck(...found),
  );
  const finish = (otherwise: string, recorded: string[] = []): Verification => {
    const checks = tally.checks(otherwise);
    return { ok: checks.every(({ status }) => status !== "fail"), checks, recorded };
  };

  const script = scripted ? scriptOf(facts) : undefined;
  const choices = requestOptions(facts, { model: options.model ?? script?.model });
  const values = settingValues(facts, options);
  noteSecrets({ ...process.env, ...values });
  if (tally.add("agent", ["agent", "command"], missingAgent(facts, scripted)) === "fail")
    return finish("the agent was not found");

  const queue = others.filter((journey) => tally.needs(journey));
  // It shows that the agent runs at all, and which tools it has.
  const needsFirst = tally.needs(first) || tally.wants("lines") || queue.length > 0;
  const conversations = needsFirst ? new Set([first, ...queue].map(({ name }) => name)).size : 0;
  if (!scripted && conversations > 0) await options.confirm(conversations);

  const host = await PluginHost.open(folder, loaded, { values });
  const stage = {
    host,
    facts,
    root: makeRoot(),
    options: choices,
    records: !!options.record,
    script,
  };
  const verifier = new Verifier(stage, tally);
  const stop = (): void => void verifier.stop();
  signal.addEventListener("abort", stop);
  try {
    signal.throwIfAborted();
    const probing = tally.needs(probes) && verifier.travel(probes);
    const isBroken = needsFirst && !(await verifier.travel(first));
    const work = async (): Promise<void> => {
      for (let next; !isBroken && !signal.aborted && (next = queue.shift());)
        await verifier.travel(next);
    };
    // A scene mostly waits. A real model service has limits of its own.
    const width = scripted ? Math.min(availableParallelism() + 1, 8) : 2;
    await Promise.all([probing, ...Array.from({ length: width }, work)]);
    signal.throwIfAborted();
    if (!isBroken) await verifier.finish();
    const recorder = new Recorder(loaded);
    const recorded: string[] = [];
    for (const [name, recording] of options.record && !isBroken ? verifier.recordings : []) {
      recorded.push(join(folder, FOLDER, `verify-${name}.jsonl`));
      await recorder.save(recorded.at(-1) ?? "", recording);
    }
    const result = finish("the first turn has failed", recorded.sort());
    if (result.ok && only.length === 0 && recorded.length > 0) removeOthers(recorded);
    return result;
  } finally {
    signal.removeEventListener("abort", stop);
    await verifier.stop();
  }
}

/** An earlier run's recordings, such as of a mode that is no longer offered. */
function removeOthers(recorded: string[]): void {
  const folder = dirname(recorded[0] ?? "");
  for (const name of readdirSync(folder)) {
    const stem = /^(verify-mode-[a-z-]+|verify-recipes)\.(jsonl|timeline\.txt)$/.exec(name)?.[1];
    if (stem && !recorded.includes(join(folder, `${stem}.jsonl`))) rmSync(join(folder, name));
  }
}

function missingAgent({ spec: { agent } }: Facts, isScripted: boolean): Failure | undefined {
  const { command, commandEnv } = agent;
  try {
    const env = isScripted ? { PATH: process.env.PATH } : process.env;
    if (command) requireExecutable({ command, commandEnv }, env, process.cwd());
    return undefined;
  } catch (error) {
    return new Failure(`${command} is installed`, messageOf(error));
  }
}
