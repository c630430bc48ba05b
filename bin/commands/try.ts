import { resolve } from "node:path";
import { readPluginSpec } from "../../generators/project/project.js";
import { PluginHost } from "../../generators/run/plugin-host.js";
import { RECIPES, Trial } from "../../generators/run/trial.js";
import {
  attachmentOf,
  commandInput,
  requestOptions,
  settingValues,
  toolOf,
} from "../../generators/run/trial-options.js";
import type { Facts } from "../../schema/facts.js";
import { inputError } from "../../schema/problem.js";
import { findExecutable } from "../../templates/runtime/transport/executable.js";
import { messageOf } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { textInput } from "../../templates/testing/host/client.js";
import { refuseOverwrite } from "../files.js";
import { note, print } from "../terminal/output.js";
import { entryText } from "../terminal/timeline.js";
import { TerminalUser } from "../terminal/user.js";
import type { Arguments } from "../usage.js";
import { refresh } from "./generate.js";

type Options = Arguments<"try">["options"];

const EXIT_CODES: Record<string, number> = { completed: 0, failed: 1, interrupted: 130 };

export async function run({ positionals, options }: Arguments<"try">): Promise<number> {
  const { dir: folder = ".", record } = options;
  refuseOverwrite(record, options.force);
  await refresh(folder);
  const loaded = readPluginSpec(folder);
  const { facts } = loaded;
  const cwd = resolve(options.cwd ?? ".");
  refuseUndeclared(facts, options);
  const [choices, values] = [requestOptions(facts, options), settingValues(facts, options)];
  const [tools, attachments] = [options.tool?.map(toolOf), options.attach?.map(attachmentOf)];
  const isFake = usesFake(facts, options, cwd);

  const user = new TerminalUser();
  const host = await PluginHost.open(folder, loaded, { isFake, values });
  const offered = [...host.tools, ...(tools ?? [])];
  const trial = new Trial(host, { user, cwd, options: choices, tools: offered, records: !!record });
  const interrupt = (): void => void trial.interrupt();
  process.on("SIGINT", interrupt);
  try {
    const answers = await askRecipes(trial, options);
    if (answers.length > 0 && positionals.length === 0) return Number(answers.includes(false));
    note(
      `Model ${choices.model}, mode ${choices.permissionMode}${isFake ? ", on the plugin's fake agent" : ""}.`,
    );
    const prompts = positionals.length > 0 ? [positionals.join(" ")] : user.prompts();
    const status = await converse(trial, prompts, attachments ?? [], options, user.isPresent);
    return positionals.length === 0 && user.isPresent ? 0 : (EXIT_CODES[status] ?? 1);
  } catch (error) {
    throw inputError(messageOf(error));
  } finally {
    await trial.close();
    const { records } = trial;
    await host.sandbox.close();
    process.off("SIGINT", interrupt);
    if (record && records.length > 0) {
      const { Recorder } = await import("../../generators/run/recording.js");
      const isTest = await new Recorder(loaded).save(record, {
        records,
        workspace: cwd,
        settings: values,
      });
      note(`Saved ${record}${isTest ? ", which npm test now replays" : ""}.`);
    }
  }
}

/** Whether each had an answer. */
async function askRecipes(trial: Trial, options: Options): Promise<boolean[]> {
  const answered: boolean[] = [];
  for (const name of Object.keys(RECIPES) as (keyof typeof RECIPES)[]) {
    if (!options[name]) continue;
    const result = await trial.ask(name);
    print(entryText({ kind: "recipe", name, result }));
    answered.push(!result.error);
  }
  return answered;
}

/** Gives the status of the last turn. */
async function converse(
  trial: Trial,
  prompts: AsyncIterable<string> | string[],
  attachments: Dictionary[],
  { steer, compact, resume, fork }: Options,
  goesOn: boolean,
): Promise<string> {
  let status = "completed";
  const say = async (input: Dictionary[], steering?: string): Promise<void> => {
    let isLate = false;
    const meanwhile = async (): Promise<unknown> =>
      steering && (isLate = !(await trial.steer(textInput(steering))));
    status = await trial.say(input, meanwhile);
    // As bb does with a steer that comes too late.
    if (isLate) status = await trial.say(textInput(steering ?? ""));
  };
  let isFirst = true;
  for await (const prompt of prompts) {
    if (!prompt.trim()) continue;
    await say([...textInput(prompt), ...attachments.splice(0)], isFirst ? steer : undefined);
    isFirst = false;
    if (status === "interrupted" && !goesOn) return status;
  }
  if (compact) await say(commandInput("compact"));
  for (const [how, prompt] of [
    ["resume", resume],
    ["fork", fork],
  ] as const) {
    if (prompt === undefined || status === "interrupted") continue;
    await (how === "fork" ? trial.fork() : trial.restart());
    print(entryText({ kind: "opened", how }));
    await say(textInput(prompt));
  }
  return status;
}

function refuseUndeclared(facts: Facts, options: Options): void {
  const { recipes } = facts.spec;
  const lacks: [unknown, string][] = [
    ...(["health", "usage", "commands", "installation"] as const).map((name): [unknown, string] => [
      options[name] && !recipes[name],
      `--${name} needs recipes.${name}`,
    ]),
    [
      options.fork !== undefined && facts.fork === "none",
      "--fork needs recipes.fork or session.forkOf",
    ],
    [options.compact && !facts.compacts, "--compact needs agent.send.compact"],
    [
      options.tool && facts.isCli && !facts.reads("mcp"),
      "--tool needs the agent to be given `mcp`",
    ],
  ];
  const [, need] = lacks.find(([isLacking]) => isLacking) ?? [];
  if (need) throw inputError(`${need} in the spec.`);
}

function usesFake({ spec: { agent, testing } }: Facts, { fake }: Options, cwd: string): boolean {
  if (fake && !testing.fakeAgent && !testing.fakeService)
    throw inputError("The spec has no fake: see `testing` in its reference.");
  const { command, commandEnv } = agent;
  const isMissing =
    command !== undefined && !findExecutable({ command, commandEnv }, process.env, cwd);
  return !!fake || (isMissing && testing.fakeAgent !== undefined);
}
