// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// The other tests run generated code, and so say nothing of a spec that has changed since.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (path: string): string =>
  readFileSync(path, "utf8")
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n");

test("the generated files are up to date", () => {
  const inputs: Record<string, string> = JSON.parse(read("provider.lock.json")).inputs;
  // A base in another folder may not have come along.
  const changed = Object.entries(inputs)
    .filter(([path]) => !path.startsWith("../") || existsSync(path))
    .filter(
      ([path, hash]) => !createHash("sha256").update(read(path)).digest("hex").startsWith(hash),
    )
    .map(([path]) => path);
  expect(changed, "These have changed. Run: create-bb-provider generate").toEqual([]);
});
