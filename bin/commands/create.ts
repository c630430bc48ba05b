import type { CreateResult } from "../../generators/create.js";
import { presetNames } from "../../generators/project/preset-names.js";
import { closest } from "../../schema/suggest.js";
import { toTarget } from "../parse.js";
import { expectShortRun } from "../short-run.js";
import { paint, print } from "../terminal/output.js";
import { showProblems } from "../terminal/problems.js";
import { PROGRAM, UsageError, USAGES } from "../usage.js";
import type { Arguments } from "../usage.js";

export async function run({
  positionals: [name],
  options: { preset, spec, target, yes },
}: Arguments<"create">): Promise<number> {
  if (preset !== undefined && spec !== undefined)
    throw new UsageError("Give --preset or --spec, not both.");
  const answers = { name, preset, spec, target: toTarget(target), parent: "." };
  const isKnown =
    name !== undefined && ((preset ?? spec) !== undefined || presetNames().includes(name));
  // A slip of the finger should not scaffold a plugin called "genrate".
  const meant =
    name && !isKnown && !yes && name.length > 5
      ? closest(name, Object.keys(USAGES).slice(1))
      : undefined;
  if (meant)
    throw new UsageError(
      `Did you mean the command "${meant}"? To create a plugin called ${name}, add --yes.`,
    );

  expectShortRun(spec);
  if (!isKnown && !yes && process.stdin.isTTY && process.stdout.isTTY)
    report(await (await import("../terminal/prompts.js")).promptAndCreate(answers));
  else if (name === undefined) throw new UsageError("Give a NAME for the plugin.");
  else report(await (await import("../../generators/create.js")).create({ ...answers, name }));
  return 0;
}

function report({ folder, target, warnings, samplePrompt }: CreateResult): void {
  showProblems(warnings);
  const steps: [string, string][] = [
    [`cd ${folder}`, ""],
    [
      `${PROGRAM} try${samplePrompt && /^[\w ,./]+$/.test(samplePrompt) ? ` "${samplePrompt}"` : ""}`,
      "run it here, with no bb",
    ],
    [
      "npm install && npm test",
      target === "bb" ? "" : "needs bb's defineBridge SDK, which is not on npm",
    ],
    [`${PROGRAM} generate`, "after each edit to provider.yaml"],
    ["bb plugin install .", ""],
  ];
  const width = Math.max(...steps.map(([step]) => step.length));
  const lines = steps.map(([step, note]) =>
    note ? `  ${step.padEnd(width)}  ${paint("dim", `# ${note}`)}` : `  ${step}`,
  );
  print(
    `${paint("green", "Created")} ${paint("bold", folder)} for the ${target} target.\n\nNext:\n${lines.join("\n")}\n`,
  );
}
