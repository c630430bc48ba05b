import { expect, test } from "vitest";
import { registrationProblems } from "../../templates/testing/rules/registration.js";
import { startServer } from "../../templates/testing/server.js";
import { readJson } from "../support/plugins.js";

const { bbProvider } = readJson("test/__snapshots__/echo/package.json");
const [model] = bbProvider.models.fallback;

test.each([
  [{}, undefined],
  [{ id: "Bad Id" }, "/id must match"],
  [{ experimental_novelty: true }, "experimental_novelty"],
  [{ serviceTiers: [] }, "/serviceTiers"],
  [{ icon: "other/icon" }, "not declared"],
  [{ strings: { signInHint: "Only this" } }, "installUrl"],
  [{ models: { fallback: [{ ...model, isDefault: false }] } }, "exactly one"],
  [{ models: { fallback: [{ ...model, defaultReasoningEffort: "max" }] } }, "default effort"],
  [{ experimental_nativeSkillRoots: { project: ["../up"] } }, "/project/0"],
  [{ experimental_visibility: "installed", maintenance: {} }, "needs health"],
  [{ deriveProviderOptions: () => ({ gone: undefined }) }, "plain JSON"],
])("a declaration with %j has the problem %s", async (change, problem) => {
  const server = await startServer((bb) => bb.providers.register({ ...bbProvider, ...change }));
  const problems = await registrationProblems(server, { pluginId: "provider-echo", names: [] });
  expect(problems).toEqual(
    problem ? expect.arrayContaining([expect.stringContaining(problem)]) : [],
  );
});
