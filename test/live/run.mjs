// `verify --scripted` on each preset that says how, with its real agent, in a network namespace that
// has only loopback. Arguments are presets to run, and --record, which renews their transcripts.
import { execFileSync, spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { parse } from "yaml";

const { values, positionals } = parseArgs({
  options: { record: { type: "boolean" } },
  allowPositionals: true,
});
const CLI = resolve("dist/create-bb-provider.cjs");
/** Where the agents, and a Node new enough for them, are installed. */
const AGENTS = resolve(process.env.LIVE_FOLDER ?? "node_modules/.cache/live");
const transcriptsOf = (preset) => `templates/presets/${preset}/files/test/transcripts`;
const specOf = (preset) => parse(readFileSync(`templates/presets/${preset}/provider.yaml`, "utf8"));

/** The agent's package, at the version that its recordings were made with. */
function packageOf(preset) {
  const file = `${transcriptsOf(preset)}/verify-recipes.timeline.txt`;
  const version =
    existsSync(file) && /^health: ready, ([\w.-]+)/m.exec(readFileSync(file, "utf8"))?.[1];
  return `${specOf(preset).recipes.installation.npm}@${version || "latest"}`;
}

function install(presets) {
  mkdirSync(AGENTS, { recursive: true });
  const isOld = Number.parseInt(process.versions.node) < 22;
  const prefix = join(AGENTS, "node");
  if (isOld && !existsSync(prefix))
    execFileSync(
      "micromamba",
      ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "nodejs=22"],
      { stdio: "inherit" },
    );
  const folders = [
    join(AGENTS, "node_modules/.bin"),
    isOld ? join(prefix, "bin") : dirname(process.execPath),
  ];
  const packages = presets.filter((preset) => specOf(preset).recipes?.installation).map(packageOf);
  const env = { ...process.env, PATH: [...folders, process.env.PATH].join(":") };
  execFileSync("npm", ["install", "--prefix", AGENTS, "--save-exact", ...new Set(packages)], {
    env,
    stdio: "inherit",
  });
  return [...folders, "/usr/bin", "/bin"].join(":");
}

const all = readdirSync("templates/presets").filter((preset) =>
  existsSync(`${transcriptsOf(preset)}/verify-turn.jsonl`),
);
const presets = positionals.length > 0 ? positionals : all;
const PATH = install(presets);
const work = mkdtempSync(join(tmpdir(), "live-"));
const namespace = [
  process.getuid() === 0 ? "-n" : "-rn",
  "sh",
  "-c",
  'ip link set lo up && exec "$@"',
  "sh",
];
const sealed = (command) =>
  spawnSync("unshare", [...namespace, "env", "-i", `PATH=${PATH}`, `HOME=${work}`, ...command], {
    cwd: work,
    stdio: "inherit",
  }).status;

function verify(name, ...flags) {
  const started = Date.now();
  const status = sealed(["node", CLI, "verify", name, "--scripted", ...flags]);
  console.log(`It took ${Math.round((Date.now() - started) / 1000)} s.`);
  process.exitCode ||= status;
  return status === 0;
}

for (const preset of presets) {
  console.log(`\n== ${preset}`);
  execFileSync(process.execPath, [CLI, preset], { cwd: work });
  if (verify(preset, ...(values.record ? ["--record"] : [])) && values.record)
    cpSync(join(work, preset, "test/transcripts"), transcriptsOf(preset), { recursive: true });

  // Other specs for the same agent. One can name a command that must run first.
  const variants = `templates/presets/${preset}/variants`;
  for (const file of existsSync(variants) && !values.record ? readdirSync(variants) : []) {
    const name = `${preset}-${file.replace(".yaml", "")}`;
    console.log(`\n== ${name}`);
    cpSync(join(variants, file), join(work, file));
    const before = /^# First: (.*)/m.exec(readFileSync(join(work, file), "utf8"))?.[1];
    if (before) sealed(before.split(" "));
    execFileSync(process.execPath, [CLI, name, "--spec", file], { cwd: work });
    verify(name);
  }
}
rmSync(work, { recursive: true });
