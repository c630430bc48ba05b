import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DECLARATION, PLUGIN_ID } from "../src/declaration.js";
import activate from "../src/server.js";
import { registrationProblems } from "./kit/rules/registration.js";
import { startServer } from "./kit/server.js";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const icons = {
  pluginId: PLUGIN_ID,
  names: Object.keys(manifest.bb.branding.experimental_icons ?? {}),
};

test("the server registers the declaration, once", async () => {
  const server = await startServer(activate);
  expect(server.providers).toMatchObject([DECLARATION]);
});

test("all that it registers and derives is within bb's rules", async () => {
  const server = await startServer(activate);
  expect(await registrationProblems(server, icons)).toEqual([]);
});
