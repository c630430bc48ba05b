// bb's tools, as an agent reaches them through the bridge's own endpoint on loopback.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, test } from "vitest";
import { readJson } from "../support/plugins.js";
import { script, told, usePuppet } from "../support/puppet.js";

const stage = usePuppet({
  dialect: [{ when: { type: "refused" }, result: { id: "=event.id", denied: true } }],
  agent: { args: [["--mcp", "=mcp.url"]], env: { TOKEN: "=mcp.token" } },
});
const dynamicTools = [{ name: "stamp", description: "Stamps.", inputSchema: { type: "object" } }];

async function start() {
  const chat = await stage.start({ dynamicTools });
  const { args, env } = await told(chat);
  return { chat, args, url: args[1], token: env.TOKEN };
}

async function connect({ url, token }) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
  return client;
}

test("a call goes to bb and back, and shows as one row", async () => {
  const endpoint = await start();
  const { chat } = endpoint;
  const agent = await connect(endpoint);
  expect((await agent.listTools()).tools).toEqual(dynamicTools);
  chat.answer = ({ arguments: args }) => ({
    success: true,
    contentItems: [{ type: "inputText", text: `stamped ${args.text}` }],
  });
  await chat.begin(
    script(
      { type: "call", id: "c", name: "mcp__bb__stamp" },
      { type: "result", id: "c" },
      { type: "text", text: "Go" },
    ),
  );
  await chat.delta(({ text }) => text === "Go");
  expect((await agent.callTool({ name: "stamp", arguments: { text: "it" } })).content).toEqual([
    { type: "text", text: "stamped it" },
  ]);
  await chat.client.stop(chat.thread, "interrupt");
  expect(await chat.ending()).toBe(
    'reply: Go\ntool: bb.stamp {"text":"it"} [completed]\n  │ stamped it\nturn interrupted\n',
  );
  expect(readJson(stage.root, "package.json").dependencies).toHaveProperty(
    "@modelcontextprotocol/sdk",
  );
});

test("no token, another thread's token and an undeclared tool are refused", async () => {
  const [mine, other] = [await start(), await start()];
  expect(new URL(mine.url).hostname).toBe("127.0.0.1");
  expect(mine.args.join()).not.toContain(mine.token);
  expect((await fetch(mine.url, { method: "POST", body: "{}" })).status).toBe(401);
  await expect(connect({ ...mine, token: other.token })).rejects.toMatchObject({ code: 401 });
  await mine.chat.begin("[]");
  expect(await (await connect(mine)).callTool({ name: "other" })).toMatchObject({ isError: true });
  expect(mine.chat.requests).toEqual([]);
});

test("the endpoint ends with its thread, and a pending call with its turn", async () => {
  const endpoint = await start();
  const { chat } = endpoint;
  chat.answer = () => new Promise(() => {});
  await chat.begin("[]");
  const call = (await connect(endpoint))
    .callTool({ name: "stamp" })
    .catch(() => ({ isError: true }));
  await chat.client.until("the call", () => chat.requests[0]);
  await chat.client.stop(chat.thread, "interrupt");
  expect((await call).isError).toBe(true);
  expect(chat.client.messages.map(({ method }) => method)).toContain("notifications/cancelled");
  await expect(connect(endpoint)).rejects.toThrow("fetch failed");
});

test("with no tools on offer there is no endpoint", async () => {
  expect((await told(await stage.start())).args).toEqual([]);
});

test("a call that waits is heard from, so that the agent does not give up", async () => {
  const endpoint = await start();
  const { chat } = endpoint;
  let onprogress;
  const progress = new Promise((resolve) => (onprogress = resolve));
  chat.answer = () => progress.then(() => ({ success: true, contentItems: [] }));
  await chat.begin("[]");
  const agent = await connect(endpoint);
  expect(
    await agent.callTool({ name: "stamp" }, undefined, { onprogress, timeout: 5000 }),
  ).toMatchObject({ isError: false });
});

test("a request from a web page is refused, even with the token", async () => {
  const { url, token } = await start();
  const headers = { authorization: `Bearer ${token}`, origin: "https://example.com" };
  expect((await fetch(url, { method: "POST", headers, body: "{}" })).status).toBe(403);
});

test("tools that are added, changed and removed reach the agent", async () => {
  const chat = await stage.start();
  const offered = async (...names) => {
    chat.session.dynamicTools = names.map((name) => ({ ...dynamicTools[0], name }));
    await chat.open(chat.thread);
    const { args, env } = await told(chat);
    if (args.length === 0) return [];
    const { tools } = await (await connect({ url: args[1], token: env.TOKEN })).listTools();
    return tools.map(({ name }) => name);
  };
  expect([await offered("a"), await offered("b"), await offered()]).toEqual([["a"], ["b"], []]);
});

test("a call that the agent refuses by itself still gets its row, once", async () => {
  const { chat } = await start();
  const refused = { type: "refused", id: "c" };
  const steps = [
    { type: "call", id: "c", name: "mcp__bb__stamp" },
    refused,
    refused,
    { type: "done" },
  ];
  expect(await chat.say(script(...steps))).toBe(
    "tool: mcp__bb__stamp {} [denied]\nturn completed\n",
  );
});
