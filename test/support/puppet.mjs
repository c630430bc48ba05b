// An agent that does what each prompt says. A prompt's last line is a JSON list of steps: a step
// with a `type` is printed, and any other is one of the actions below.
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const args = process.argv.slice(2);
const write = async (data, stream = process.stdout) => stream.write(data) || once(stream, "drain");
const print = (event) => write(`${JSON.stringify(event)}\n`);
const inbox = [];
const heard = [];

const actions = {
  raw: (text) => write(text),
  bytes: (list) => write(Buffer.from(list)),
  stderr: (text) => write(`${text}\n`, process.stderr),
  sleep: (ms) => sleep(ms),
  exit: (code) => process.exit(code),
  kill: (signal) => process.kill(process.pid, signal),
  version: () => write(`${process.env.VERSION}\n`),
  deaf: () => process.stdin.pause(),
  orphan() {
    const pid = execSync("setsid sleep 100 >/dev/null 2>&1 </dev/null & echo $!");
    return print({ type: "whole", text: String(pid).trim() });
  },
  closeStdin() {
    process.stdin.destroy();
    closeSync(0);
  },
  async repeat([count, text, stream]) {
    for (let done = 0; done < count; done++) await write(text, process[stream ?? "stdout"]);
  },
  stubborn() {
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => {});
    setInterval(() => {}, 1000);
  },
  children() {
    const start = (detached) =>
      spawn("sh", ["-c", "trap '' TERM INT; exec sleep 100"], { detached, stdio: "inherit" }).pid;
    return print({ type: "text", text: JSON.stringify([process.pid, start(false), start(true)]) });
  },
  /** Waits for a message that is not a prompt, and says it. */
  async listen() {
    while (inbox.length === 0) await sleep(5);
    await print({ type: "whole", text: JSON.stringify(inbox.shift()) });
  },
  tell: () => actions.tellAs("whole"),
  tellAs(type) {
    const files = process.env.PUPPET_FILE && readFileSync(process.env.PUPPET_FILE, "utf8");
    return print({
      type,
      text: JSON.stringify({ pid: process.pid, args, env: process.env, heard, files }),
    });
  },
};

async function perform(text) {
  heard.push(text);
  const script = text.split("\n").findLast((line) => line.trim().startsWith("["));
  for (const step of script ? JSON.parse(script) : [{ tell: true }, { type: "done" }]) {
    const [action] = Object.keys(step);
    await (step.type ? print(step) : actions[action](step[action]));
  }
}

if (args.includes("lost-session")) {
  console.error("no such session");
  process.exit(1);
}
if (args.includes("--prompt")) await perform(args[args.indexOf("--prompt") + 1]);

let rest = "";
process.stdin.setEncoding("utf8").on("data", (chunk) => {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop();
  for (const message of lines.map((line) => JSON.parse(line))) {
    if (message.type === "prompt") void perform(message.text);
    else inbox.push(message);
  }
});
