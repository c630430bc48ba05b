// Gives bb's tools to an agent CLI, as an MCP server on loopback that lives as long as the agent.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { ToolAnswer } from "../contract/sink.js";
import { isRecord, messageOf } from "../values.js";
import type { Loose } from "../values.js";
import type { McpEndpoint } from "./cli.js";
import type { BbTools } from "./transport.js";

const HEARTBEAT_MS = 15_000;

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export async function serveBbTools(tools: BbTools): Promise<McpEndpoint> {
  // Loaded here, so that a bridge with no tools to serve starts without them.
  const { createServer } = await import("node:http");
  const { randomBytes, timingSafeEqual } = await import("node:crypto");
  const handle = await createHandler(tools);
  const token = randomBytes(32).toString("hex");
  const expected = Buffer.from(`Bearer ${token}`);
  const server = createServer((request, response) => {
    const given = Buffer.from(request.headers.authorization ?? "");
    const isAuthorized = given.length === expected.length && timingSafeEqual(given, expected);
    const { origin } = request.headers;
    // A web page can reach loopback by rebinding a name of its own.
    if (origin !== undefined && origin !== ownOrigin()) response.writeHead(403).end();
    else if (!isAuthorized) response.writeHead(401).end();
    else if (request.method !== "POST") response.writeHead(405, { allow: "POST" }).end();
    else
      handle(request, response).catch(() =>
        response.headersSent ? response.destroy() : response.writeHead(400).end(),
      );
  });
  const ownOrigin = (): string => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await new Promise<void>((resolve, reject) =>
    server.on("error", reject).listen(0, "127.0.0.1", resolve),
  );
  return {
    url: `${ownOrigin()}/mcp`,
    token,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

async function createHandler(tools: BbTools): Promise<Handler> {
  try {
    const { Server } = await import("@modelcontextprotocol/sdk/server/index.js");
    const http = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
    const { json } = await import("node:stream/consumers");
    const types = await import("@modelcontextprotocol/sdk/types.js");
    return async (request, response) => {
      const server = new Server({ name: "bb", version: "1.0.0" }, { capabilities: { tools: {} } });
      server.setRequestHandler(types.ListToolsRequestSchema, () => ({
        tools: tools.list.map(({ name, description, inputSchema }) => ({
          name,
          description,
          inputSchema: { ...(isRecord(inputSchema) ? inputSchema : {}), type: "object" },
        })),
      }));
      server.setRequestHandler(
        types.CallToolRequestSchema,
        async ({ params }, { sendNotification }) => {
          // A tool may wait for a person, and agents give up on a call that is silent.
          const progressToken = params["_meta"]?.progressToken;
          let progress = 0;
          const beat = (): void => {
            if (progressToken === undefined) return;
            const news = { progressToken, progress: ++progress };
            sendNotification({ method: "notifications/progress", params: news }).catch(() => {});
          };
          const timer = setInterval(beat, HEARTBEAT_MS);
          beat();
          const answer = await tools
            .call(params.name, params.arguments)
            .finally(() => clearInterval(timer));
          return { isError: answer.failed, content: toContent(answer) };
        },
      );
      const message: Loose = await json(request);
      // A stream answers at once and is kept alive, where a plain answer would keep the client waiting.
      const enableJsonResponse = message?.method !== "tools/call";
      const transport = new http.StreamableHTTPServerTransport({ enableJsonResponse });
      response.on("close", () => void server.close());
      await server.connect(transport);
      await transport.handleRequest(request, response, message);
    };
  } catch (error) {
    const advice = "Run npm install in the plugin's folder, then reload the plugin.";
    throw new Error(`bb's tools cannot be served: ${messageOf(error)}. ${advice}`, {
      cause: error,
    });
  }
}

function toContent({ text, imageUrls }: ToolAnswer): object[] {
  const images = imageUrls.map((url) => {
    const [header, mimeType] = /^data:([^;,]+);base64,/.exec(url) ?? [];
    return header
      ? { type: "image", mimeType, data: url.slice(header.length) }
      : { type: "text", text: url };
  });
  return [{ type: "text", text }, ...images];
}
