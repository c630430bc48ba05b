// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const standIn = fileURLToPath(new URL("test/kit/define-bridge/sdk.ts", import.meta.url));

export default defineConfig({
  // This SDK is not published, so the tests run on a stand-in.
  resolve: { alias: [{ find: /^@get-bb\/plugin-(sdk|providers)(\/.*)?$/, replacement: standIn }] },
  test: { include: ["test/**/*.test.{ts,tsx}"], testTimeout: 60_000, hookTimeout: 60_000 },
});
