// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const standIn = fileURLToPath(new URL("test/kit/sdk.ts", import.meta.url));

export default defineConfig({
  // bb supplies these three to a running plugin. Here a stand-in does.
  resolve: { alias: [{ find: /^@get-bb\/plugin-sdk(\/app|\/host)?$/, replacement: standIn }] },
  test: { include: ["test/**/*.test.{ts,tsx}"], testTimeout: 60_000, hookTimeout: 60_000 },
});
