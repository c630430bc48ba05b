// Yours to edit. One scripted turn. The dialect in provider.yaml says what each event means.
import { once } from "node:events";
import { join } from "node:path";
import type { Agent } from "./runtime/index.js";

const STAMP = "echo_stamp";

type Event =
  | { type: "call"; id: string; name: string; input: object }
  | { type: "output"; id: string; text: string }
  | { type: "result"; id: string; text?: string; exitCode?: number }
  | { type: "text"; text: string; parent?: string }
  | { type: "receipt"; receipt: object }
  | { type: "done"; input: number; output: number };

function* call(
  name: string,
  input: object,
  during: Event[] = [],
  result: object = {},
): Generator<Event> {
  yield { type: "call", id: name, name, input };
  yield* during;
  yield { type: "result", id: name, ...result };
}

export const agent: Agent<Event> = async function* (turn) {
  const { session, options, settings, env, bbTools } = turn;
  const { text } = turn.prompt;
  if (text === "/noop") return yield { type: "done", input: 0, output: 0 };
  if (text === "/wait") return void (await once(turn.signal, "abort"));

  const rows = [
    call(
      "shell",
      { command: `echo ${JSON.stringify(text)}` },
      [{ type: "output", id: "shell", text: `${text}\n` }],
      { exitCode: 0 },
    ),
    call("read", { path: join(session.cwd, "README.md") }),
    call("search", { query: text, path: session.cwd }),
    call("delegate", { task: "Say it once more" }, [{ type: "text", text, parent: "delegate" }]),
    call("plan", { steps: ["Listen", "Repeat"].map((step) => ({ step, status: "completed" })) }),
    call("echo_noop", {}),
  ];
  for (const row of rows) yield* row;

  const canStamp = bbTools.list.some(({ name }) => name === STAMP);
  const stamp = canStamp ? await bbTools.call(STAMP, { text }) : undefined;
  // A payload that breaks the kind's schema, for seeing what bb does with one.
  const itemCount = text.includes("malformed-receipt") ? "many" : rows.length + Number(canStamp);
  yield { type: "receipt", receipt: { prompt: text, itemCount, shouted: settings.shout } };

  const greeting = env.BB_ECHO_PROVIDER_GREETING;
  const lines = [
    `echo: ${settings.shout ? text.toUpperCase() : text}`,
    `options: shout=${settings.shout} model=${options.provider.model ?? options.model} mode=${options.promptMode ?? "normal"}`,
    ...(greeting ? [`greeting: ${greeting}`] : []),
    ...(stamp ? [stamp.text] : []),
  ];
  for (const [index, line] of lines.entries())
    yield { type: "text", text: index > 0 ? `\n${line}` : line };
  yield { type: "done", input: text.length, output: lines.join("\n").length };
};
