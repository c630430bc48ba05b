import { existsSync } from "node:fs";
import type { GenerateOptions, GenerateResult } from "../../generators/generate.js";
import { isUpToDate } from "../../generators/reconcile/fresh.js";
import { toTarget } from "../parse.js";
import { expectShortRun } from "../short-run.js";
import { note, paint, plural, print, printJson, safe } from "../terminal/output.js";
import { colourDiff, problemsOf, showProblems } from "../terminal/problems.js";
import { UsageError } from "../usage.js";
import type { Arguments } from "../usage.js";

type Outcome = Pick<GenerateResult, "changes" | "warnings">;

/** For a command that runs the plugin. */
export async function refresh(folder: string): Promise<void> {
  const { changes } = await regenerate(folder, {});
  if (changes.length > 0) note(`Regenerated ${plural(changes.length, "file")}.`);
}

async function regenerate(
  folder: string,
  options: GenerateOptions,
  isOnlyWork = false,
): Promise<Outcome> {
  if (isUpToDate(folder, options.target)) return { changes: [], warnings: [] };
  if (isOnlyWork) expectShortRun(folder);
  const { generate } = await import("../../generators/generate.js");
  return generate(folder, options);
}

export async function run({
  positionals: [folder = "."],
  options: { check, watch, force, json, target },
}: Arguments<"generate">): Promise<number> {
  if ([check, watch, force].filter(Boolean).length > 1)
    throw new UsageError("Give only one of --check, --watch and --force.");
  const options = { check, force, target: toTarget(target) };
  const once = async (): Promise<number> => {
    const outcome = await regenerate(folder, options, !watch);
    const ok = !check || outcome.changes.length === 0;
    if (json) printJson({ ok, changes: outcome.changes, problems: outcome.warnings });
    else report(outcome, check);
    return ok ? 0 : 1;
  };
  if (!watch || !existsSync(folder)) return once();

  const { watchSpec } = await import("../../generators/watch.js");
  watchSpec(folder, async () => {
    await once().catch((error) => showProblems(problemsOf(error)));
    if (!json) print(paint("dim", "Watching provider.yaml. Ctrl-C stops.\n"));
  });
  return 0;
}

export function report({ changes, warnings }: Outcome, check?: boolean): void {
  showProblems(warnings);
  for (const { path, action, diff, backup } of changes) {
    print(
      diff
        ? colourDiff(diff, 1)
        : `${paint("dim", action)} ${safe(path)}${backup ? ` (yours is in ${safe(backup)})` : ""}\n`,
    );
  }
  if (changes.length === 0)
    print(warnings.length > 0 ? "No file needs to be written.\n" : "Everything is up to date.\n");
  else if (check) print(`${plural(changes.length, "file")} would change. Run generate.\n`);
}
