import { writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { SPEC_FILE } from "../../generators/project/file-names.js";
import { readTranscript } from "../../generators/run/transcripts.js";
import { Trial } from "../../generators/run/trial.js";
import { timelineText } from "../../templates/testing/transcripts/timeline-text.js";
import { refuseOverwrite } from "../files.js";
import { paint, plural, printError } from "../terminal/output.js";
import { TerminalUser } from "../terminal/user.js";
import type { Arguments } from "../usage.js";
import { regenerate } from "./generate.js";

const EXIT_CODES: Record<string, number> = { completed: 0, failed: 1, interrupted: 130 };

const note = (text: string): void => printError(`${paint("dim", text, 2)}\n`);

export async function run({ positionals, options }: Arguments<"try">): Promise<number> {
  const { dir: folder = ".", record } = options;
  refuseOverwrite(record, options.force);
  const { changes } = await regenerate(folder, {});
  if (changes.length > 0) note(`Regenerated ${plural(changes.length, "file")}.`);

  const user = new TerminalUser();
  const trial = await Trial.open(folder, options, user);
  note(
    `Model ${trial.options.model}, mode ${trial.options.permissionMode}${trial.isFake ? ", on the plugin's fake agent" : ""}.`,
  );
  const interrupt = (): void => trial.interrupt();
  process.on("SIGINT", interrupt);
  let status = "completed";
  try {
    for await (const prompt of positionals.length > 0 ? [positionals.join(" ")] : user.prompts()) {
      if (prompt.trim()) status = await trial.say(prompt);
      if (status === "interrupted" && !user.isPresent) break;
    }
  } finally {
    if ((await trial.close(record)) && record) await finishRecording(folder, record);
    process.off("SIGINT", interrupt);
  }
  return positionals.length === 0 && user.isPresent ? 0 : (EXIT_CODES[status] ?? 1);
}

/** Among the plugin's transcripts, it gets the timeline that its test compares with. */
async function finishRecording(folder: string, file: string): Promise<void> {
  const isTest =
    resolve(dirname(file)) === resolve(folder, "test", "transcripts") && file.endsWith(".jsonl");
  if (isTest) {
    const { replayAll } = await import("../../generators/run/replay.js");
    const { transcripts } = await replayAll(join(folder, SPEC_FILE), [await readTranscript(file)]);
    for (const { timeline } of transcripts)
      writeFileSync(file.replace(/jsonl$/, "timeline.txt"), timelineText(timeline));
  }
  note(`Saved ${file}${isTest ? ", which npm test now replays" : ""}.`);
}
