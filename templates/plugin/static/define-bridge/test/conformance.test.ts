// bb's own kit for this API is private to its repository, so this runs on the plugin's stand-in.
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { provider } from "../src/provider.js";
import { fixture as declared } from "./fixture.js";
import { runConformance } from "./kit/define-bridge/conformance.js";
import { startFakes } from "./kit/host/fakes.js";
import { playBack } from "./kit/transcripts/playback.js";
import { HOW_TO_RECORD, withAgent } from "./kit/transcripts/recordings.js";

const fixture = await withAgent(declared, provider);
const fakes = fixture && (await startFakes({ root: process.cwd(), fixture }));
afterAll(() => fakes?.close());
if (!fixture) console.info(`Conformance is skipped. ${HOW_TO_RECORD}`);

test("the bridge passes every rule, and skips none", async ({ skip }) => {
  if (!fakes) return skip(HOW_TO_RECORD);
  if (fixture.playback) playBack(provider, fixture.playback);
  vi.stubEnv("XDG_STATE_HOME", join(fakes.folder, "state"));
  const { default: entry } = await import("../src/host.js");
  const [bridge] = Object.values(entry.roles["provider-bridge"]);
  const report = await runConformance({
    bridge,
    prompts: fixture.prompts,
    isRecorded: !!fixture.playback,
    cwd: fakes.workspace,
    env: fakes.env,
  });
  expect(report.results.filter(({ status }) => status !== "pass")).toEqual([]);
  expect(report.passed).toBe(true);
});
