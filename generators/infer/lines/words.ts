// The meanings of field names and type words. Nothing here belongs to any one agent.

export function wordsOf(text: string): string[] {
  return text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

/** The same few keys come on every line. */
const spellings = new Map<string, string>();

/** A key in one spelling: `toolCallId` and `tool-call-id` both give "tool_call_id". */
export function plain(key: string): string {
  let spelling = spellings.get(key);
  if (spelling === undefined) spellings.set(key, (spelling = wordsOf(key).join("_")));
  return spelling;
}

const any = (words: string): RegExp =>
  new RegExp(`(?:^| )(?:${words.replaceAll(" ", "|")})(?: |$)`);

/** Tested against a node's context: the words of its path and of the type fields above it. */
export const MEANS = {
  user: any("user human prompt"),
  assistant: any(
    "assistant agent ai model bot reply answer response say speak speech text message msg token tokens chunk content final",
  ),
  reasoning: any("reasoning reason thinking think thought thoughts analysis reflection"),
  tool: any(
    "tool tools toolcall function fn call calls command cmd exec execution execute shell bash action invoke invocation run job task operation patch file todo search mcp observation",
  ),
  stream: any("delta chunk token tokens partial stream streaming fragment part piece append"),
  start: any(
    "start started starting begin began open opened created request requested use invoke running pending progress",
  ),
  finish: any(
    "end ended done complete completed finish finished result results return returned exit exited stop stopped close closed final response observation idle bye",
  ),
  progress: any("output stdout stderr delta chunk update updated progress partial log data"),
  error: any("error errors err fail failed failure fatal exception abort aborted panic"),
  notice: any("warn warning retry retrying notice"),
  aside: any(
    "system init log debug info status config ping heartbeat hello ready banner meta metadata stats usage queue session control ui permission approval progress",
  ),
  step: any("step round iteration"),
  interrupt: any("interrupt abort cancel stop"),
  session: any("session thread conversation chat convo"),
  usage: any("usage token tokens tok stats cost metrics count counts"),
};

/** Tested against one key, spelt as `plain` gives it. */
export const KEYS = {
  type: /^(type|kind|event|evt|ev|e|t|k|op|tag|topic|method|subtype|role|object|channel|speaker|author|from|source|what|session_update|\w+_(type|kind)|event_name)$/,
  stage: /^(status|state|phase|stage|step|finish_reason|stop_reason)$/,
  outcome: /^((\w+_)?(status|reason)|state|outcome|subtype|result|why)$/,
  isLast: /^(is_)?(done|final|finished|last|complete|completed|eot)$/,
  id: /^((\w+_)?(id|ref|uid|uuid)|call|cid|tid|handle|key|n|seq|index)$/,
  sessionId: /^((session|thread|conversation|chat|convo?|sess)(_(id|key|uuid|ref|token))?|sid)$/,
  parentId: /^parent_(tool|call)\w*$/,
  name: /^((tool|function|fn|action|call|tool_call)_?name|name|tool|function|fn|action|tool_kind)$/,
  input: /^((tool_|raw_|action_|call_)?(input|inputs|args|arguments|params|parameters)|with)$/,
  command: /^(commands?|cmds?|cmdline|command_line|argv|script|shell|sh|run)$/,
  text: /^((\w+_)?(text|delta|content|chunk|token|message|thinking|reasoning|thought|answer|reply|response)|msg|body|value|data|result|output|summary|fragment|piece|part|say|txt|final|markdown|md|[sdtvc])$/,
  output:
    /^((\w+_)?(output|result|stdout|content|text)|out|response|observation|value|data|body|chunk|delta|stderr|message|log|line)$/,
  exitCode: /^((exit|return)_?(code|status)|code|rc|exit|status)$/,
  problem: /^((\w+_)?(message|errors?)|msg|reason|detail|description|text|result|content)$/,
  path: /^((\w+_)?(path|file|filename)s?|target)$/,
};

export const UUID: RegExp = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

/** Made for one run, so that a draft must not hold it. */
export const looksLikeId = (text: string): boolean =>
  /\d{4}|(?=[a-f]{0,7}\d)[\da-f]{8}|\d[a-z]{1,9}\d[a-z]{1,9}\d/i.test(text);

export const isWord = (value: unknown): value is string =>
  typeof value === "string" && /^[A-Za-z][\w.:/-]{0,59}$/.test(value) && !looksLikeId(value);

export const PENDING =
  /^(in.?progress|running|start(ed|ing)?|begin|pending|open|call(ing)?|partial|streaming|delta|update|progress|output|tool.?(calls?|use)|requested)$/i;
export const SUCCESS =
  /^(success(ful)?|succeeded|ok|okay|complete(d)?|done|finished|end|stop|end.?turn|result)$/i;
export const FAILURE = /^(err|fail|abort|cancel|denied|reject|fatal|timeout)|err(?=or)|fail/i;
