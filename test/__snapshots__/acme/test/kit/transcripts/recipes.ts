// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Runs a recipe again, on what its commands printed in the recording.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Recipe } from "../../../src/runtime/recipes/context.js";
import type { ProbeRecord, TraceRecord } from "../../../src/runtime/trace.js";
import { messageOf } from "../../../src/runtime/values.js";
import { installRecorded } from "../host/fakes.js";
import type { Timeline } from "./timeline.js";

/** The exports of src/recipes.ts. */
export type Recipes = Partial<Record<string, Recipe<unknown, never>>>;

/** The recipes whose answers follow from their commands alone. */
const EXPORTS: Record<string, string> = {
  health: "reportHealth",
  models: "listModels",
  usage: "reportUsage",
  commands: "listCommands",
};

export class RecipePlayer {
  private readonly recipes?: Recipes;
  private readonly timeline: Timeline;
  private probes: ProbeRecord[] = [];

  constructor(recipes: Recipes | undefined, timeline: Timeline) {
    this.recipes = recipes;
    this.timeline = timeline;
  }

  play(record: TraceRecord): Promise<unknown> | undefined {
    if ("probe" in record) this.probes.push(record);
    if (!("bb" in record)) return undefined;
    const probes = this.probes.splice(0);
    if (record.bb !== "recipe" || record.name === "fork") return undefined;
    const { name, result, env, command } = record;
    // One that ran no command is a hook, which may reach for anything.
    const recipe = probes.length > 0 ? this.recipes?.[EXPORTS[name] ?? ""] : undefined;
    return Promise.resolve(recipe ? run(recipe, probes, env, command) : result).then((answer) =>
      this.timeline.note({ kind: "recipe", name, result: answer }),
    );
  }
}

async function run(
  recipe: Recipe<unknown, never>,
  probes: ProbeRecord[],
  variables: object | undefined,
  command: string | undefined,
): Promise<unknown> {
  const cwd = mkdtempSync(join(tmpdir(), "bb-provider-test-"));
  try {
    const env = {
      ...variables,
      ...installRecorded(
        cwd,
        probes.filter(({ isLaunch }) => !isLaunch),
        command,
      ),
    };
    return await recipe({ cwd, env, recorded: probes } as never);
  } catch (error) {
    return { error: messageOf(error) };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
