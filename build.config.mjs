// Node 20 cannot run TypeScript, so this compiles the build in generators/build and runs it.
import { execSync } from "node:child_process";
import { cpSync, existsSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

// For a global install, npm runs this without having installed the build tools.
if (!existsSync("node_modules/typescript")) {
  execSync(
    "npm install --global=false --location=project --include=dev --ignore-scripts --prefix .",
    { stdio: "inherit" },
  );
}

// npm prepares a git dependency by running `npm install` in a temporary clone. Under --global that
// inherits the flag, and swaps the real install for a link to the clone, which is then deleted.
if (process.env.npm_config_global === "true" && process.env["_PACOTE_NO_PREPARE_"]) {
  const installed = join(execSync("npm root", { encoding: "utf8" }).trim(), "create-bb-provider");
  if (existsSync(installed) && realpathSync(installed) === realpathSync(".")) {
    unlinkSync(installed);
    for (const name of ["node_modules/esbuild", "node_modules/@esbuild"])
      cpSync(name, join(installed, name), { recursive: true });
  }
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
