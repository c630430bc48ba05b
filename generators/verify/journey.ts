import type { Facts } from "../../schema/facts.js";
import type { Path } from "../../schema/problem.js";
import type { Verb } from "../../schema/spec/dialect.js";
import type { Value } from "../../schema/spec/index.js";
import type { Scene } from "./scene.js";

/** Runs `judge` as the check of that name, if it is wanted. False if it did not pass. */
export type Judge = (name: string, judge: () => unknown) => Promise<boolean>;

/** Checks that share a scene, and so a transcript. */
export interface Journey {
  name: string;
  /** For each check: the place in the spec that it is about, or the reason why it does not apply. */
  checks: Record<string, Path | string>;
  /** More files for the home. */
  home?: Record<string, Value>;
  offersBbTool?: boolean;
  /** It shows the agent's guards, and would guard nothing as a transcript. */
  isUnrecorded?: boolean;
  run(scene: Scene, check: Judge): Promise<unknown>;
}

export function rowSaying({ rows }: Facts, verb: Verb): Path {
  const found = rows.find(({ row }) => row[verb] !== undefined);
  return found ? [...found.path, verb] : ["dialect"];
}

/** Where the first of `names` is passed to the agent. */
export function placeReading(facts: Facts, ...names: string[]): Path {
  const reads = names.flatMap((name) => facts.readsOf(name));
  return (reads.find(({ path }) => path[0] === "agent") ?? reads[0])?.path ?? ["agent"];
}

export function toolShowing({ spec: { tools } }: Facts, kind: "command" | "fileChange"): Path {
  const name = Object.keys(tools).find((each) => tools[each]?.[kind] !== undefined);
  return name === undefined ? ["tools"] : ["tools", name];
}
