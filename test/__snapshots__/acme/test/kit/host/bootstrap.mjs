// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Runs a bundled bridge the way that bb does. Usage: node bootstrap.mjs BUNDLE DATA_FOLDER [TRACE]
import { pathToFileURL } from "node:url";

const [bundle, dataDir, traceFile] = process.argv.slice(2);
if (traceFile) {
  const { subscribe } = await import("node:diagnostics_channel");
  const { appendFileSync } = await import("node:fs");
  subscribe("bb-provider:agent", (record) =>
    appendFileSync(traceFile, `${JSON.stringify(record)}\n`),
  );
}

const { experimental_providerBridge: bridge } = await import(pathToFileURL(bundle).href);
const { handleLine, start, onClose, onSigterm, onSigint } = bridge;
start?.({ dataDir });

let rest = "";
process.stdin.setEncoding("utf8").on("data", (text) => {
  const lines = text.split("\n");
  lines[0] = rest + lines[0];
  rest = lines.pop();
  for (const line of lines) handleLine(line);
});
process.stdin.on("end", () => onClose?.());
if (onSigterm) process.on("SIGTERM", () => onSigterm());
if (onSigint) process.on("SIGINT", () => onSigint());
