import { z } from "zod/v3";
import { ERROR_CATEGORIES } from "../../templates/runtime/timeline/problems.js";
import {
  field,
  hookName,
  iconName,
  identifier,
  kindName,
  strict,
  tint,
  value,
  word,
} from "./fields.js";

export const look = {
  label: strict({
    pending: value.describe("While it runs."),
    completed: value.describe("Once it has finished."),
  })
    .optional()
    .describe("The row's heading."),
  icon: iconName.optional(),
  suppress: field("Start collapsed."),
  tint: tint.optional().describe("The row's colour."),
};

export const presentation = strict({
  ...look,
  title: field("One line beside the label."),
  detail: field("Up to 280 characters of Markdown."),
  badge: strict({
    icon: iconName,
    label: value.describe("The badge's text. The badge is left out when this is absent."),
    hint: field("Its tooltip."),
    tone: word(["neutral", "destructive"]).optional().describe("Its colour."),
  })
    .optional()
    .describe("A small mark on the row."),
}).describe("How the row looks, where the usual look will not do.");

export const ROW_KINDS = [
  "command",
  "read",
  "search",
  "fileChange",
  "web",
  "plan",
  "delegation",
] as const;

export const tool = strict({
  command: field("Makes it a command row: the command line, as text or a list of words."),
  cwd: field("The command's folder. By default, the workspace."),
  read: field("Makes it a file read: the path."),
  search: strict({
    query: field("The pattern."),
    path: field("Where it looks."),
    mode: word(["content", "path", "list"])
      .optional()
      .describe("In files (the default), in their names, or a listing."),
  })
    .optional()
    .describe("Makes it a search."),
  fileChange: field(
    "Makes it an edit: `{ path, kind, oldText, newText, diff, movePath }`, or a list of those.",
  ),
  web: strict({ query: field("For a web search."), url: field("For a fetch.") })
    .optional()
    .describe("Makes it a web search or fetch."),
  plan: field(
    "Makes it a plan: a list of `{ step, status }`. Usual status words, and true and false, are understood.",
  ),
  delegation: strict({
    label: field("What the subagent was asked to do."),
    childTurn: z.boolean().optional().describe("Show its work as a turn of its own."),
  })
    .optional()
    .describe("Makes it a subagent. Rows with `parent` go inside it."),
  text: field("Replaces the result's text."),
  exitCode: field("Replaces the result's exit code."),
  failed: field("Replaces the result's `failed`."),
  denied: field("Replaces the result's `denied`."),
  presentation: presentation.optional(),
});

const textVerb = strict({
  id: field("Text under a new id starts a new message."),
  delta: field("The next piece."),
  snapshot: field("All of the text so far."),
  whole: field("The final text. It replaces what was streamed and closes the message."),
  close: field("True closes the message."),
});

const call = {
  id: field("The agent's id for the call. Without ids, results go to the oldest open call."),
  name: field("The tool's name: a key of `tools`, or any other for a generic row."),
  input: field("Its arguments, which `tools` reads as `input`."),
  patch: word(["early", "start", "update"])
    .optional()
    .describe(
      "With requests: the fields of `input` are laid over the call's, in any order, and an ended call stays ended. `early` shows no row yet, and `update` opens none for an id that an earlier turn has used.",
    ),
};

const problem = {
  message: value.describe("What the user reads."),
  detail: field("More text, shown under it."),
  category: word([...ERROR_CATEGORIES, "session-lost"])
    .optional()
    .describe("The kind of error."),
  status: field("An HTTP status, from which the category follows."),
  code: field("The agent's own error code."),
};

const extension = strict({
  kind: kindName.describe("A key of `extensions`."),
  payload: value.describe("The data, at most 64 KiB."),
});

const verb = <Schema extends z.ZodTypeAny>(
  schema: Schema,
  description: string,
): z.ZodOptional<Schema> => schema.optional().describe(description);

/** In the order in which they run. */
export const verbs = {
  set: verb(z.record(identifier, value), "Remembers values in `vars` until the turn ends."),
  keep: verb(
    z.record(identifier, value),
    "Remembers values in `kept`, which is saved with the session.",
  ),
  session: field("The agent's own session id, which becomes `session.resumeId`."),
  ready: field("True ends the handshake. If any row says this, prompts wait for it."),
  send: field(
    "A message to send to the agent now. `{ result }` or `{ error }` answers its request.",
  ),
  title: field("A name for the thread."),
  checkpoint: field("An id at which a later fork can start."),
  reasoning: verb(textVerb, "The agent's reasoning."),
  message: verb(textVerb, "The agent's reply."),
  call: verb(strict(call), "A tool call starts. Said again for the same id, it updates the call."),
  output: verb(
    strict({
      id: call.id,
      delta: field("The next piece."),
      snapshot: field("All of the output so far."),
    }),
    "A running call prints something.",
  ),
  approve: verb(
    strict({
      ...call,
      id: field("The call that needs permission. Without it, the request gets a row of its own."),
      reason: field("Why the agent asks."),
      alwaysAsk: field(
        "True if it is meant for the user, so that the bridge never allows it unasked.",
      ),
      remember: field(
        "True offers to allow it for this session. The bridge then allows that very command or call, or an edit to those files, while the mode stays the same.",
      ),
      reply: value.describe(
        "The message to send back, or the result of a JSON-RPC request. It can read `allowed`, and `cancelled` for a turn that is over.",
      ),
    }),
    "The agent waits for permission.",
  ),
  ask: verb(
    strict({
      questions: value.describe(
        "A list of `{ id, prompt, label, multiple, options: [{ label, value, description }] }`.",
      ),
      reply: value.describe(
        "The message to send back. It can read `allowed`, `answers` and `choices`.",
      ),
    }),
    "The agent waits for answers.",
  ),
  result: verb(
    strict({
      ...call,
      name: field("With a name, this also stands for a call that was never announced."),
      text: field("What it returned. By default, what it printed."),
      failed: field("True if it failed."),
      denied: field("True if it was not allowed to run."),
      exitCode: field("A command's exit code. Any but 0 is a failure."),
      data: field("Anything else, for `tools` to read as `result.data`."),
    }),
    "A call ends.",
  ),
  item: verb(extension, "Adds a row of one of the plugin's own kinds."),
  state: verb(extension, "Replaces one of the plugin's own thread states."),
  hook: hookName.describe("Calls a function in src/hooks.ts, which has these same verbs."),
  compacted: field("True marks that the agent has compacted its context."),
  usage: verb(
    strict({
      per: z
        .enum(["call", "turn", "session"])
        .optional()
        .describe("What the numbers cover. By default, the turn."),
      input: field("Input tokens, cached ones included."),
      cached: field("How many of those were read from the cache."),
      cacheWrite: field("How many of those were written to the cache."),
      output: field("Output tokens, reasoning included."),
      reasoning: field("How many of those were reasoning."),
      cost: field("What it cost, as a number."),
      currency: field("The cost's currency. By default, USD."),
      contextUsed: field(
        "Tokens in the context now. With `per: call`, input plus output by default.",
      ),
      contextSize: field("The size of the context window."),
    }),
    "Token counts and cost.",
  ),
  rateLimit: verb(
    strict({
      status: word(["allowed", "warning", "blocked"]).optional().describe("By default, blocked."),
      resetsInMs: field("Milliseconds until it resets."),
      resetsAt: field("When it resets: an ISO date, or seconds or milliseconds since 1970."),
      reason: field("Which limit it is."),
    }),
    "The state of the quota.",
  ),
  warn: verb(
    strict({ ...problem, retry: field("True if the agent is trying again.") }),
    "A notice that ends nothing.",
  ),
  fail: verb(
    strict({
      ...problem,
      grace: field("Milliseconds in which a retry or new content takes the failure back."),
      fatal: field("True ends the agent at once, as when it cannot keep to the mode."),
    }),
    "The turn fails. With the category `session-lost`, the prompt is run again in a new session.",
  ),
  end: verb(word(["completed", "failed", "interrupted"]), "The turn ends. The first ending wins."),
};

const scalar = z.union([z.string(), z.number().finite(), z.boolean(), z.null()]);

const flatRow = strict({
  on: z
    .enum(["line", "text", "stderr", "exit", "answer", "error"])
    .optional()
    .describe(
      "A JSON line or event (the default), another line of stdout, a line of stderr, the process's end, or the result or the error that answers a request.",
    ),
  when: z
    .record(z.union([scalar, z.array(scalar).min(1)]))
    .optional()
    .describe(
      "Dotted paths, and the value that each must have. A list means any of them; null means absent.",
    ),
  if: z.string().optional().describe("An expression that must also be true."),
  each: z
    .string()
    .optional()
    .describe("A list to loop over as `it`: with `rows` if there are any, else with the verbs."),
  parent: field("The id of the delegation call that this row's work belongs to."),
  ...verbs,
});

export type Row = z.infer<typeof flatRow> & { rows?: Row[] };

export const row: z.ZodType<Row> = z.lazy(() => nestedRow);

const nestedRow = flatRow.extend({
  rows: z
    .array(row)
    .min(1)
    .optional()
    .describe("Rows to try after this one's verbs. The first that matches wins."),
});

export type Verb = keyof typeof verbs;
export const VERBS = Object.keys(verbs) as Verb[];
