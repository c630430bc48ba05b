// A scripted model on loopback, in the three streaming APIs that the agents speak.
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readBody } from "node:stream/consumers";

let calls = 0;

function chatCompletions({ text, call }, send) {
  const chunk = (choices, usage) =>
    send({ id: "c", object: "chat.completion.chunk", model: "mock-model", choices, usage });
  const toolCall = call && {
    index: 0,
    id: `call_${++calls}`,
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(call.args) },
  };
  chunk([
    { index: 0, delta: { role: "assistant", content: text, tool_calls: toolCall && [toolCall] } },
  ]);
  chunk([{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }]);
  chunk([], {
    prompt_tokens: 120,
    completion_tokens: 30,
    total_tokens: 150,
    prompt_tokens_details: { cached_tokens: 20 },
  });
  send("[DONE]");
}

function responses({ text, call }, send) {
  const event = (type, fields) => send({ type, ...fields }, type);
  const item = call
    ? {
        type: "function_call",
        call_id: `call_${++calls}`,
        name: call.name,
        namespace: call.namespace,
        arguments: JSON.stringify(call.args),
      }
    : {
        type: "message",
        id: `msg_${++calls}`,
        role: "assistant",
        content: [{ type: "output_text", text }],
      };
  const usage = {
    input_tokens: 120,
    input_tokens_details: { cached_tokens: 20 },
    output_tokens: 30,
    total_tokens: 150,
  };
  event("response.created", { response: { id: "r" } });
  event("response.output_item.done", { item });
  event("response.completed", { response: { id: `r${calls}`, usage } });
}

function generateContent({ text, call }, send) {
  const parts = [call ? { functionCall: { name: call.name, args: call.args } } : { text }];
  const usageMetadata = {
    promptTokenCount: 120,
    cachedContentTokenCount: 20,
    candidatesTokenCount: 30,
    totalTokenCount: 150,
  };
  send({
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata,
  });
}

/** Each request takes the next step of `script`: `{ text }`, `{ call }` or `{ status }`. */
export async function startModel() {
  const model = { script: [], requests: [], count: 0 };
  const server = createServer(async (request, response) => {
    const body = await readBody(request);
    const api = [
      [/chat\/completions/, chatCompletions],
      [/responses/, responses],
      [/GenerateContent/, generateContent],
    ].find(([path]) => path.test(request.url))?.[1];
    if (!api) return void response.writeHead(404).end();
    // Side requests, such as for a title, offer no tools and are not part of the script.
    const isMain = body.includes('"tools"');
    // A reviewer is asked for a verdict in JSON, and says yes to everything.
    const isReview = /"outcome"/.test(body) && /"json_schema"/.test(body);
    model.count++;
    if (isMain) model.requests.push(body);
    const step = (isReview && { text: '{"outcome":"allow"}' }) ||
      (isMain && (model.script[0]?.status ? model.script[0] : model.script.shift())) || {
        text: "All done.",
      };
    if (step.status) {
      const error = step.error ?? { code: step.status, message: "Refused by the script." };
      return void response
        .writeHead(step.status, { "content-type": "application/json" })
        .end(JSON.stringify({ error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    api(step, (data, name) =>
      response.write(
        `${name ? `event: ${name}\n` : ""}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`,
      ),
    );
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}`, close });
}
