// One answer of the model, put together from its chunks as services really send them.
import { isRecord, parseJson, toList, toText } from "../runtime/index.js";
import type { Dictionary, Loose } from "../runtime/index.js";

export interface ToolCall {
  id: string;
  name: string;
  /** Undefined if they cannot be read. Such a call must not run. */
  args?: Dictionary;
  /** As it goes back to the service. */
  saved: Dictionary;
}

interface CallSoFar {
  id?: string;
  index?: unknown;
  name: string;
  text: string;
  /** What the service attached to it, such as a signature. */
  extras: Dictionary;
}

const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text", "thinking"];

function attach(target: Dictionary, fields: Dictionary): void {
  for (const [key, value] of Object.entries(fields)) {
    if (value === null || value === undefined || key === "__proto__") continue;
    const isPiece =
      Array.isArray(value) || (typeof value === "string" && REASONING_FIELDS.includes(key));
    target[key] = isPiece && target[key]?.concat ? target[key].concat(value) : value;
  }
}

export class Answer {
  content = "";
  finishReason?: string;
  /** Some services repeat a running count in every chunk, so only the last one counts. */
  usage?: Dictionary;
  private readonly extras: Dictionary = {};
  private readonly pieces: CallSoFar[] = [];

  /** Gives the chunk's text and reasoning, under OpenAI's and DeepSeek's names for them. */
  add(chunk: Dictionary): { content?: string; reasoning_content?: string } {
    const choice = chunk.choices?.[0] ?? {};
    const {
      role: _,
      content,
      refusal,
      tool_calls: calls,
      ...extras
    } = choice.delta ?? choice.message ?? {};
    this.usage = chunk.usage ?? choice.usage ?? this.usage;
    this.finishReason = choice.finish_reason || this.finishReason;
    attach(this.extras, extras);
    for (const call of toList(calls)) this.addCall(call);
    const blocks = toList(content);
    const text = [...blocks.map((block) => block?.text ?? block), refusal]
      .filter((part) => typeof part === "string")
      .join("");
    const thoughts = [
      ...REASONING_FIELDS.map((field) => extras[field]),
      toList(extras.reasoning_details)
        .map((detail) => detail?.text ?? detail?.summary ?? "")
        .join(""),
      blocks.map((block) => toText(block?.thinking) ?? "").join(""),
    ];
    this.content += text;
    return {
      content: text || undefined,
      reasoning_content: thoughts.find((thought) => thought && typeof thought === "string"),
    };
  }

  /** Call it once the answer is whole. */
  calls(): ToolCall[] {
    const ids = new Set<string>();
    return this.pieces.map(({ id: given, name, text, extras }) => {
      const id = given && !ids.has(given) ? given : `call_${crypto.randomUUID().slice(0, 18)}`;
      ids.add(id);
      const isCutOff = this.finishReason === "length";
      const parsed = text.trim() === "" && !isCutOff ? {} : parseJson(text);
      const args = isRecord(parsed) ? parsed : undefined;
      const sent = { name: name || "unnamed", arguments: JSON.stringify(args ?? {}) };
      return { id, name, args, saved: { ...extras, id, type: "function", function: sent } };
    });
  }

  /** For the history. Undefined if it would be empty, which strict services refuse. */
  message(calls: ToolCall[]): Dictionary | undefined {
    const content = this.content.trim() ? this.content : null;
    if (content === null && calls.length === 0) return undefined;
    const saved = calls.length > 0 ? calls.map((call) => call.saved) : undefined;
    return { ...this.extras, role: "assistant", content, tool_calls: saved };
  }

  private addCall(piece: Loose): void {
    const { id, index, type: _, function: given, ...extras } = piece ?? {};
    const name = toText(given?.name) ?? "";
    let call = this.pieces.findLast(
      (each) => (index ?? each.index) === each.index && (!id || !each.id || id === each.id),
    );
    // With no ids, a name after whole arguments is all that marks the next call.
    if (!call || (!id && name && call.name && parseJson(call.text) !== undefined))
      this.pieces.push((call = { index, name: "", text: "", extras: {} }));
    call.id ||= toText(id);
    call.name = name === call.name ? name : call.name + name;
    call.text += isRecord(given?.arguments)
      ? JSON.stringify(given.arguments)
      : (given?.arguments ?? "");
    attach(call.extras, extras);
  }
}
