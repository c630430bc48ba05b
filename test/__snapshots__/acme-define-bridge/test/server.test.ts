// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { providerHooks } from "../src/contracts.js";
import { CAPABILITIES, DECLARATION } from "../src/declaration.js";
import plugin from "../src/server.js";
import { provided } from "./kit/define-bridge/sdk.js";

const { bb } = JSON.parse(readFileSync("package.json", "utf8"));
const { contract, hooks } = await provided(plugin);

test("the server provides the five hooks, under the contract that contracts.ts exports", async () => {
  expect(contract).toBe(providerHooks);
  expect(await hooks.declaration()).toBe(DECLARATION);
  expect(await hooks.capabilities()).toBe(CAPABILITIES);
  expect(await hooks.modelCatalog()).toBeNull();
  expect(await hooks.deriveProviderOptions({ actions: [] })).toBeTypeOf("object");
});

test("bridgeEnv gives text, under names that bb does not reserve", async () => {
  const settings = Object.fromEntries(
    Object.keys(bb.contributes.settings ?? {}).map((key) => [key, "set"]),
  );
  const variables = Object.entries(await hooks.bridgeEnv({ settings }));
  expect(
    variables.filter(([name, value]) => name.startsWith("BB_") || typeof value !== "string"),
  ).toEqual([]);
});
