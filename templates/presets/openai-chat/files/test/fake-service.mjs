// A Chat Completions endpoint on loopback. It goes by the last message:
//   use TOOL   calls that tool     status N  answers with that error    cut  breaks off
//   hang       never ends          say nothing  gives no text           anything else is counted
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const server = createServer(async (request, response) => {
  if (request.url === "/v1/models")
    return response.end(JSON.stringify({ data: [{ id: "fake-1" }] }));
  const { messages } = await json(request);
  const { role, content } = messages.at(-1);
  const text = typeof content === "string" ? content : JSON.stringify(content);
  const [word, argument] = text.split(" ");
  if (word === "status") {
    return response
      .writeHead(Number(argument), { "retry-after": "0" })
      .end(JSON.stringify({ error: { message: "Refused.", code: "no" } }));
  }

  const send = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  const say = (delta, reason = null) =>
    send({ choices: [{ index: 0, delta, finish_reason: reason }] });
  say({ role: "assistant" });
  if (text === "hang") return;
  if (text === "cut") return response.end();
  if (word === "use") {
    say({
      tool_calls: [{ index: 0, id: "call-1", function: { name: argument, arguments: '{"n"' } }],
    });
    say({ tool_calls: [{ index: 0, function: { arguments: ":1}" } }] });
  } else if (text !== "say nothing") {
    say({ reasoning_content: "Counting." });
    say({ content: `Message ${messages.length} ` });
    say({ content: `from the ${role}: ${text}` });
  }
  say({}, "stop");
  send({ choices: [], usage: { prompt_tokens: 20, completion_tokens: 7 } });
  response.end("data: [DONE]\n\n");
});

server.listen(0, "127.0.0.1", () => {
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  console.log(JSON.stringify({ OPENAI_BASE_URL: url, OPENAI_API_KEY: "dummy-key" }));
});
process.stdin.resume().on("end", () => process.exit());
