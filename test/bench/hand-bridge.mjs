// What two hand-written acme bridges share: one write for each chunk, and backpressure.
import { spawn } from "node:child_process";

/** `toDeltas` gives the JSON of a chunk's deltas, and calls `reply` with what the agent is owed. */
export function handBridge(toDeltas) {
  let agent;
  let rest = "";
  function onChunk(chunk) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    let replies = "";
    const deltas = toDeltas(lines, (line) => (replies += line));
    if (replies) agent.stdin.write(replies);
    const message = `{"jsonrpc":"2.0","method":"thread/delta","params":{"threadId":"thr","deltas":${deltas}}}\n`;
    if (process.stdout.write(message)) return;
    agent.stdout.pause();
    process.stdout.once("drain", () => agent.stdout.resume());
  }
  return {
    handleLine(raw) {
      const { id, method } = JSON.parse(raw);
      if (method === "thread/start") {
        agent = spawn("acme-agent");
        agent.stdout.setEncoding("utf8").on("data", onChunk);
      }
      if (method === "turn/start") agent.stdin.write("{}\n");
      process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, result: {} })}\n`);
    },
    onClose: () => process.exit(),
  };
}
