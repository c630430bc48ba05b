// Stands in for your agent in tests, and in `try` until the real one is installed. It runs nothing.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";

const { values } = parseArgs({ options: { resume: { type: "string" } }, strict: false });
const print = (event) => console.log(JSON.stringify(event));

function finish(text) {
  if (text) print({ type: "text", text });
  print({ type: "done", inputTokens: 12, outputTokens: 5 });
}

print({ type: "session", id: values.resume ?? randomUUID() });
for await (const line of createInterface({ input: process.stdin })) {
  const { type, text, id, allow } = JSON.parse(line);
  if (type === "decision") {
    if (allow) print({ type: "result", id, output: "README.md\n", exitCode: 0 });
    finish(allow ? "There is one file." : "I did not run it.");
  } else if (text.startsWith("run ")) {
    print({ type: "call", id: "call-1", tool: "shell", input: { command: text.slice(4) } });
  } else if (text !== "hang") {
    finish(text === "say nothing" ? "" : `You said: ${text}`);
  }
}
