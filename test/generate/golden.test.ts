import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { cli, scratch } from "../support/plugins.js";
import { treeOf } from "../support/tree.js";

test.each([
  ["acme", ["acme"]],
  ["acme-define-bridge", ["acme", "--target", "define-bridge"]],
  ["echo", ["echo"]],
])("the golden %s is what the CLI makes", async (golden, args) => {
  const parent = scratch();
  expect(cli(parent, args).status).toBe(0);
  const tree = treeOf(join(parent, args[0]));
  const folder = `test/__snapshots__/${golden}`;
  const strays = () =>
    Object.keys(existsSync(folder) ? treeOf(folder) : {}).filter((path) => !(path in tree));
  if (inject("updatesSnapshots")) for (const path of strays()) rmSync(join(folder, path));

  await expect(`${Object.keys(tree).join("\n")}\n`).toMatchFileSnapshot(
    `../__snapshots__/${golden}.files.txt`,
  );
  for (const [path, content] of Object.entries(tree))
    await expect(content).toMatchFileSnapshot(`../__snapshots__/${golden}/${path}`);
  expect(strays()).toEqual([]);
  expect(readdirSync(parent)).toEqual([args[0]]);
});
