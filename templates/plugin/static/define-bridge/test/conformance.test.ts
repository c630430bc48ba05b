// bb's own kit for this API is private to its repository, so this runs on the plugin's stand-in.
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { fixture } from "./fixture.js";
import { runConformance } from "./kit/define-bridge/conformance.js";
import { startFakes } from "./kit/host/fakes.js";

const fakes = await startFakes({ root: process.cwd(), fixture });
afterAll(() => fakes.close());

test("the bridge passes every rule, and skips none", async () => {
  vi.stubEnv("XDG_STATE_HOME", join(fakes.folder, "state"));
  const { default: entry } = await import("../src/host.js");
  const [bridge] = Object.values(entry.roles["provider-bridge"]);
  const report = await runConformance({
    bridge,
    prompts: fixture.prompts,
    cwd: fakes.workspace,
    env: fakes.env,
  });
  expect(report.results.filter(({ status }) => status !== "pass")).toEqual([]);
  expect(report.passed).toBe(true);
});
