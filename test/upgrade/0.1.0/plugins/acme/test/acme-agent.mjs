#!/usr/bin/env node
// A fake acme-agent. It runs nothing, and goes by the last line of a prompt:
//   run COMMAND   asks first, then prints some output; "run false" exits with 1
//   look up WORD  uses a tool            say nothing  ends the turn with no output
//   hang          waits for a steer      rate limit   is refused
// Anything else is greeted.

const print = (event) => process.stdout.write(`${JSON.stringify(event)}\n`);
const commands = new Map();
let calls = 0;

function finish(...pieces) {
  for (const text of pieces) print({ type: "text", text });
  if (commands.size === 0) print({ type: "done", usage: { input: 12, output: 5 } });
}

function prompt({ text }) {
  const request = text.split("\n").at(-1);
  const id = `call-${++calls}`;
  if (request.startsWith("run ")) {
    commands.set(id, request.slice(4));
    print({ type: "text", text: "I will run that." });
    print({ type: "command", id, command: commands.get(id) });
  } else if (request.startsWith("look up ")) {
    const word = request.slice(8);
    print({ type: "tool", id, name: "lookup", input: { word }, output: `${word}: a fine word.` });
    finish("Found it.");
  } else if (request === "rate limit") {
    print({ type: "error", code: "rate_limit", message: "Too many requests." });
  } else if (request === "say nothing") {
    finish();
  } else if (request !== "hang") {
    finish("Hello from Acme. ", `You said: ${request}`);
  }
}

function decision({ id, allow }) {
  const code = commands.get(id) === "false" ? 1 : 0;
  commands.delete(id);
  if (!allow) return finish("I did not run it.");
  for (const text of code ? [] : ["README.md\n", "src\n"]) print({ type: "output", id, text });
  print({ type: "exit", id, code });
  finish(code ? "It failed." : "Done.");
}

let rest = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop();
  for (const message of lines.map((line) => JSON.parse(line))) {
    if (message.type === "decision") decision(message);
    else prompt(message);
  }
}
