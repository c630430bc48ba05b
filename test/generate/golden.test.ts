// acme is kept whole. Of every other plugin, only what depends on its spec, and the list of files.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { presetNames } from "../../generators/project/preset-names.js";
import { createPlugin } from "../support/plugins.js";
import { treeOf } from "../support/tree.js";

const dependsOnSpec = ([path, content]) =>
  path === "package.json" || (/\.tsx?$/.test(path) && content.startsWith("// Generated"));

test.each([
  ...presetNames().map((preset) => [preset, { preset }]),
  ["acme-define-bridge", { preset: "acme", target: "define-bridge" }],
])("the golden %s is what create makes", async (golden, given) => {
  const tree = treeOf(await createPlugin(given));
  // Hashes of the generator's source would alter a snapshot where no output has changed.
  tree["provider.lock.json"] = tree["provider.lock.json"]
    .replace(/\+[\da-f]{12}"/, '"')
    .replace(/^ *"formatted".*\n/m, "");
  const kept = new Map(
    Object.entries(tree).filter((file) => golden === "acme" || dependsOnSpec(file)),
  );
  const folder = `test/__snapshots__/${golden}`;
  const strays = () =>
    Object.keys(existsSync(folder) ? treeOf(folder) : {}).filter((path) => !kept.has(path));
  if (inject("updatesSnapshots")) for (const path of strays()) rmSync(join(folder, path));

  const byFolder = Object.keys(tree).reduce((all, path) => {
    const [, parent, name] = /^(.*\/)?(.*)/.exec(path);
    return all.set(parent ?? "./", [...(all.get(parent ?? "./") ?? []), name]);
  }, new Map());
  const list = [...byFolder].map(([parent, names]) => `${parent}: ${names.join(" ")}\n`).join("");
  await expect(list).toMatchFileSnapshot(`../__snapshots__/${golden}.files.txt`);
  for (const [path, content] of kept)
    await expect(content).toMatchFileSnapshot(`../__snapshots__/${golden}/${path}`);
  expect(strays()).toEqual([]);
});
