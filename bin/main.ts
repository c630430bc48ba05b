import { presetNames } from "../generators/project/preset-names.js";
import { VERSION } from "../generators/version.js";
import { commandOf, parse } from "./parse.js";
import { print, printError, printJson } from "./terminal/output.js";
import { problemsOf, showProblems } from "./terminal/problems.js";
import { PROGRAM } from "./usage.js";
import type { CommandName } from "./usage.js";

// Loaded on demand, so that each command pays only for what it uses.
const COMMANDS: Record<CommandName, () => Promise<{ run(args: never): Promise<number> }>> = {
  create: () => import("./commands/create.js"),
  generate: () => import("./commands/generate.js"),
  validate: () => import("./commands/validate.js"),
  add: () => import("./commands/add.js"),
  listing: () => import("./commands/listing.js"),
  eject: () => import("./commands/eject.js"),
  try: () => import("./commands/try.js"),
  verify: () => import("./commands/verify.js"),
  replay: () => import("./commands/replay.js"),
  infer: () => import("./commands/infer.js"),
};

/** Gives the exit code: 0 done, 1 the input has a problem, 2 wrong usage. */
export async function main(argv: string[]): Promise<number> {
  const [name, rest] = commandOf(argv);
  let isJson = false;
  try {
    const args = parse(name, rest);
    isJson = !!args.options.json;
    if (args.options.version) {
      print(`${VERSION}\n`);
    } else if (args.options.help) {
      const { helpFor } = await import("./help.js");
      print(helpFor(name, presetNames()));
    } else {
      return await (await COMMANDS[name]()).run(args as never);
    }
    return 0;
  } catch (error) {
    // By name, as this file and the commands are bundled apart.
    if (error instanceof Error && error.name === "UsageError") {
      showProblems([{ severity: "error", message: error.message }]);
      printError(`See: ${PROGRAM} ${name === "create" ? "" : `${name} `}--help\n`);
      return 2;
    }
    const problems = problemsOf(error);
    if (isJson) printJson({ ok: false, problems });
    else showProblems(problems);
    return 1;
  }
}
