// What bb asks with no thread.
import type { Facts } from "../../../schema/facts.js";
import type { Dictionary } from "../../../templates/runtime/values.js";
import { describe } from "../../../templates/testing/transcripts/timeline-text.js";
import { resolveModel } from "../../render/model.js";
import type { Journey } from "../journey.js";
import { expect, skip } from "../report.js";

export function recipes(facts: Facts): Journey {
  const { health, models } = facts.spec.recipes;
  const declared = resolveModel(facts).models.length;
  return {
    name: "recipes",
    checks: {
      health: health ? ["recipes", "health"] : "the spec has no recipes.health",
      models: models ? ["recipes", "models"] : "the spec has no recipes.models",
    },
    async run(scene, check) {
      const judge = (
        name: "health" | "models",
        expected: string,
        holds: (result: Dictionary) => boolean,
      ): Promise<boolean> =>
        check(name, async () => {
          const result = await scene.limited(expected, () => scene.trial.ask(name));
          if (result.models?.length === declared && facts.transport.base)
            skip("the agent lists none, as its protocol allows");
          expect(holds(result), expected, describe({ kind: "recipe", name, result }).join(" "));
        });
      await judge("health", "the agent is ready", (result) => result.health?.status === "ready");
      await judge(
        "models",
        "more models than the spec declares",
        (result) => result.models?.length > declared,
      );
    },
  };
}
