// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Drives the bundled bridge, as a real process, through the rules that bb holds bridges to.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { DECLARATION, PLUGIN_ID } from "../src/declaration.js";
import { provider } from "../src/provider.js";
import { fixture as declared } from "./fixture.js";
import { runConformance, sessionOf } from "./kit/rules/conformance.js";
import { Sandbox } from "./kit/sandbox.js";
import { HOW_TO_RECORD, withAgent } from "./kit/transcripts/recordings.js";

const SDK = "@get-bb/plugin-sdk";
const folders = createRequire(import.meta.url).resolve.paths(SDK) ?? [];
const hasSdk = folders.some((folder) => existsSync(join(folder, SDK)));
const official = hasSdk && (await import(/* @vite-ignore */ `${SDK}/provider-bridge/testing`));

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const icons = {
  pluginId: PLUGIN_ID,
  names: Object.keys(manifest.bb.branding.experimental_icons ?? {}),
};
const fixture = await withAgent(declared, provider);
const sandbox = fixture && (await Sandbox.open({ root: process.cwd(), fixture }));
afterAll(() => sandbox?.close());
if (!fixture) console.info(`Conformance is skipped. ${HOW_TO_RECORD}`);
else if (!official) console.info("Conformance: bb's own kit needs `npm i -D @get-bb/plugin-sdk`.");

test("the bridge passes this plugin's conformance kit", async ({ skip }) => {
  if (!sandbox) return skip(HOW_TO_RECORD);
  const { results } = await runConformance(
    sandbox.startBridge(),
    sessionOf(fixture, sandbox.workspace, icons),
  );
  expect(results.filter(({ status }) => status !== "pass")).toEqual([]);
  expect(results.length).toBeGreaterThanOrEqual(15);
});

test.runIf(official)("the bridge passes bb's own conformance kit", async ({ skip }) => {
  if (!sandbox) return skip(HOW_TO_RECORD);
  if (fixture.playback && fixture.recipes) return skip("It runs recipes, which need a fake agent.");
  const bridge = sandbox.startBridge();
  const received: unknown[] = [];
  bridge.onLine((line) => received.push(JSON.parse(line)));
  const report = await official.experimental_runBridgeConformance({
    transport: {
      send: (line: string) => bridge.send(line),
      takeMessages: () => received.splice(0),
    },
    providerId: DECLARATION.id,
    session: sessionOf(fixture, sandbox.workspace, icons),
  });
  expect(report.passed, official.experimental_formatConformanceReport(report)).toBe(true);
});
