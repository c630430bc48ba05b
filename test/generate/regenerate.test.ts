// No run may lose a byte of the author's work.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, expect, test, vi } from "vitest";
import { eject } from "../../generators/eject.js";
import { generate } from "../../generators/generate.js";
import { isUpToDate } from "../../generators/reconcile/fresh.js";
import { Writer } from "../../generators/reconcile/write.js";
import { createPlugin, readJson, scratch } from "../support/plugins.js";
import { edit, treeOf } from "../support/tree.js";

let pristine, root;
const copy = () => {
  const folder = scratch();
  cpSync(pristine, folder, { recursive: true });
  return folder;
};
beforeAll(async () => void (pristine = await createPlugin({ preset: "acme", hasModules: false })));
beforeEach(() => void (root = copy()));

const rename = (folder = root) =>
  edit(folder, "provider.yaml", (text) => text.replace("name: Acme Agent", "name: Apex"));
const addHook = (name) =>
  edit(root, "provider.yaml", (text) =>
    text.replace("dialect:\n", `dialect:\n  - { when: { type: ${name} }, hook: ${name} }\n`),
  );
const editManifest = (change) =>
  edit(root, "package.json", (text) =>
    JSON.stringify(Object.assign(JSON.parse(text), change(JSON.parse(text))), null, "\t"),
  );
const changed = async (options) =>
  (await generate(root, options)).changes.map(({ action, path }) => `${action} ${path}`);

async function expectRefusal(problem, options) {
  const before = treeOf(root);
  await expect(generate(root, options)).rejects.toMatchObject({ problems: [problem] });
  expect(treeOf(root)).toEqual(before);
}

test("a fresh plugin is up to date, by its hashes and by a full run", async () => {
  expect([isUpToDate(root), await changed()]).toEqual([true, []]);
  expect(treeOf(root)).toEqual(treeOf(pristine));
});

test("an edit to the spec changes what follows from it, and none of the author's files", async () => {
  for (const path of ["README.md", "src/rows/tool.tsx", "icons/acme.svg"])
    edit(root, path, (text) => `${text}\n`);
  rmSync(join(root, "PLUGIN_OVERVIEW.md"));
  rename();
  expect(isUpToDate(root)).toBe(false);
  const before = treeOf(root);
  expect((await generate(root, { check: true })).changes[0].diff).toContain(
    '+  displayName: "Apex"',
  );
  expect(treeOf(root)).toEqual(before);
  expect(await changed()).toEqual([
    "updated src/declaration.ts",
    "updated src/provider.ts",
    "updated package.json",
  ]);
  expect(isUpToDate(root)).toBe(true);
});

test("an edited generated file stops the run with a diff, and --force keeps each backup", async () => {
  rename();
  for (const [mark, backup] of [
    ["// one", "src/host.ts.bak"],
    ["// two", "src/host.ts.2.bak"],
  ]) {
    edit(root, "src/host.ts", (text) => text + mark);
    await expectRefusal({
      diff: expect.stringContaining(`-${mark}`),
      hint: expect.stringMatching(/hook.*eject.*--force/),
    });
    await generate(root, { force: true });
    expect(treeOf(root)[`.provider-backup/${backup}`]).toContain(mark);
  }
  expect(treeOf(root)["src/host.ts"]).toBe(treeOf(pristine)["src/host.ts"]);
});

test("an ejected file is left alone until it is deleted", async () => {
  edit(root, "src/provider.ts", (text) => `${text}// mine`);
  await eject(join(root, "src/provider.ts"));
  rename();
  expect(await changed({ force: true })).not.toContain("updated src/provider.ts");
  rmSync(join(root, "src/provider.ts"));
  expect([isUpToDate(root), await changed()]).toEqual([false, ["created src/provider.ts"]]);
  await expect(eject(join(root, "README.md"))).rejects.toThrow("yours already");
});

test("a file of the author's on a newly generated path stops the run, and can be ejected", async () => {
  writeFileSync(join(root, "src/hook-types.ts"), "// mine");
  addHook("first");
  await expectRefusal({ message: expect.stringContaining("A file of yours") });
  await eject(join(root, "src/hook-types.ts"));
  await generate(root);
  expect(treeOf(root)["src/hook-types.ts"]).toBe("// mine");
});

test("a hook named later is added to the author's file", async () => {
  addHook("first");
  await generate(root);
  const mine = "// mine\r\nexport function first() {}";
  writeFileSync(join(root, "src/hooks.ts"), mine);
  addHook("second");
  await generate(root);
  const added = treeOf(root)["src/hooks.ts"].split(mine);
  expect(added).toEqual([
    "",
    expect.stringMatching(
      /^\r\nimport type \{ Hooks \}.*\r\n\r\nexport const second: Hooks\["second"\]/,
    ),
  ]);
  expect(await changed()).toEqual([]);
});

test("without a lock, files that match are adopted and files that differ are kept", async () => {
  rmSync(join(root, "provider.lock.json"));
  expect(await changed()).toEqual([]);
  rmSync(join(root, "provider.lock.json"));
  edit(root, "src/host.ts", (text) => `${text}// mine`);
  await expectRefusal({ file: join(root, "src/host.ts") });
});

test("without a lock, the target is read from the manifest", async () => {
  await generate(root, { target: "define-bridge" });
  rmSync(join(root, "provider.lock.json"));
  expect(await generate(root)).toMatchObject({ target: "define-bridge", changes: [] });
});

test.each([
  ["that is cut short", (text) => text.slice(0, 99), "damaged"],
  [
    "that names a file outside",
    (text) => text.replace('"src/host.ts"', '"../outside.ts"'),
    "damaged",
  ],
  [
    "from a newer generator",
    (text) => text.replace('"lockVersion": 1', '"lockVersion": 2'),
    "newer",
  ],
])("a lock %s is refused", async (_, change, message) => {
  edit(root, "provider.lock.json", change);
  await expectRefusal({ message: expect.stringContaining(message) });
});

test("a CRLF checkout is up to date, and regenerates", async () => {
  for (const path of Object.keys(treeOf(root)))
    edit(
      root,
      path,
      (text) => `${path === "provider.yaml" ? "\uFEFF" : ""}${text.replaceAll("\n", "\r\n")}`,
    );
  expect([isUpToDate(root), await changed()]).toEqual([true, []]);
  rename();
  expect(await changed()).toHaveLength(4);
  expect(treeOf(root)["package.json"]).not.toMatch(/[^\r]\n/);
});

test("the author's package.json keys, version and indentation stay", async () => {
  editManifest(({ scripts, devDependencies, bb }) => ({
    version: "2.3.4",
    license: "MIT",
    scripts: { ...scripts, test: "vitest", lint: "oxlint" },
    devDependencies: { ...devDependencies, vitest: "4.0.0", react: "19.0.0" },
    bb: { ...bb, skills: [] },
  }));
  const before = readJson(root, "package.json");
  expect(isUpToDate(root)).toBe(true);
  rename();
  await generate(root);
  expect(readJson(root, "package.json")).toEqual({
    ...before,
    bb: { ...before.bb, name: "Apex" },
    bbProvider: { ...before.bbProvider, displayName: "Apex" },
  });
  expect(treeOf(root)["package.json"]).toContain('\n\t"version"');
});

test("an edit to a key that bb reads stops the run", async () => {
  editManifest(({ bb }) => ({ bb: { ...bb, name: "Mine" } }));
  expect(isUpToDate(root)).toBe(false);
  await expectRefusal({ message: expect.stringContaining("/bb/name") });
});

test("a removed feature takes its files and keys along, but not the author's edits", async () => {
  edit(root, "src/rows/tool.tsx", (text) => `${text}// mine`);
  edit(root, "provider.yaml", (text) => text.replace(/^renderers.*/m, ""));
  const { warnings } = await generate(root);
  expect(
    ["src/app.tsx", "test/app.test.tsx"].filter((path) => existsSync(join(root, path))),
  ).toEqual([]);
  expect(treeOf(root)["src/rows/tool.tsx"]).toContain("// mine");
  expect(warnings).toMatchObject([{ file: join(root, "src/rows/tool.tsx") }]);
  expect(treeOf(root)["package.json"]).not.toMatch(/react|app\.tsx/);
});

test("an engine file stays while a file of the author's imports it, directly or not", async () => {
  const probe = join(root, "src/runtime/recipes/probe.ts");
  edit(root, "provider.yaml", (text) => `${text}recipes: { health: {} }\n`);
  await generate(root);
  writeFileSync(join(root, "src/mine.ts"), "export * from './runtime/recipes/version';");
  edit(root, "provider.yaml", (text) => text.replace("recipes: { health: {} }\n", ""));
  expect(await changed()).toContain("removed src/runtime/recipes/health.ts");
  expect(existsSync(probe)).toBe(true);
  rmSync(join(root, "src/mine.ts"));
  await generate(root);
  expect(existsSync(probe)).toBe(false);
});

test("so does any other generated file that an ejected one imports, and the author is told", async () => {
  await eject(join(root, "src/dialect.ts"));
  edit(root, "provider.yaml", (text) => text.replace(/^events:\n( .*\n)+/m, ""));
  const { warnings } = await generate(root);
  expect(warnings).toContainEqual(expect.objectContaining({ file: join(root, "src/events.ts") }));
  expect(treeOf(root)["src/events.ts"]).toBe(treeOf(pristine)["src/events.ts"]);
});

test("a change of target gives what a new plugin for that target has, both ways", async () => {
  const withoutKeyOrder = (folder) => ({
    ...treeOf(folder),
    "package.json": readJson(folder, "package.json"),
  });
  await generate(root, { target: "define-bridge" });
  expect(withoutKeyOrder(root)).toEqual(
    withoutKeyOrder(await createPlugin({ preset: "acme", target: "define-bridge" })),
  );
  await generate(root, { target: "bb" });
  expect(withoutKeyOrder(root)).toEqual(withoutKeyOrder(pristine));
});

test("a run that is killed at any write is finished by the next", async () => {
  const options = { target: "define-bridge" };
  const { changes } = await generate(root, options);
  for (let survived = 0; survived <= changes.length; survived += 7) {
    const folder = copy();
    const { apply } = Writer.prototype;
    let count = 0;
    const dying = vi.spyOn(Writer.prototype, "apply").mockImplementation(function (change) {
      if (count++ < survived) return apply.call(this, change);
      writeFileSync(join(folder, ".provider-staging"), "half a fi");
      throw new Error("killed");
    });
    await generate(folder, options).catch(() => {});
    dying.mockRestore();
    await generate(folder, options);
    expect(treeOf(folder)).toEqual(treeOf(root));
  }
});

test.each([
  ["provider.yaml", (text) => text.replace("dialect:", "dialect: [")],
  ["package.json", (text) => text.replace("{", "{,")],
  ["icons/acme.svg", (text) => text.replace("<path", "<script/><path")],
])("a broken %s changes nothing", async (path, change) => {
  rename();
  edit(root, path, change);
  await expectRefusal({ file: join(root, path) });
});

test("nothing is written through a link that leaves the plugin", async () => {
  const outside = scratch();
  mkdirSync(join(root, "art"));
  symlinkSync(outside, join(root, "art/out"));
  edit(root, "provider.yaml", (text) => `${text}icons: { extra: art/out/extra.svg }\n`);
  await expect(generate(root)).rejects.toThrow("leads out of the plugin");
  expect(readdirSync(outside)).toEqual([]);
});
