// The baselines: acme's bridge as one would first write it, and one that only splits and parses.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { z } from "zod";

const send = (message) =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const emit = (...deltas) => send({ method: "thread/delta", params: { threadId: "thr", deltas } });
const boundary = { kind: "turn.boundary", status: "completed" };
const [id, text] = [z.string(), z.string()];
const line = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text }),
  z.object({ type: z.literal("command"), id, command: text }),
  z.object({ type: z.literal("output"), id, text }),
  z.object({ type: z.literal("exit"), id, code: z.number().int() }),
  z.object({ type: z.literal("done"), usage: z.object({ input: z.number(), output: z.number() }) }),
]);
const commands = new Map();
let agent;

function onLine(raw) {
  const { data: event } = line.safeParse(JSON.parse(raw));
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

function onlyParse(stdout) {
  let rest = "";
  stdout.setEncoding("utf8").on("data", (chunk) => {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    for (const raw of lines) if (JSON.parse(raw).type === "done") emit(boundary);
  });
}

export const experimental_providerBridge = {
  handleLine(raw) {
    const request = JSON.parse(raw);
    if (request.method === "thread/start") {
      agent = spawn("acme-agent");
      if (process.env.ONLY_PARSE) onlyParse(agent.stdout);
      else createInterface({ input: agent.stdout }).on("line", onLine);
    }
    if (request.method === "turn/start") agent.stdin.write("{}\n");
    send({ id: request.id, result: {} });
  },
  onClose: () => process.exit(),
};
