// One load of commands and text, as each transport carries it.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "yaml";
import { agentOf, bundled, fileOf, pluginOf, runTurn } from "./drive.mjs";
import { folder, scale } from "./measure.mjs";

const { provider, tools, dialect } = parse(
  readFileSync("templates/presets/acme/provider.yaml", "utf8"),
);

/** Each round: twenty pieces of text, then a command that prints twice. */
function rounds(count, { text, command, output, exit }) {
  return Array.from({ length: count }, (_, round) => [
    ...Array.from({ length: 20 }, (__, word) => text(`word ${word} `)),
    command(`call-${round}`, `make target-${round}`),
    output(`call-${round}`, "compiling\n"),
    output(`call-${round}`, "linking\n"),
    exit(`call-${round}`),
  ]).flat();
}

const plain = (count) => [
  ...rounds(count, {
    text: (text) => ({ type: "text", text }),
    command: (id, command) => ({ type: "command", id, command }),
    output: (id, text) => ({ type: "output", id, text }),
    exit: (id) => ({ type: "exit", id, code: 0 }),
  }),
  { type: "done" },
];

const update = (sessionUpdate, fields) => ({
  jsonrpc: "2.0",
  method: "session/update",
  params: { sessionId: "s", update: { sessionUpdate, ...fields } },
});

const acp = (count) =>
  rounds(count, {
    text: (text) => update("agent_message_chunk", { content: { type: "text", text } }),
    command: (toolCallId, title) =>
      update("tool_call", { toolCallId, title, kind: "execute", rawInput: { command: title } }),
    output: (toolCallId, text) =>
      update("tool_call_update", {
        toolCallId,
        content: [{ type: "content", content: { type: "text", text } }],
      }),
    exit: (toolCallId) => update("tool_call_update", { toolCallId, status: "completed" }),
  });

const promptAs = (request) => ({ request, params: { text: "=prompt.text" } });
const ofAcme = { tools, dialect: dialect.map((row) => ({ ...row, approve: undefined })) };
const TRANSPORTS = {
  "JSON-RPC": [
    { transport: "process", protocol: "jsonrpc", send: { prompt: promptAs("session/prompt") } },
    ofAcme,
    plain,
  ],
  HTTP: [
    {
      transport: "http",
      args: ["--http"],
      env: { SECRET: "=server.secret" },
      server: { events: "/events" },
      send: { prompt: promptAs("POST /prompt") },
    },
    ofAcme,
    (count) => plain(count).map((event) => `data: ${JSON.stringify(event)}\n`),
  ],
  ACP: [{ transport: "acp" }, {}, acp],
};

export async function benchTransports() {
  for (const [name, [agent, table, linesOf]] of Object.entries(TRANSPORTS)) {
    const file = join(folder(), "spec.yaml");
    const spec = {
      specVersion: 1,
      provider: { id: provider.id, name, permissionModes: ["full"] },
      agent: { command: "flood", ...agent },
      ...table,
    };
    writeFileSync(file, JSON.stringify(spec));
    const bundle = await bundled(join(pluginOf("--spec", file), "src/host.ts"));
    await scale(`${name} bridge`, "24,000 and 240,000 events", (factor) => {
      const flood = `${resolve("test/bench/flood-agent.mjs")} ${fileOf(linesOf(1000 * factor))}`;
      const bin = agentOf("flood", `exec "${process.execPath}" ${flood} "$@"`);
      return async () => (await runTurn(bundle, bin)).ms;
    });
  }
}
