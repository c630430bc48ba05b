// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DECLARATION, PLUGIN_ID } from "../src/declaration.js";
import { pluginIdOf } from "./kit/host/plugin-id.js";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

test("the manifest holds the same declaration", () => {
  expect(manifest.bbProvider).toStrictEqual(DECLARATION);
  expect(manifest.bb.name).toBe(DECLARATION.displayName);
});

test("the package name gives the plugin id that kinds and icons use", () => {
  expect(pluginIdOf(manifest.name)).toBe(PLUGIN_ID);
});

test("the manifest shows the provider's icon", () => {
  const { icon, experimental_icons: declared } = manifest.bb.branding;
  const [, name] = DECLARATION.icon.split(`${PLUGIN_ID}/`);
  expect(icon).toBe(name === undefined ? DECLARATION.icon : declared[name]);
});

test("every file that the manifest names is there", () => {
  const { server, host, app, branding } = manifest.bb;
  const paths = [server, host, app, ...Object.values(branding.experimental_icons ?? {})];
  expect(paths.filter((path) => path && !existsSync(path))).toEqual([]);
});
