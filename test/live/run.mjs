// Installs the real agents, then tests against them in a network namespace with only loopback.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { agents, INSTALL_FOLDER } from "./agents.mjs";

mkdirSync(INSTALL_FOLDER, { recursive: true });
let nodeFolder = dirname(process.execPath);
if (Number.parseInt(process.versions.node) < 22) {
  const prefix = join(INSTALL_FOLDER, "node");
  nodeFolder = join(prefix, "bin");
  const args = ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "nodejs=22"];
  if (!existsSync(nodeFolder)) execFileSync("micromamba", args, { stdio: "inherit" });
}
const env = { ...process.env, PATH: `${nodeFolder}:${process.env.PATH}` };
const packages = agents.map((agent) => agent.package);
execFileSync("npm", ["install", "--prefix", INSTALL_FOLDER, "--save-exact", ...packages], {
  env,
  stdio: "inherit",
});

const namespace = process.getuid() === 0 ? ["-n"] : ["-rn"];
const script = 'ip link set lo up && SUITE=live exec node node_modules/vitest/vitest.mjs run "$@"';
const { status } = spawnSync(
  "unshare",
  [...namespace, "sh", "-c", script, "sh", ...process.argv.slice(2)],
  { env, stdio: "inherit" },
);
process.exitCode = status ?? 1;
