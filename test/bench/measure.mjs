import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const CLI = resolve("dist/create-bb-provider.cjs");

/** Extra certificates more than double Node's start-up, and would hide everything else. */
export const env = {
  ...process.env,
  NODE_EXTRA_CA_CERTS: undefined,
  NODE_COMPILE_CACHE: undefined,
};

const root = mkdtempSync(join(tmpdir(), "create-bb-provider-bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));
export const folder = () => mkdtempSync(join(root, "b-"));

export const median = (values) =>
  values.toSorted((left, right) => left - right)[values.length >> 1];

/** Milliseconds for a whole Node process. */
export function time(args, cwd) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, {
    cwd,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed:\n${stderr}`);
  return performance.now() - start;
}

export const bareNode = () => time(["-e", "0"]);

/** Runs the two in turn, so that both meet the same machine. The ratio is the median of the pairs'. */
export async function paired(runs, ours, baseline) {
  const pairs = [];
  for (let run = 0; run < runs; run++) pairs.push([await ours(), await baseline()]);
  const of = (pick) => median(pairs.map(pick));
  return {
    ours: of(([value]) => value),
    baseline: of(([, value]) => value),
    ratio: of(([left, right]) => left / right),
  };
}

export const round = (value) => (value < 10 ? value.toPrecision(2) : value.toFixed(0));

export function row(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

export function heading(...cells) {
  console.log();
  row(...cells);
  row(...cells.map(() => "---"));
}

/** A row for something that may cost at most `limit` times its baseline. */
export function compare(what, against, { ours, baseline, ratio }, limit, unit = "ms") {
  const say = (value) =>
    (limit ?? ratio) < 1 ? `${(1 / value).toFixed(1)}x as fast` : `${value.toFixed(2)}x`;
  row(
    what,
    `${round(ours)} ${unit}`,
    `${against}: ${round(baseline)} ${unit}`,
    say(ratio),
    limit ? `${say(limit)}${ratio <= limit ? "" : " (MISSED)"}` : "",
  );
}

/** A row for what `prepare` gives at one size, and at ten times that. */
export async function scale(what, sizes, prepare) {
  const [small, large] = [await prepare(1), await prepare(10)];
  const { ours, baseline, ratio } = await paired(3, large, small);
  row(what, sizes, `${round(baseline)} ms`, `${round(ours)} ms`, `${ratio.toFixed(1)}x`);
}
