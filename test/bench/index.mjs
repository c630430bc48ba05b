// `npm run bench [generator] [bridge] [scaling]` prints the tables of docs/benchmarks.md. Linux only.
import { cpus } from "node:os";
import { benchBridge } from "./bridge.mjs";
import { benchGenerator } from "./generator.mjs";
import { heading } from "./measure.mjs";
import { benchScaling } from "./scaling.mjs";

const wanted = process.argv.slice(2);
const wants = (name) => wanted.length === 0 || wanted.includes(name);

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}`);
if (wants("generator") || wants("bridge")) heading("What", "Measured", "Baseline", "Ratio", "Goal");
if (wants("generator")) await benchGenerator();
if (wants("bridge")) await benchBridge();
if (wants("scaling")) {
  heading("What", "Sizes", "Small", "Ten times that", "Growth");
  await benchScaling();
}
