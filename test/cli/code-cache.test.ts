import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { run, scratch } from "../support/plugins.js";
import { treeOf } from "../support/tree.js";

test("create gives the same plugin with no cache, a good one, a damaged one, and nowhere to keep one", () => {
  const install = scratch();
  const cache = join(install, "dist", "cache");
  cpSync("dist", join(install, "dist"), {
    recursive: true,
    filter: (path) => !path.endsWith("cache"),
  });
  for (const name of ["templates", "schema"]) symlinkSync(resolve(name), join(install, name));
  const create = () => {
    const cwd = scratch();
    const { status, stderr } = run(
      process.execPath,
      [join(install, "dist", "create-bb-provider.cjs"), "acme"],
      { cwd },
    );
    expect([status, stderr]).toEqual([0, ""]);
    return treeOf(join(cwd, "acme"));
  };
  const first = create();
  const files = readdirSync(cache).map((name) => join(cache, name));
  expect(files).toHaveLength(3);
  expect(create()).toEqual(first);

  files.forEach((file, at) => writeFileSync(file, readFileSync(file).subarray(0, at * 1000)));
  expect(create()).toEqual(first);
  expect(files.filter((file) => readFileSync(file).length <= 2000)).toEqual([]);

  rmSync(cache, { recursive: true });
  writeFileSync(cache, "");
  expect(create()).toEqual(first);
});
