// Each command and each real preset's bridge, at one size and at ten times that.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { agentOf, bundled, fileOf, pluginOf, runTurn } from "./drive.mjs";
import { CLI, folder, scale, time } from "./measure.mjs";
import { benchTransports } from "./transports.mjs";

const MB = 1_000_000;

/** The presets whose agent has been recorded using its tools, each with that transcript. */
const RECORDED = readdirSync("templates/presets")
  .map((preset) => ({
    preset,
    file: `templates/presets/${preset}/files/test/transcripts/tools.jsonl`,
  }))
  .filter(({ file }) => existsSync(file));

/** The preset that can be verified with nothing installed. */
const withOwnClient = () =>
  readdirSync("templates/presets").find((preset) => {
    const { agent, testing } = parse(
      readFileSync(`templates/presets/${preset}/provider.yaml`, "utf8"),
    );
    return agent.transport === "module" && testing?.fakeService;
  });

const rowsOf = (count) =>
  Array.from(
    { length: count },
    (_, index) =>
      `  - when: { type: t${index} }\n    call: { id: =event.id, name: n${index}, input: =event.a.b ?? event.c }\n`,
  ).join("");

function tableOf(rows) {
  const file = join(folder(), "spec.yaml");
  const head =
    "specVersion: 1\nprovider: { id: big, name: Big }\nagent: { transport: per-turn, command: big }\ndialect:\n";
  writeFileSync(file, `${head}${rowsOf(rows)}  - end: completed\n`);
  return file;
}

const recordsOf = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** One turn of about `bytes`: the lines between a real turn's first call and its end, over and over. */
function longTurn(file, bytes) {
  const lines = recordsOf(file).flatMap((record) => record.out ?? []);
  const [first, last] = [lines.findIndex((line) => line.includes("echo one")), lines.length - 1];
  const middle = lines.slice(first, last);
  const rounds = Array.from({ length: Math.ceil(bytes / middle.join("").length) }, (_, count) =>
    middle.map((line) => line.replace(/"(\w+_\d+)"/g, `"$1_${count}"`)),
  );
  return [...lines.slice(0, first), ...rounds.flat(), lines[last]];
}

async function timeBridge(what, sizes, plugin, linesOf) {
  const bundle = await bundled(join(plugin, "src/host.ts"));
  const { command, transport } = parse(readFileSync(join(plugin, "provider.yaml"), "utf8")).agent;
  const version = `case $1 in --version) echo 999.0.0; exit;; esac`;
  // A long-lived agent's first line may be its handshake, which the prompt waits for.
  const scriptFor = (file) =>
    transport === "per-turn"
      ? `cat ${file}`
      : `head -n 1 ${file}; while read -r line; do case $line in *'"go"'*) break;; esac; done; tail -n +2 ${file}; cat >/dev/null`;
  await scale(what, sizes, (factor) => {
    const bin = agentOf(command, `${version}\n${scriptFor(fileOf(linesOf(factor)))}`);
    return async () => (await runTurn(bundle, bin)).ms;
  });
}

export async function benchScaling() {
  await scale("`validate`", "50 and 500 rows", (factor) => {
    const file = tableOf(50 * factor);
    return () => time([CLI, "validate", file]);
  });
  await scale("`generate` after an edit", "50 and 500 rows", (factor) => {
    const plugin = pluginOf("--spec", tableOf(50 * factor));
    return () => {
      const file = join(plugin, "provider.yaml");
      writeFileSync(file, readFileSync(file, "utf8").replace("name: n", "name: nn"));
      return time([CLI, "generate"], plugin);
    };
  });
  const [first] = RECORDED;
  const spec = join(pluginOf("--preset", first.preset), "provider.yaml");
  for (const args of [["replay", "--spec", spec], ["infer"]]) {
    await scale(`\`${args[0]}\``, "5 and 50 MB", (factor) => {
      const file = fileOf([
        { spawn: ["agent"] },
        ...longTurn(first.file, 4.3 * MB * factor).map((out) => ({ out })),
      ]);
      return () => time([CLI, ...args, file]);
    });
  }
  await scale("`verify --scripted`", "50 and 500 rows", (factor) => {
    const plugin = pluginOf("--preset", withOwnClient());
    const file = join(plugin, "provider.yaml");
    const table = `\ndialect:\n${rowsOf(50 * factor)}`;
    writeFileSync(file, readFileSync(file, "utf8").replace("\ndialect:\n", table));
    return () => time([CLI, "verify", "--scripted"], plugin);
  });
  await benchTransports();
  for (const { preset, file } of RECORDED) {
    await timeBridge(`${preset} bridge`, "5 and 50 MB", pluginOf("--preset", preset), (factor) =>
      longTurn(file, 5 * MB * factor),
    );
  }

  const plain = join(folder(), "spec.yaml");
  const rows = [
    "{ when: { type: call }, call: { id: c, name: shell } }",
    "{ when: { type: output }, output: { id: c, snapshot: =event.text } }",
    "{ when: { type: text }, message: { delta: =event.text } }",
    "{ end: completed }",
  ];
  writeFileSync(
    plain,
    `specVersion: 1\nprovider: { id: big, name: Big }\nagent: { transport: per-turn, command: big }\ntools: { shell: { command: make } }\ndialect: [${rows}]\n`,
  );
  const plugin = pluginOf("--spec", plain);
  const snapshots = (factor) =>
    Array.from({ length: 200 }, (_, count) => ({
      type: "output",
      text: "a line of output ....... \n".repeat(2 * factor * (count + 1)),
    }));
  await timeBridge("A command with snapshot output", "1 and 10 MB", plugin, (factor) => [
    { type: "call" },
    ...snapshots(factor),
    {},
  ]);
  await timeBridge("One line", "3 and 30 MB", plugin, (factor) => [
    { type: "text", text: "x".repeat(3 * MB * factor) },
    {},
  ]);
}
