import { execFileSync } from "node:child_process";
import { openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { agentOf, bundled, fileOf, pluginOf, runTurn, startBridge } from "./drive.mjs";
import { bareNode, compare, folder, median, paired, round, row } from "./measure.mjs";

/** In each 200 lines: 150 pieces of text, then a command with 48 pieces of output. */
function burst(count) {
  const lines = Array.from({ length: count }, (_, index) => {
    const [id, at] = [`call-${Math.floor(index / 200)}`, index % 200];
    if (at < 150) return { type: "text", text: `word ${index} ` };
    if (at === 150) return { type: "command", id, command: "npm test" };
    return at < 199
      ? { type: "output", id, text: `line ${index} of the output\n` }
      : { type: "exit", id, code: 0 };
  });
  return fileOf([...lines, { type: "done", usage: { input: 1, output: 1 } }]);
}

/** Microseconds from a write into the agent's pipe to the delta, for lines that come one by one. */
async function latency(bundle) {
  const fifo = join(folder(), "fifo");
  execFileSync("mkfifo", [fifo]);
  const bridge = startBridge(
    bundle,
    agentOf("acme-agent", `cat ${fifo} & cat >/dev/null; kill $!`),
  );
  await bridge.open();
  await bridge.turn('"result"');
  const pipe = openSync(fifo, "w");
  const times = [];
  for (let count = 0; count < 2000; count++) {
    const [start, arrival] = [performance.now(), bridge.until("item.textDelta")];
    writeSync(pipe, '{"type":"text","text":"word "}\n');
    times.push(((await arrival) - start) * 1000);
  }
  bridge.child.stdout.removeAllListeners("data").resume();
  await bridge.close();
  return median(times);
}

async function startUp(bundle) {
  const start = performance.now();
  const bridge = startBridge(bundle, folder());
  const answered = await bridge.initialize();
  await bridge.close();
  return answered - start;
}

export async function benchBridge() {
  const ours = await bundled(join(pluginOf("--preset", "acme"), "src/host.ts"));
  const plain = await bundled("test/bench/plain-bridge.mjs");
  const bin = agentOf("acme-agent", `read -r prompt; cat ${burst(500_000)} & cat >/dev/null`);
  const of = (bundle, figure, options) => async () => (await runTurn(bundle, bin, options))[figure];

  compare(
    "Bridge, 500,000 lines",
    "plain bridge",
    await paired(5, of(ours, "ms"), of(plain, "ms")),
    1 / 4,
  );
  compare(
    "the same",
    "only splitting and parsing",
    await paired(9, of(ours, "ms"), of(plain, "ms", { ONLY_PARSE: "1" })),
    3,
  );
  for (const [what, options] of [
    ["Its peak memory", {}],
    ["the same, with a reader stalled for 3 s", { stallMs: 3000 }],
  ]) {
    const peak = await paired(3, of(ours, "peakMiB", options), of(plain, "peakMiB", options));
    row(
      what,
      `${round(peak.ours)} MiB`,
      `plain bridge: ${round(peak.baseline)} MiB`,
      "",
      `100 MiB${peak.ours <= 100 ? "" : " (MISSED)"}`,
    );
  }
  compare(
    "One line alone, agent to bb",
    "plain bridge",
    await paired(
      9,
      () => latency(ours),
      () => latency(plain),
    ),
    1,
    "µs",
  );
  compare(
    "Bridge start to the `initialize` answer",
    "`node -e 0`",
    await paired(41, () => startUp(ours), bareNode),
    1.5,
  );
}
