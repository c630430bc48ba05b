// Yours to edit. One turn: calls the model until it stops asking for tools.
import { dataOf, errorOf, request } from "./api.js";
import type { Agent, AgentTurn } from "./runtime/transport/module.js";
import { parseJson } from "./runtime/values.js";
import type { Dictionary } from "./runtime/values.js";

const MAX_MODEL_CALLS = 50;

interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export const agent: Agent = async function* (turn) {
  const { prompt, kept, bbTools } = turn;
  // `kept` is saved with the session, so a resumed or forked thread has its history.
  const history: Dictionary[] = (kept.messages ??= []);
  const images = prompt.images.map(({ mimeType, base64 }) => ({
    type: "image_url",
    image_url: { url: `data:${mimeType};base64,${base64}` },
  }));
  history.push({
    role: "user",
    content: images.length > 0 ? [{ type: "text", text: prompt.text }, ...images] : prompt.text,
  });

  for (let count = 0; count < MAX_MODEL_CALLS; count++) {
    const answer = yield* callModel(turn, history);
    if (!answer) return;
    const { content, calls } = answer;
    const results: Dictionary[] = [];
    for (const { id, function: call } of calls) {
      const { text } = await bbTools.call(call.name, parseJson(call.arguments));
      results.push({ role: "tool", tool_call_id: id, content: text });
    }
    // Added together, as the API refuses a history in which a call has no result.
    history.push(
      { role: "assistant", content, tool_calls: calls.length > 0 ? calls : undefined },
      ...results,
    );
    if (calls.length === 0) return yield { type: "done" };
  }
  yield { type: "error", message: `The model still wanted tools after ${MAX_MODEL_CALLS} calls.` };
};

async function* callModel(
  { options, env, signal, bbTools }: AgentTurn,
  history: Dictionary[],
): AsyncGenerator<object, { content: string; calls: ToolCall[] } | undefined> {
  const tools = bbTools.list.map(({ name, description, inputSchema }) => ({
    type: "function",
    function: { name, description, parameters: inputSchema },
  }));
  const body = JSON.stringify({
    model: options.model,
    messages: options.instructions
      ? [{ role: "system", content: options.instructions }, ...history]
      : history,
    reasoning_effort: options.reasoningLevel === "none" ? undefined : options.reasoningLevel,
    tools: tools.length > 0 ? tools : undefined,
    stream: true,
    stream_options: { include_usage: true },
  });
  const response = await request(env, "/chat/completions", { method: "POST", body, signal });
  if (!response.ok) return void (yield { ...(await errorOf(response)), type: "error" });

  let content = "";
  let isFinished = false;
  const calls = new Map<number, ToolCall>();
  for await (const data of dataOf(response)) {
    const chunk = parseJson(data);
    if (chunk?.error) return void (yield { ...chunk.error, type: "error" });
    const { delta, finish_reason: reason } = chunk?.choices?.[0] ?? {};
    isFinished ||= data === "[DONE]" || Boolean(reason);
    content += delta?.content ?? "";
    for (const { index, id, function: piece } of delta?.tool_calls ?? []) {
      const call = calls.get(index) ?? {
        id,
        type: "function",
        function: { name: piece?.name, arguments: "" },
      };
      call.function.arguments += piece?.arguments ?? "";
      calls.set(index, call);
    }
    if (chunk) yield chunk;
  }
  if (!isFinished) throw new Error("The stream ended before the model had finished.");
  return { content, calls: [...calls.values()] };
}
