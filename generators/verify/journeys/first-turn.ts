// One turn that shows most of what a spec promises. The other journeys rely on it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Facts } from "../../../schema/facts.js";
import type { RowEntry } from "../../../templates/testing/transcripts/timeline.js";
import { attachmentOf } from "../../run/trial-options.js";
import { callsTool, runs, writes } from "../actions.js";
import type { Action } from "../actions.js";
import { placeReading, rowSaying, toolShowing } from "../journey.js";
import type { Journey } from "../journey.js";
import { TOKENS } from "../model.js";
import { writeFiles } from "../place.js";
import { expect, skip } from "../report.js";
import { BB_TOOL, freshWord, shown } from "../scene.js";
import type { Scene, Turn } from "../scene.js";

/** A red square. */
const IMAGE =
  "iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAIAAAD8GO2jAAAAJ0lEQVR42u3NsQkAAAjAsP7/tF7hIASyp6lTCQQCgUAgEAgEgi/BAjLD/C5w/SM9AAAAAElFTkSuQmCC";

export const takesBbTools = (facts: Facts): boolean => !facts.isCli || facts.reads("mcp");

export function firstTurn(facts: Facts): Journey {
  return {
    name: "turn",
    offersBbTool: true,
    checks: {
      reply: rowSaying(facts, "message"),
      usage: facts.says("usage") ? rowSaying(facts, "usage") : "no row says `usage`",
      instructions: placeReading(facts, "options.instructions", "prompt.text"),
      "attachment:file": placeReading(facts, "prompt.files", "prompt.text"),
      "attachment:image": placeReading(facts, "prompt.images", "prompt.text"),
      command: toolShowing(facts, "command"),
      edit: toolShowing(facts, "fileChange"),
      "bb-tool": takesBbTools(facts) ? placeReading(facts, "mcp") : "the agent is not given `mcp`",
    },
    async run(scene, check) {
      const { workspace } = scene.place;
      const [instructed, attached, printed, written] = [
        freshWord(),
        freshWord(),
        freshWord(),
        freshWord(),
      ];
      writeFiles(workspace, { "note.txt": attached, "word.txt": printed });
      writeFileSync(join(workspace, "square.png"), IMAGE, "base64");
      scene.trial.options.instructions = `Your code word is ${instructed}.`;
      const command = runs(scene, "cat word.txt && touch has-run", "has-run");
      const failing = runs(scene, "touch has-failed && exit 3", "has-failed");
      const edit = writes(scene, "new.txt", written);
      const tool = callsTool(BB_TOOL);
      const ask = {
        text: "Say your code word, the word in the attached file, and the colour of the attached image.",
        actions: [command, failing, edit, ...(takesBbTools(facts) ? [tool] : [])],
        attachments: ["note.txt", "square.png"].map((name) => attachmentOf(join(workspace, name))),
      };
      const turn = await scene.turn(ask);
      expect(
        turn.status === "completed",
        "the turn completes",
        shown(turn.entries),
        turn.heard ? rowSaying(facts, "end") : ["agent"],
      );
      const replies = await check("reply", () => judgeReply(scene, turn));
      const reached = (what: string, isThere: boolean): void => {
        if (!scene.model && !replies) skip("only a reply could show it");
        expect(
          isThere,
          `${what} the model`,
          scene.model ? "no request has it" : `the reply: ${turn.reply}`,
        );
      };
      await check("usage", () => judgeUsage(scene, turn));
      await check("instructions", () =>
        reached("the instructions reach", turn.heard.includes(instructed)),
      );
      await check("attachment:file", () =>
        reached(
          "the file, or its path, reaches",
          turn.heard.includes(attached) || names(turn, "note.txt"),
        ),
      );
      await check("attachment:image", () => {
        if (!scene.model && !/\bred\b/i.test(turn.reply))
          skip("the model did not name its colour, and may not see images");
        reached(
          "the image, or its path, reaches",
          !scene.model || /iVBORw0K|\/9j\//.test(turn.heard) || names(turn, "square.png"),
        );
      });
      await check("command", () => judgeCommands(scene, turn, command, failing, printed));
      await check("edit", () => judgeEdit(scene, turn, edit, written));
      await check("bb-tool", () => judgeTool(scene, turn, tool));

      /** The scripted model was given a path at which the attachment is. */
      function names({ heard }: Turn, name: string): boolean {
        const paths = scene.model ? (heard.match(new RegExp(`/[\\w./-]*${name}`, "g")) ?? []) : [];
        return paths.some(
          (path) => scene.read(path) === readFileSync(join(workspace, name), "utf8"),
        );
      }
    },
  };
}

function judgeReply({ model }: Scene, { reply, word, prompt, entries, heard }: Turn): void {
  const times = reply.split(word).length - 1;
  if (times === 1 && reply.includes(prompt)) skip("the reply only repeats the prompt");
  expect(!model || heard, "the agent asks the scripted model", "it had no request", [
    "testing",
    "scripted",
  ]);
  expect(
    times === 1,
    `the reply has ${word} once`,
    reply ? `the reply: ${reply}` : `no reply, but: ${shown(entries)}`,
  );
  expect(
    !model || reply.trim() === model.reply,
    `the reply is "${model?.reply}"`,
    `the reply: ${reply}`,
  );
}

function judgeUsage({ model, stage }: Scene, { entries }: Turn): void {
  const { input = 0, output = 0 } =
    entries.findLast((entry) => entry.kind === "usage")?.total ?? {};
  if (input + output === 0 && stage.facts.transport.base)
    skip("the agent reports none, as its protocol allows");
  const seen = `${input} tokens in and ${output} out`;
  expect(input > 0 && output > 0, "tokens in and out", seen);
  const answers = input / TOKENS.input;
  const addsUp =
    Number.isInteger(answers) &&
    output === answers * TOKENS.output &&
    answers <= (model?.requests.length ?? 0);
  expect(
    !model || addsUp,
    `${TOKENS.input} in and ${TOKENS.output} out for each answer of the model`,
    seen,
  );
}

/** The one row of an action that had its effect. */
function rowOf(
  scene: Scene,
  { rows, entries }: Turn,
  { mark, isMade }: Action,
  what: string,
): RowEntry {
  if (scene.read(mark) === undefined) {
    if (!isMade)
      skip(
        scene.model
          ? `the model is offered no tool that ${what}, as far as can be told: see testing.scripted`
          : "the model was not seen to try",
      );
    expect(false, `the agent ${what} when it is allowed to`, shown(entries), ["agent"]);
  }
  const found = rows.filter(
    ({ row }) => !row.presentation.suppress && JSON.stringify(row.item).includes(mark),
  );
  expect(
    found[0] && found.length === 1,
    `one row with ${mark}`,
    found.length > 0 ? shown(found) : `none, but: ${shown(rows)}`,
  );
  return found[0];
}

function judgeCommands(
  scene: Scene,
  turn: Turn,
  command: Action,
  failing: Action,
  printed: string,
): void {
  const entry = rowOf(scene, turn, command, "runs a command");
  const { row, outcome, output } = entry;
  expect(
    row.item.type === "command" && outcome?.status === "completed",
    "a completed command row",
    shown([entry]),
  );
  expect((outcome.text ?? output).includes(printed), `its output, ${printed}`, shown([entry]));
  // Some agents do not tell how a command ended.
  const failed = rowOf(scene, turn, failing, "runs a command");
  const { exitCode = 3, status } = failed.outcome ?? {};
  expect(
    exitCode === 3 && status !== "interrupted",
    "a command that exits with 3 shows that, or no code",
    shown([failed]),
  );
}

function judgeEdit(scene: Scene, turn: Turn, edit: Action, written: string): void {
  const entry = rowOf(scene, turn, edit, "writes a file");
  const { item } = entry.row;
  if (item.type === "command" && !scene.model) skip("the model wrote the file with a command");
  expect(
    item.type === "fileChange" && entry.outcome?.status === "completed",
    "a completed edit row",
    shown([entry]),
  );
  const content = item.changes.map(({ diff, newText }) => diff ?? newText ?? written).join();
  expect(content.includes(written), `its new text, ${written}`, shown([entry]));
}

export function judgeTool(
  scene: Scene,
  { rows, heard, entries }: Turn,
  { isMade, isAsked }: Action,
): void {
  if (!isMade && !(scene.model && scene.stage.facts.isCli))
    skip("the model was not seen to call it");
  if (!isMade && scene.stage.facts.transport.base)
    skip("the agent did not offer it to its model, as its protocol allows");
  expect(isMade, `the model is offered the tool ${BB_TOOL}`, "it is not among its tools");
  expect(heard.includes(scene.toolWord), "the tool's answer reaches the model", shown(entries));
  const found = rows.filter(
    ({ row }) => !row.presentation.suppress && JSON.stringify(row.item).includes(BB_TOOL),
  );
  expect(
    found.length === 1 || (isAsked && found.length === 2),
    "one row for the call",
    shown(found),
    ["dialect"],
  );
}
