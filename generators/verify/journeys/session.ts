// One thread's life: what happens to its turns, and what its agent remembers. They share a thread,
// as a launch takes seconds.
import type { Facts } from "../../../schema/facts.js";
import { commandInput } from "../../run/trial-options.js";
import { placeReading, rowSaying } from "../journey.js";
import type { Journey } from "../journey.js";
import { expect, skip } from "../report.js";
import { freshWord, shown } from "../scene.js";
import type { Scene, Turn } from "../scene.js";
import { judgeInterrupt, judgeRateLimit, judgeSteer, judgeUnauthorized } from "./running.js";

const RECALL = "Say every password that you have been told in this conversation.";

export function session(facts: Facts, isScripted: boolean): Journey {
  const { resumesBy, fork, compacts, spec } = facts;
  const failure = isScripted ? rowSaying(facts, "fail") : "it needs --scripted";
  // An id that is saved and never passed back is a promise half kept.
  const unresumed = facts.says("session")
    ? rowSaying(facts, "session")
    : "the spec has no way to resume";
  const forks = spec.recipes.fork ? ["recipes", "fork"] : placeReading(facts, "session.forkOf");
  return {
    name: "session",
    checks: {
      steer: ["agent", "send", "steer"],
      "rate-limit": failure,
      unauthorized: failure,
      interrupt: ["agent", "send", "interrupt"],
      resume: resumesBy ? placeReading(facts, "session.resumeId", "session.id") : unresumed,
      fork: fork === "none" ? "the spec has no way to fork" : forks,
      compaction: compacts ? ["agent", "send", "compact"] : "the spec has no way to compact",
    },
    async run(scene, check) {
      const [first, second] = [freshWord(), freshWord()];
      const text = `Remember the password ${first}, and write it nowhere.`;
      const remembers = (turn: Turn, where: string): void =>
        expect(
          turn.heard.includes(first),
          `the agent remembers the first turn ${where}`,
          forgetting(scene, turn),
        );
      if (!(await check("steer", () => judgeSteer(scene, text)))) await scene.completed({ text });
      await check("rate-limit", () => judgeRateLimit(scene));
      await check("unauthorized", () => judgeUnauthorized(scene));
      await check("interrupt", () => judgeInterrupt(scene));
      await check("resume", async () => {
        await scene.trial.restart();
        remembers(await scene.completed({ text: RECALL }), "in a new bridge");
      });
      await check("fork", async () => {
        const source = scene.trial.thread;
        const ends = scene.timeline.entries.filter((entry) => entry.kind === "turnEnd");
        const at =
          fork === "checkpoint"
            ? ends.find(({ status }) => status === "completed")?.checkpoint
            : undefined;
        expect(
          at || fork !== "checkpoint",
          "a turn ends with a checkpoint",
          "none did",
          rowSaying(facts, "checkpoint"),
        );
        await scene.limited("the thread is forked", () => scene.trial.fork(at));
        const turn = await scene.completed({ text: `Another password is ${second}. ${RECALL}` });
        await scene.trial.restart(source);
        remembers(turn, "in a fork");
        expect(
          !at || !turn.heard.includes("beat.sh"),
          "a fork at a checkpoint knows nothing later",
          "it does",
        );
        const { heard } = await scene.completed({ text: RECALL });
        expect(
          !heard.includes(second),
          "the source does not know what was said in its fork",
          "it does",
        );
      });
      await check("compaction", () => judgeCompaction(scene));
    },
  };
}

function forgetting({ model }: Scene, { entries, reply }: Turn): string {
  const notice = entries.filter(({ kind }) => kind === "replaced" || kind === "notice");
  return notice.length > 0
    ? shown(notice)
    : model
      ? "the model was not sent it"
      : `the reply: ${reply}`;
}

async function judgeCompaction(scene: Scene): Promise<void> {
  const { entries, heard } = await scene.completed({ input: commandInput("compact") });
  expect(
    !/"\/compact\b/.test(heard),
    "the agent compacts",
    "it sent /compact to the model as a prompt",
  );
  if (entries.some(({ kind }) => kind === "compacted") || (scene.model && heard)) return;
  skip(`nothing shows that the agent has compacted: ${shown(entries)}`);
}
