// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DECLARATION, PLUGIN_ID } from "../src/declaration.js";
import * as host from "../src/host.js";

const { bb } = JSON.parse(readFileSync("package.json", "utf8"));

test("the manifest holds the same declaration", () => {
  expect(bb.contributes.providers).toStrictEqual([DECLARATION]);
  expect(bb.id).toBe(PLUGIN_ID);
});

test("the declaration's bridge is a host role that host.ts exports", () => {
  const [{ role, name, launch }] = bb.contributes.hostRoles;
  const exported = Reflect.get(host, launch.export);
  expect([role, name]).toEqual(["provider-bridge", DECLARATION.bridge]);
  expect(exported.declarations).toEqual([DECLARATION]);
  expect(host.default.roles).toEqual({ [role]: { [name]: exported } });
});

test("the declaration's icon and every entry point are there", () => {
  const { plugin, named } = bb.contributes.icons;
  const icon = named[DECLARATION.icon.replace(`${PLUGIN_ID}/`, "")];
  const paths = [plugin, icon, bb.server, bb.host, bb.contracts, bb.app ?? bb.host];
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});
