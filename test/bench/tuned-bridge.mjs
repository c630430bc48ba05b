// acme's bridge at its fastest: no checks, JSON written as text, and each stream's pieces joined.
import { handBridge } from "./hand-bridge.mjs";

const json = JSON.stringify;
const commands = new Map();

function toDeltas(lines, reply) {
  let deltas = "";
  let text = "";
  const printing = new Set();
  const flushOutput = (row) => {
    deltas += `,{"kind":"item.outputDelta",${row.key},"channel":"command","text":${json(row.unsent)}}`;
    row.output += row.unsent;
    row.unsent = "";
    printing.delete(row);
  };
  const flushText = () => {
    deltas += `,{"kind":"item.textDelta","key":{"channel":"reply"},"channel":"agentMessage","text":${json(text)}}`;
    text = "";
  };
  for (const line of lines) {
    const event = JSON.parse(line);
    if (event.type === "text") {
      text += event.text;
      continue;
    }
    if (text) flushText();
    if (event.type === "output") {
      const row = commands.get(event.id);
      if (row.unsent === "") printing.add(row);
      row.unsent += event.text;
    } else if (event.type === "tool") {
      const [name, args] = [json(event.name).slice(1), json(event.input)];
      const key = `"key":{"providerItemId":${json(event.id)}}`;
      const row = `${key},"presentation":{"label":{"pending":"Running ${name},"completed":"Ran ${name}},"icon":{"glyph":"Toolbox"},"title":${json(args)}},"item":{"type":"tool","tool":"${name},"args":${args}`;
      deltas += `,{"kind":"item.open",${row}}},{"kind":"item.close","status":"completed",${row},"result":${json(event.output)}}}`;
    } else if (event.type === "command") {
      const [id, command] = [json(event.id), json(event.command)];
      const key = `"key":{"providerItemId":${id}}`;
      const row = `${key},"item":{"type":"command","command":${command},"cwd":"/"},"presentation":{"label":{"pending":"Running command","completed":"Ran command"},"icon":{"glyph":"Terminal"},"title":${command}}`;
      commands.set(event.id, { key, row, output: "", unsent: "" });
      deltas += `,{"kind":"item.open",${row}}`;
      reply(`{"type":"decision","id":${id},"allow":true}\n`);
    } else if (event.type === "exit") {
      const row = commands.get(event.id);
      if (row.unsent) flushOutput(row);
      commands.delete(event.id);
      deltas += `,{"kind":"item.close","status":"completed","exitCode":${event.code},${row.row},"aggregatedOutput":${json(row.output)}}`;
    } else {
      deltas += ',{"kind":"turn.boundary","status":"completed"}';
    }
  }
  if (text) flushText();
  printing.forEach(flushOutput);
  return `[${deltas.slice(1)}]`;
}

export const experimental_providerBridge = handBridge(toDeltas);
