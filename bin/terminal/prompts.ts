// Asks, through plop, for the answers that are missing.
import nodePlop from "node-plop";
import type { AddConfig } from "../../generators/add/generators.js";
import type { Kind } from "../../generators/add/kinds.js";
import { nameProblem } from "../../generators/create.js";
import type { CreateOptions, CreateResult } from "../../generators/create.js";
import type { GenerateResult } from "../../generators/generate.js";
import setGenerators, { GENERATOR_NAME } from "../../generators/plop.js";
import type { PlopConfig } from "../../generators/plop.js";
import { inputError } from "../../schema/problem.js";

async function runGenerator<Result>(
  name: string,
  configFor: (done: (result: Result) => void) => PlopConfig,
): Promise<Result> {
  const plop = await nodePlop();
  let result: Result | undefined;
  setGenerators(
    plop,
    configFor((given) => (result = given)),
  );
  const generator = plop.getGenerator(name);
  // plop returns a failure, and does not throw it.
  const { failures } = await generator.runActions(await generator.runPrompts());
  if (result) return result;
  throw inputError(String(failures[0]?.error));
}

export async function promptAndCreate(answers: Partial<CreateOptions>): Promise<CreateResult> {
  const problem = answers.name === undefined ? undefined : nameProblem(answers.name, ".");
  if (problem) throw inputError(problem);
  return runGenerator(GENERATOR_NAME, (onCreated) => ({ answers, onCreated }));
}

export function promptAndAdd(kind: Kind, details: AddConfig["details"]): Promise<GenerateResult> {
  return runGenerator(kind, (onAdded) => ({ details, onAdded }));
}
