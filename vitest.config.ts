import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { buildConstants } from "./generators/build/constants.ts";
import { precompile } from "./generators/build/precompile.ts";

const standIn = fileURLToPath(new URL("templates/testing/define-bridge/sdk.ts", import.meta.url));

export default defineConfig({
  plugins: [
    {
      name: "templates",
      transform: (source, id) => (id.endsWith(".hbs") ? precompile(source) : undefined),
    },
  ],
  define: buildConstants(),
  resolve: { alias: [{ find: /^@get-bb\/plugin-(sdk|providers)(\/.*)?$/, replacement: standIn }] },
  test: {
    // Most tests wait on processes, so more workers than cores pay.
    maxWorkers: Math.max(3, availableParallelism()),
    // Loading the generator anew for each file would take longer than most files' tests.
    isolate: false,
    // No test leaves this machine, and reading more certificates slows each start of Node.
    env: { NODE_EXTRA_CA_CERTS: "" },
    globalSetup: "test/support/setup.ts",
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // The goldens under __snapshots__ have tests of their own, which are not ours to collect.
    exclude: ["**/__snapshots__/**", "test/upgrade/**", "**/node_modules/**"],
    include: ["test/**/*.test.ts"],
  },
});
