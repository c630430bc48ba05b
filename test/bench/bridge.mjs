import { execFileSync } from "node:child_process";
import { openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { agentOf, bundled, fileOf, pluginOf, runTurn, startBridge } from "./drive.mjs";
import { CALLS, text } from "./loads.mjs";
import { bareNode, compare, folder, median, paired, round, row } from "./measure.mjs";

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

const printing = (lines) =>
  agentOf("acme-agent", `read -r prompt; cat ${fileOf(lines)} & cat >/dev/null`);

export async function benchBridge() {
  const ours = await bundled(join(pluginOf("--preset", "acme"), "src/host.ts"));
  const [naive, batching, tuned] = await Promise.all(
    ["naive", "batching", "tuned"].map((name) => bundled(`test/bench/${name}-bridge.mjs`)),
  );
  const against = (baseline, bin, figure, runs, options) => {
    const of = (bundle) => async () => (await runTurn(bundle, bin, options))[figure];
    return paired(runs, of(ours), of(baseline));
  };
  const memory = async (what, bin, options) => {
    const peak = await against(tuned, bin, "peakMiB", 3, options);
    const goal = `100 MiB${peak.ours <= 100 ? "" : " (MISSED)"}`;
    row(what, `${round(peak.ours)} MiB`, `tuned bridge: ${round(peak.baseline)} MiB`, "", goal);
  };

  for (const [what, load] of Object.entries(CALLS)) {
    const bin = printing(load(1));
    compare(`Bridge CPU, ${what}`, "tuned bridge", await against(tuned, bin, "cpuMs", 15), 1.5);
    await memory("its peak memory", bin);
    const long = printing(load(10));
    compare("ten times that load", "tuned bridge", await against(tuned, long, "cpuMs", 5));
  }
  const burst = printing(text());
  const what = "Bridge, 500,000 lines, mostly text";
  compare(what, "batching bridge", await against(batching, burst, "ms", 9), 1 / 2);
  compare("the same", "tuned bridge", await against(tuned, burst, "ms", 9));
  compare("the same", "naive bridge", await against(naive, burst, "ms", 3));
  await memory("its peak memory", burst);
  await memory("the same, with a reader stalled for 3 s", burst, { stallMs: 3000 });
  compare(
    "One line alone, agent to bb",
    "tuned bridge",
    await paired(
      9,
      () => latency(ours),
      () => latency(tuned),
    ),
    undefined,
    "µs",
  );
  compare(
    "Bridge start to the `initialize` answer",
    "`node -e 0`",
    await paired(41, () => startUp(ours), bareNode),
  );
}
