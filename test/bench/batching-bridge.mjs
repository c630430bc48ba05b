// acme's bridge as a careful author writes it: each line is checked and gives a delta.
import { parseLine } from "./checks.mjs";
import { handBridge } from "./hand-bridge.mjs";

const label = { pending: "Running command", completed: "Ran command" };
const commands = new Map();

function toDelta(event, reply) {
  const { type, id, text } = event;
  if (type === "text")
    return { kind: "item.textDelta", key: { channel: "reply" }, channel: "agentMessage", text };
  if (type === "done") return { kind: "turn.boundary", status: "completed" };
  const key = { providerItemId: id };
  if (type === "command") {
    const item = { type, command: event.command, cwd: "/" };
    const presentation = { label, icon: { glyph: "Terminal" }, title: event.command };
    commands.set(id, { item, presentation, aggregatedOutput: "" });
    reply(`${JSON.stringify({ type: "decision", id, allow: true })}\n`);
    return { kind: "item.open", key, item, presentation };
  }
  const row = commands.get(id);
  if (type === "output") {
    row.aggregatedOutput += text;
    return { kind: "item.outputDelta", key, channel: "command", text };
  }
  commands.delete(id);
  return { kind: "item.close", key, status: "completed", exitCode: event.code, ...row };
}

export const experimental_providerBridge = handBridge((lines, reply) =>
  JSON.stringify(lines.map((line) => toDelta(parseLine(line), reply))),
);
