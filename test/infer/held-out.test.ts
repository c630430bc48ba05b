// Real agents, recorded against a scripted model. No rule of `infer` was made with them in view.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { inferSpec } from "../../generators/infer/infer.js";
import { recordingsIn, score } from "./score.js";

test("drafts get 79 of the 86 points that these agents' output can show", async () => {
  const points = [];
  for (const agent of readdirSync("test/infer/held-out")) {
    const recordings = recordingsIn(`test/infer/held-out/${agent}`);
    const judged = Object.entries(await score(await inferSpec(recordings), recordings));
    for (const [point, isRight] of judged)
      if (isRight !== undefined) points.push({ name: `${agent}: ${point}`, isRight });
  }
  const wrong = points.filter(({ isRight }) => !isRight).map(({ name }) => name);
  expect(points).toHaveLength(86);
  expect(wrong.length, wrong.join("\n")).toBeLessThanOrEqual(7);
});
