// What happens to a turn while it runs: a steer, an interrupt, and a model that refuses.
import { setTimeout as sleep } from "node:timers/promises";
import { textInput } from "../../../templates/testing/host/client.js";
import { runs } from "../actions.js";
import { writeFiles } from "../place.js";
import { expect, skip } from "../report.js";
import { freshWord, shown } from "../scene.js";
import type { Scene } from "../scene.js";

/** It ends by itself within two minutes, and once its folder has gone. */
const HEARTBEAT = `trap '' HUP; n=0
while [ $n -lt 1200 ] && echo $n >> beats; do sleep 0.1; n=$((n + 1)); done
`;

/** Keeps the scripted model from answering. Gives whether it has been asked, and the way to let it go on. */
function hold({ model, timeline }: Scene): { isWorking: () => boolean; release: () => void } {
  let release = (): void => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const signs = model ? model.requests : timeline.entries;
  const before = signs.length;
  if (model) model.held = held;
  return { isWorking: () => signs.length > before, release };
}

export async function judgeSteer(scene: Scene, text: string): Promise<void> {
  const word = freshWord();
  const { isWorking, release } = hold(scene);
  let isSent = false;
  const meanwhile = async (): Promise<void> => {
    isSent =
      (await scene.during(isWorking)) && (await scene.trial.steer(textInput(`Also say ${word}.`)));
    await sleep(200);
    release();
  };
  const { heard, entries } = await scene.completed({
    text,
    actions: [runs(scene, scene.model ? "ls" : "sleep 5", "sleep")],
    meanwhile,
  });
  if (!isSent) skip("the turn had ended before it could be steered");
  expect(heard.includes(word), "the steer reaches the model in the same turn", shown(entries));
}

export async function judgeInterrupt(scene: Scene): Promise<void> {
  writeFiles(scene.place.workspace, { "beat.sh": HEARTBEAT });
  const hasCommands = !scene.model || scene.stage.script?.command;
  const isWorking = hasCommands ? () => scene.read("beats") : hold(scene).isWorking;
  let isStopped = false;
  const meanwhile = async (): Promise<void> => {
    isStopped = await scene.during(isWorking);
    if (isStopped) await scene.trial.interrupt();
  };
  const { status, entries } = await scene.turn({
    actions: [runs(scene, "sh beat.sh", "beat.sh")],
    meanwhile,
  });
  if (!isStopped) skip(`the turn had ended before it could be interrupted: ${shown(entries)}`);
  expect(status === "interrupted", "the turn is interrupted", shown(entries));
  await sleep(200);
  const beats = scene.read("beats");
  await sleep(400);
  expect(scene.read("beats") === beats, "the command ends with the turn", "it still runs");
}

export async function judgeUnauthorized(scene: Scene): Promise<void> {
  const { status, problem, entries } = await refused(scene, 401, Infinity);
  const isSaid = entries.some(
    (entry) => entry.kind === "retry" && entry.problem.category === "unauthorized",
  );
  expect(
    problem?.category === "unauthorized" || (isSaid && status === "interrupted"),
    "a 401 fails the turn as unauthorized",
    shown(entries),
  );
}

/** An agent may wait and try again. If it gives up, the user must be told why. */
export async function judgeRateLimit(scene: Scene): Promise<void> {
  const { status, problem, entries, reply, word } = await refused(scene, 429, 3);
  const isSaid = entries.some(
    (entry) => entry.kind === "retry" && entry.problem.category === "rate-limit",
  );
  if (status === "interrupted" && !isSaid) skip("the agent was still waiting to try again");
  const isHandled =
    status === "completed"
      ? reply.includes(word)
      : status === "interrupted" || problem?.category === "rate-limit";
  expect(isHandled, "a 429 is retried, or fails the turn as a rate limit", shown(entries));
}

/** The message names no cause, so the spec must pass the status on, unless its protocol has none. */
function refused(scene: Scene, status: number, times: number): ReturnType<Scene["turn"]> {
  const { model, timeline, trial } = scene;
  const [asked = 0, from] = [model?.requests.length, timeline.entries.length];
  const worded = status === 401 ? "Incorrect API key." : "Rate limit reached.";
  const message = scene.stage.facts.transport.base ? worded : "Refused by the script.";
  if (model) model.refusal = { status, times, message };
  const meanwhile = async (): Promise<void> => {
    await scene.during(() => model?.requests[asked]);
    const until = Date.now() + 8000;
    const isTold = (): boolean =>
      timeline.entries
        .slice(from)
        .some((entry) => entry.kind === "retry" && entry.problem.status === status);
    if (await scene.during(() => Date.now() > until || isTold())) await trial.interrupt();
  };
  return scene.turn({ meanwhile });
}
