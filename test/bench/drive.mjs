// Drives a bundled bridge with as little work of its own as it can.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { CLI, env, folder, time } from "./measure.mjs";

const BOOTSTRAP = resolve("templates/testing/host/bootstrap.mjs");
const options = { permissionMode: "full" };

export async function bundled(entry) {
  const outfile = join(folder(), "host.mjs");
  await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    nodePaths: [resolve("node_modules")],
  });
  return outfile;
}

export function pluginOf(...args) {
  const parent = folder();
  time([CLI, "bench", ...args], parent);
  return join(parent, "bench");
}

/** A folder for the PATH, in which `command` is this shell script. */
export function agentOf(command, script) {
  const bin = folder();
  writeFileSync(join(bin, command), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return bin;
}

export function fileOf(lines) {
  const file = join(folder(), "lines.jsonl");
  writeFileSync(
    file,
    lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join(""),
  );
  return file;
}

export function startBridge(bundle, bin, more = {}) {
  const child = spawn(process.execPath, [BOOTSTRAP, bundle, folder()], {
    env: { ...env, ...more, PATH: `${bin}:${env.PATH}` },
    stdio: ["pipe", "pipe", "inherit"],
  });
  let waiting;
  let tail = Buffer.alloc(0);
  child.stdout.on("data", (chunk) => {
    if (
      chunk.includes(waiting.text) ||
      Buffer.concat([tail, chunk.subarray(0, 40)]).includes(waiting.text)
    )
      waiting.done(performance.now());
    tail = chunk.subarray(-40);
  });
  /** Gives the moment at which `text` came. */
  const until = (text) => {
    tail = Buffer.alloc(0);
    let timer;
    return new Promise((done, fail) => {
      waiting = { text, done };
      timer = setTimeout(() => fail(new Error(`The bridge never said ${text}.`)), 60_000);
    }).finally(() => clearTimeout(timer));
  };
  const request = (method, params, text = '"result"') => {
    child.stdin.write(`${JSON.stringify({ id: 1, method, params })}\n`);
    return until(text);
  };
  return {
    child,
    until,
    initialize: () => request("initialize", { protocolVersion: 2 }),
    open: () => request("thread/start", { threadId: "thr", cwd: bin, options }),
    turn: (text = '"turn.boundary","status":"completed"') =>
      request(
        "turn/start",
        {
          threadId: "thr",
          input: [{ type: "text", text: "go" }],
          clientRequestId: "creq_2222222222",
          options,
        },
        text,
      ),
    peakMiB: () =>
      Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) / 1024,
    /** Of all its threads, so the compiler and the garbage collector count. */
    cpuMs: () =>
      readdirSync(`/proc/${child.pid}/task`)
        .map((task) => readFileSync(`/proc/${child.pid}/task/${task}/schedstat`, "utf8"))
        .reduce((sum, stats) => sum + Number.parseInt(stats) / 1e6, 0),
    async close() {
      child.stdin.end();
      await once(child, "close");
    },
  };
}

/** One whole turn: its milliseconds, the bridge's CPU time in it, and the bridge's peak memory. */
export async function runTurn(bundle, bin, { stallMs = 0, ...more } = {}) {
  const bridge = startBridge(bundle, bin, more);
  await bridge.open();
  if (stallMs) setTimeout(() => bridge.child.stdout.resume(), stallMs, bridge.child.stdout.pause());
  const [before, start] = [bridge.cpuMs(), performance.now()];
  const ms = (await bridge.turn()) - start;
  const result = { ms, cpuMs: bridge.cpuMs() - before, peakMiB: bridge.peakMiB() };
  await bridge.close();
  return result;
}
