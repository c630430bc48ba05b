// A small agent that answers requests: as JSON-RPC on stdio, or with `--http` as a server. A prompt
// is a JSON list of steps. One with a `type` is an event, and any other is an action below.
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text as readBody } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const [, , mode, port = 0] = process.argv;
const { SECRET } = process.env;
const streams = [];
const print = (message) => console.log(JSON.stringify(message));
const emit = (event) =>
  mode === "--http"
    ? streams.forEach((stream) =>
        stream.write(`: a comment\r\ndata: ${JSON.stringify(event)}\r\n\r\n`),
      )
    : print(event);

const actions = {
  sleep,
  exit: (code) => process.exit(code),
  drop: () => streams.forEach((stream) => stream.destroy()),
  tell: () =>
    emit({
      type: "text",
      text: JSON.stringify({ pid: process.pid, port: server?.address().port }),
    }),
  leak: (size) =>
    SECRET.match(new RegExp(`.{1,${size}}`, "g")).forEach((text) => emit({ type: "text", text })),
};

async function perform(text) {
  for (const step of JSON.parse(text))
    await (step.type ? emit(step) : actions[Object.keys(step)[0]](Object.values(step)[0]));
}

/** Gives the result, or throws. */
async function handle(name, params) {
  if (name === "open") return { id: params.chat ?? "a chat/1" };
  if (name === "say") return void setImmediate(perform, params.text);
  if (name === "models") return ["big"];
  if (name === "fork") return { id: `${params.chat} copied` };
  if (name === "reply")
    return perform(JSON.stringify([{ type: "text", text: `ok: ${params.ok}` }, { type: "done" }]));
  if (name === "steer" && !params.text.includes("Too late")) return void perform(params.text);
  // The turn's end overtakes the refusal.
  if (name === "steer") await perform('[{"type":"done"},{"sleep":50}]');
  throw new Error(`Refused: ${name}`);
}

const server =
  mode === "--http"
    ? createServer(async (request, response) => {
        if (request.headers.authorization !== `Bearer ${SECRET}`)
          return response.writeHead(401).end();
        if (request.url === "/events")
          return streams.push(response.writeHead(200)) && response.flushHeaders();
        const [, name, chat] = request.url.split("/").map(decodeURIComponent);
        await handle(name, { chat, ...JSON.parse((await readBody(request)) || "{}") }).then(
          (result) => response.end(JSON.stringify(result)),
          ({ message }) => response.writeHead(409).end(JSON.stringify({ message })),
        );
      }).listen(
        port,
        "127.0.0.1",
        () => port || console.error(`Listening on http://127.0.0.1:${server.address().port}/`),
      )
    : void createInterface({ input: process.stdin }).on("line", (line) => {
        const { id, method, params, result } = JSON.parse(line);
        if (!method) return handle("reply", result);
        return handle(method, params ?? {}).then(
          (answer) => print({ id, result: answer ?? null }),
          ({ message }) => print({ id, error: { code: -32600, message } }),
        );
      });
