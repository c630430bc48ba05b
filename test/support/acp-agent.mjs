// An ACP agent that does what each prompt says, as a JSON list of steps. $FAKE sets its answers to
// other requests, and each line that it is sent is added to the file $HEARD.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const fake = JSON.parse(process.env.FAKE ?? "{}");
const print = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (fields, sessionId = "s1") =>
  print({ method: "session/update", params: { sessionId, update: fields } });
const say = (text) =>
  update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const waiting = new Map();
let prompt;

const answers = {
  initialize: { result: { protocolVersion: 1, agentCapabilities: fake.can } },
  "session/new": { result: { sessionId: "s1", ...fake.session } },
  ...fake.answers,
};

const actions = {
  say,
  update: (fields) => update(fields, fields.session),
  print,
  sleep,
  exit: (code) => process.exit(code),
  answer: (message) => print({ id: prompt, ...message }),
  stop: (stopReason) => print({ id: prompt, result: { stopReason } }),
  /** Under the prompt's own id, unless it is given one. It then says the answer. */
  async ask({ id = prompt, method = "session/request_permission", ...params }) {
    print({ id, method, params: { sessionId: "s1", ...params } });
    const { result, error } = await new Promise((resolve) => waiting.set(id, resolve));
    say(JSON.stringify(result?.outcome ?? error.code));
  },
};

async function perform(steps = []) {
  for (const step of steps)
    for (const [name, value] of Object.entries(step)) await actions[name](value);
}

appendFileSync(process.env.HEARD, `${JSON.stringify({ args: process.argv.slice(2) })}\n`);
createInterface({ input: process.stdin }).on("line", async (line) => {
  appendFileSync(process.env.HEARD, `${line}\n`);
  const { id, method, params, ...message } = JSON.parse(line);
  if (!method) return waiting.get(id)?.(message);
  if (method === "session/cancel") return actions.stop("cancelled");
  if (method === "session/prompt") {
    prompt = id;
    const { text } = params.prompt[0];
    return perform(
      text.startsWith("[") ? JSON.parse(text) : [{ say: "Hello." }, { stop: "end_turn" }],
    );
  }
  const { first, ...answer } = answers[method] ?? { result: {} };
  await perform(first);
  print({ id, ...answer });
});
