import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds the CLI that the tests run, and gives them a folder to work in. */
export default function setup(project) {
  execFileSync(process.execPath, ["build.config.mjs", "--no-types"], { stdio: "inherit" });
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "create-bb-provider-")));
  project.provide("scratch", folder);
  project.provide(
    "updatesSnapshots",
    project.vitest.config.snapshotOptions.updateSnapshot === "all",
  );
  return () => rmSync(folder, { recursive: true, force: true });
}
