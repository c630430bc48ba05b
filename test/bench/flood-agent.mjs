// Answers every request, and after a prompt pours out a file. Usage: node flood-agent.mjs FILE [--http]
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";

const [, , file, mode] = process.argv;
const flood = readFileSync(file);

if (mode === "--http") {
  let stream;
  const server = createServer((request, response) => {
    if (request.url === "/events") return (stream = response).writeHead(200).flushHeaders();
    response.end("{}");
    stream.write(flood);
  }).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/`));
} else {
  const result = { protocolVersion: 1, sessionId: "s", stopReason: "end_turn" };
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method } = JSON.parse(line);
    if (method === "session/prompt") process.stdout.write(flood);
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  }
}
