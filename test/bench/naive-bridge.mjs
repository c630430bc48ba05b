// acme's bridge as one would first write it: readline, zod, and one write for each line.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { parseLine } from "./checks.mjs";

const send = (message) =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const emit = (...deltas) => send({ method: "thread/delta", params: { threadId: "thr", deltas } });
const boundary = { kind: "turn.boundary", status: "completed" };
const commands = new Map();
let agent;

function onLine(raw) {
  const event = parseLine(raw);
  const key = { providerItemId: event.id };
  if (event.type === "command")
    commands.set(event.id, { type: "command", command: event.command, cwd: "/" });
  const item = commands.get(event.id);
  if (event.type === "text")
    emit({
      kind: "item.textDelta",
      key: { channel: "reply" },
      channel: "agentMessage",
      text: event.text,
    });
  else if (event.type === "command") emit({ kind: "item.open", key, item });
  else if (event.type === "output")
    emit({ kind: "item.outputDelta", key, channel: "command", text: event.text });
  else if (event.type === "exit")
    emit({ kind: "item.close", key, item, status: "completed", exitCode: event.code });
  else emit(boundary);
}

export const experimental_providerBridge = {
  handleLine(raw) {
    const request = JSON.parse(raw);
    if (request.method === "thread/start") {
      agent = spawn("acme-agent");
      createInterface({ input: agent.stdout }).on("line", onLine);
    }
    if (request.method === "turn/start") agent.stdin.write("{}\n");
    send({ id: request.id, result: {} });
  },
  onClose: () => process.exit(),
};
