// A model on loopback that does what a check has scripted. aimock speaks each API; this server in
// front of it reads each request whole, and chooses the answer.
import { once } from "node:events";
import { createServer } from "node:http";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import type { ChatCompletionRequest, FixtureResponse } from "@copilotkit/aimock";
import { parseJson } from "../../templates/runtime/values.js";
import { toolsIn } from "./tools.js";
import type { Call, Tool } from "./tools.js";

/** What each answer reports. */
export const TOKENS = { input: 120, output: 30 };

const usage = {
  prompt_tokens: TOKENS.input,
  input_tokens: TOKENS.input,
  promptTokenCount: TOKENS.input,
  completion_tokens: TOKENS.output,
  output_tokens: TOKENS.output,
  candidatesTokenCount: TOKENS.output,
};

/** Gives undefined if the model is offered no tool to do it with. */
export type Step = (tools: Tool[], request: string) => Call | undefined;

export class ScriptedModel {
  /** The body of each request for an answer. */
  readonly requests: string[] = [];
  /** Each request that offers tools takes the next. */
  steps: Step[] = [];
  /** What it says when it has no step left. */
  reply = "All done.";
  /** What it says when it is asked for JSON. */
  verdict = "{}";
  refusal?: { status: number; message: string; times: number };
  /** No request is answered before this has settled. */
  held?: Promise<void>;
  private readonly answers = new Map<string | undefined, FixtureResponse>();
  private readonly mock = new LLMock({ logLevel: "silent", journalMaxEntries: 1 });
  private readonly server: Server = createServer((request, response) =>
    this.serve(request, response).catch(() => response.destroy()),
  );

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async start(): Promise<this> {
    const response = (request: ChatCompletionRequest): FixtureResponse =>
      this.answers.get(request["_context"]) ?? { content: this.reply };
    // Text comes in pieces. A call comes whole, so that the paths in it can be masked.
    this.mock.addFixtures([
      {
        match: { predicate: (request) => "toolCalls" in response(request) },
        response,
        chunkSize: 1e6,
      },
      { match: { predicate: () => true }, response, chunkSize: 8 },
    ]);
    await Promise.all([this.mock.start(), once(this.server.listen(0, "127.0.0.1"), "listening")]);
    return this;
  }

  /** Forgets the script of a turn that is over. */
  reset(): void {
    Object.assign(this, { steps: [], refusal: undefined, held: undefined });
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await this.mock.stop();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url = "" } = request;
    const body = method === "POST" ? await readText(request) : undefined;
    const id = crypto.randomUUID();
    let call: Call | undefined;
    if (body && !/count_?tokens|embed/i.test(url)) {
      this.requests.push(body);
      await this.held;
      if (response.destroyed) return;
      call = this.refusal?.times ? undefined : this.nextCall(body);
      this.answers.set(id, this.answer(body, call));
    }
    const headers = { "content-type": "application/json", "x-aimock-context": id };
    const answer = await fetch(this.mock.url + url, { method, headers, body });
    const text = await answer.text();
    const kept = [...answer.headers].filter(([name]) => /^(content-type|retry-after)$/.test(name));
    // aimock has no field for the group that a tool is in.
    const name = `"name":${JSON.stringify(call?.name)}`;
    response
      .writeHead(answer.status, Object.fromEntries(kept))
      .end(call?.group ? text.replaceAll(name, `${name},"namespace":"${call.group}"`) : text);
  }

  /** A request for a title, a summary or a verdict is not the agent's next step. */
  private nextCall(body: string): Call | undefined {
    const tools = wantsJson(body) ? [] : toolsIn(parseJson(body)?.tools);
    while (tools.length > 0 && this.steps.length > 0) {
      const call = this.steps.shift()?.(tools, body);
      if (call) return call;
    }
    return undefined;
  }

  private answer(body: string, call: Call | undefined): FixtureResponse {
    const { refusal } = this;
    if (refusal?.times) {
      refusal.times--;
      return {
        status: refusal.status,
        error: { message: refusal.message, type: "invalid_request_error" },
      };
    }
    if (call)
      return { toolCalls: [{ name: call.name, arguments: JSON.stringify(call.args) }], usage };
    return { content: wantsJson(body) ? this.verdict : this.reply, usage };
  }
}

function wantsJson(body: string): boolean {
  return /"type":"json_(schema|object)"|"responseMimeType":"application\/json"/.test(body);
}
