import nodePlop from "node-plop";
import type { CreateOptions, CreateResult } from "../../generators/create.js";
import { nameProblem } from "../../generators/create.js";
import providerGenerator, { GENERATOR_NAME } from "../../generators/plop.js";
import { inputError } from "../../schema/problem.js";

/** Asks, through plop, for the answers that are missing. */
export async function promptAndCreate(answers: Partial<CreateOptions>): Promise<CreateResult> {
  const problem = answers.name === undefined ? undefined : nameProblem(answers.name, ".");
  if (problem) throw inputError(problem);
  const plop = await nodePlop();
  let created: CreateResult | undefined;
  providerGenerator(plop, { answers, onCreated: (result) => (created = result) });
  const generator = plop.getGenerator(GENERATOR_NAME);
  // plop returns a failure, and does not throw it.
  const { failures } = await generator.runActions(await generator.runPrompts());
  if (created) return created;
  throw inputError(String(failures[0]?.error));
}
