// Node 20 cannot run TypeScript, so this compiles the build in generators/build and runs it.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// For a global install from git, npm runs this without having installed the build tools.
if (!existsSync("node_modules/typescript")) {
  execSync(
    "npm install --global=false --location=project --include=dev --ignore-scripts --prefix .",
    { stdio: "inherit" },
  );
}

const { build } = await import("esbuild");
const outfile = "node_modules/.cache/build.mjs";
await build({
  entryPoints: ["generators/build/index.ts"],
  outfile,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
});
await (await import(`./${outfile}`)).run(process.argv.slice(2));
