// One turn: calls the model until it stops asking for tools. A turn can be stopped at any `await`
// or `yield`, so at each of them the history is one that a strict service accepts.
import { setTimeout as sleep } from "node:timers/promises";
import { parseJson } from "../runtime/index.js";
import type { Agent, AgentTurn, Dictionary } from "../runtime/index.js";
import { Answer } from "./answer.js";
import type { ToolCall } from "./answer.js";
import { chunksOf, ServiceError } from "./service.js";

const MAX_MODEL_CALLS = 50;
const MAX_RETRIES = 3;
const LONGEST_WAIT_MS = 60_000;

const image = (url: string): Dictionary => ({ type: "image_url", image_url: { url } });
/** `choices` makes a dialect that has no row for such an event pass over it. */
const event = (type: string, fields: object): object => ({ type, ...fields, choices: [] });

export const chatAgent: Agent = async function* (turn) {
  const { prompt } = turn;
  const images = prompt.images.map(({ mimeType, base64 }) =>
    image(`data:${mimeType};base64,${base64}`),
  );
  const text = prompt.text.trim() ? [{ type: "text", text: prompt.text }] : [];
  let unsent = [{ role: "user", content: images.length > 0 ? [...text, ...images] : prompt.text }];
  try {
    for (let count = 0; count < MAX_MODEL_CALLS; count++) {
      const answer = new Answer();
      yield* callModel(turn, unsent, answer);
      const calls = answer.calls();
      if (answer.finishReason === "content_filter")
        throw new ServiceError({
          message: "The service's content filter stopped the reply.",
          code: "content_filter",
        });
      if (calls.length === 0) return yield { type: "done" };
      const shown = yield* runTools(turn, answer, calls);
      unsent = shown.length > 0 ? [{ role: "user", content: shown.map(image) }] : [];
    }
    yield {
      type: "error",
      message: `The model still wanted tools after ${MAX_MODEL_CALLS} calls.`,
    };
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    const { message, status, code, waitMs } = error;
    yield { type: "error", message, status, code, waitMs };
  }
};

/** `kept` is saved with the session, so a resumed or forked thread has its history. */
function historyOf({ kept }: AgentTurn): Dictionary[] {
  return (kept.messages ??= []);
}

/** `unsent` joins the history only once the service has taken it, or the user has stopped the turn. */
async function* callModel(
  turn: AgentTurn,
  unsent: Dictionary[],
  answer: Answer,
): AsyncGenerator<object> {
  const { options, env, signal, bbTools } = turn;
  const history = historyOf(turn);
  const tools = bbTools.list.map(({ name, description, inputSchema }) => ({
    type: "function",
    function: { name, description, parameters: inputSchema },
  }));
  const system = options.instructions ? [{ role: "system", content: options.instructions }] : [];
  const body = {
    model: options.model,
    messages: [...system, ...history.flatMap(mended), ...unsent],
    reasoning_effort: options.reasoningLevel === "none" ? undefined : options.reasoningLevel,
    tools: tools.length > 0 ? tools : undefined,
    stream: true,
    stream_options: { include_usage: true },
  };
  const start = history.length;
  const end = history.push(...unsent);
  let hasShown = false;
  for (let retries = 0; ; retries++) {
    try {
      for await (const chunk of chunksOf(env, body, signal)) {
        const delta = answer.add(chunk);
        const message = answer.message([]);
        if (message) history[end] = message;
        hasShown ||= Boolean(
          delta.content ?? delta.reasoning_content ?? chunk.choices?.[0]?.delta?.tool_calls,
        );
        const isCutOff = chunk.choices?.[0]?.finish_reason === "length";
        if (delta.content ?? delta.reasoning_content) yield { choices: [{ delta }] };
        if (isCutOff) yield { choices: [{ delta: {}, finish_reason: "length" }] };
      }
      if (answer.finishReason === "content_filter" && !answer.content) history.length = start;
      if (answer.usage) yield { choices: [], usage: answer.usage };
      return;
    } catch (error) {
      if (signal.aborted || !(error instanceof ServiceError)) throw error;
      const waitMs = error.waitMs ?? 500 * 2 ** retries;
      if (hasShown || retries >= MAX_RETRIES || waitMs > LONGEST_WAIT_MS || !mayPass(error)) {
        if (!answer.content) history.length = start;
        throw error;
      }
      yield event("retry", { message: error.message, status: error.status });
      await sleep(waitMs, undefined, { signal });
    }
  }
}

function mayPass({ status, code, message }: ServiceError): boolean {
  if (status === undefined)
    return (
      message.startsWith("The connection failed") || /overload|server_error/.test(String(code))
    );
  return code !== "insufficient_quota" && (status >= 500 || [408, 409, 429].includes(status));
}

/** Gives the images that the tools returned, which only a user's message can carry. */
async function* runTools(
  turn: AgentTurn,
  answer: Answer,
  calls: ToolCall[],
): AsyncGenerator<object, string[]> {
  const history = historyOf(turn);
  if (answer.message([])) history.pop();
  const results = calls.map(({ id }) => ({
    role: "tool",
    tool_call_id: id,
    content: "The user stopped the turn before this call had a result.",
  }));
  history.push(answer.message(calls) ?? {}, ...results);
  const images: string[] = [];
  for (const [index, result] of results.entries()) {
    const { name, args } = calls[index] as ToolCall;
    if (!args) {
      result.content = "The call did not run, because its arguments were not a whole JSON object.";
      yield event("notice", {
        message: `The model's call to ${name} did not run: its arguments could not be read.`,
      });
      continue;
    }
    turn.signal.throwIfAborted();
    const { text, imageUrls } = await turn.bbTools.call(name, args);
    turn.signal.throwIfAborted();
    result.content =
      text ||
      (imageUrls.length > 0
        ? "The result is an image, in the next message."
        : "The tool gave no output.");
    images.push(...imageUrls);
  }
  return images;
}

/** Version 0.1.0 could save messages that make a strict service refuse every later request. */
function mended(message: Dictionary, at: number, history: Dictionary[]): Dictionary[] {
  const { role, content, tool_calls: calls } = message;
  if (role === "assistant" && !content && !calls) return [];
  if (Array.isArray(content))
    return [{ ...message, content: content.filter((part) => part.text !== "") }];
  if (role === "tool" && !message.tool_call_id) {
    const asked = history.findLastIndex((each, index) => index < at && each.tool_calls);
    return [{ ...message, tool_call_id: `call_${asked}_${at - asked - 1}` }];
  }
  const whole = calls?.map((call: Dictionary, index: number) => ({
    ...call,
    id: call.id ?? `call_${at}_${index}`,
    function: {
      ...call.function,
      arguments: JSON.stringify(parseJson(call.function.arguments) ?? {}),
    },
  }));
  return [{ ...message, tool_calls: whole }];
}
