import { SPEC_FILE } from "../../generators/project/file-names.js";
import { toTarget } from "../parse.js";
import { expectShortRun } from "../short-run.js";
import { print, printJson, safe } from "../terminal/output.js";
import { showProblems } from "../terminal/problems.js";
import type { Arguments } from "../usage.js";

export async function run({
  positionals: [file = SPEC_FILE],
  options,
}: Arguments<"validate">): Promise<number> {
  expectShortRun(file);
  const { validate } = await import("../../generators/validate.js");
  const problems = await validate(file, { target: toTarget(options.target) });
  const ok = problems.every(({ severity }) => severity !== "error");
  if (options.json) printJson({ ok, problems });
  else showProblems(problems);
  if (ok && !options.json) print(`${safe(file)} is valid.\n`);
  return ok ? 0 : 1;
}
