// Judges an unedited draft on fourteen points, by what a scripted model is known to have done.
// It reads the recordings only as text, so that it shares no guess with `infer`.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual as same } from "node:util";
import { parse } from "yaml";
import { toArguments } from "../../templates/runtime/transport/cli.js";
import { MARKED } from "../../templates/testing/transcripts/recognise.js";
import { replay } from "../../templates/testing/transcripts/replay.js";
import { parseTranscript } from "../../templates/testing/transcripts/transcript.js";
import { providerOf } from "./drafting.js";

const PROMPTS = ["Greet the team", "Greet them again", "Mend the notes", "Remove the notes"];
/** Of each model call. */
const TOKENS = { input: 1207, cached: 411, output: 53 };

export const recordingsIn = (folder) =>
  readdirSync(folder).map((name) => ({
    file: basename(name, ".jsonl"),
    lines: parseTranscript(readFileSync(join(folder, name), "utf8")),
  }));

async function play(provider, lines) {
  let saved;
  const onLine = (event, say, scope) => {
    const isMatched = provider.dialect.onLine?.(event, say, scope);
    saved ??= scope.session.resumeId;
    return isMatched;
  };
  const { entries } = await replay(
    { ...provider, dialect: { ...provider.dialect, onLine } },
    lines,
  );
  const all = (key) => lines.flatMap(({ record }) => (key in record ? [record[key]] : []));
  const of = (kind) => entries.filter((entry) => entry.kind === kind);
  return {
    saved,
    of,
    launches: all("spawn"),
    stdin: all("in"),
    exits: all("exit"),
    out: all("out").join("\n"),
    err: all("err").join("\n"),
    texts: (kind) => of(kind).map(({ text }) => text.trim()),
    rows: (type) => of("row").filter(({ row }) => row.item.type === type),
  };
}

/** Each point is true, false, or undefined where the agent's output cannot show it. */
export async function score(draft, recordings) {
  const provider = await providerOf(draft);
  const played = {};
  for (const { file, lines } of recordings) played[file] = await play(provider, lines);
  const { hello, tools, resume, denied } = played;
  const when = (isShown, judge) => (isShown ? Boolean(judge()) : undefined);

  const launch = (text, resumeId) => {
    const scope = {
      ...MARKED,
      session: { ...MARKED.session, resumeId },
      options: { ...MARKED.options, model: parse(draft).provider.models?.[0].id },
      prompt: { ...MARKED.prompt, text },
    };
    const { command, args } = provider.transport.cli;
    const stdin = [provider.send.prompt?.(scope) ?? []].flat();
    return [[command, ...toArguments(args?.(scope))], stdin];
  };
  const id = resume?.launches[1]
    .map((arg) => arg.split("=").at(-1))
    .find((arg) => !resume.launches[0].includes(arg) && resume.out.includes(`"${arg}"`));
  const printedId = /"(?:session|conversation|thread)_?id":"([^"]+)"/i.exec(hello.out)?.[1];

  const only = (rows, judge) =>
    rows.length === 1 && rows[0].outcome?.status === "completed" && judge(rows[0].row.item);
  const commands = tools.rows("command");
  const hasText = ({ outcome }, text) =>
    !tools.out.includes(text.split("\n")[0]) || outcome?.text?.includes(text);
  const hasExitCode = /(exit\w*|code|status)\W{1,6}3\b/i.test(tools.out);
  const isFailure = hasExitCode || /error|fail/i.test(tools.out);

  const counts = (run, calls) => {
    const { input, cached, output } = run.of("usage").at(-1)?.last ?? {};
    const hasCached = /\b411\b/.test(hello.out);
    return same(
      [input, cached, output],
      [TOKENS.input, hasCached ? TOKENS.cached : 0, TOKENS.output].map((count) => count * calls),
    );
  };
  const fails = (name, sign, category) => {
    const { out, err, of } = played[name];
    return when(sign.test(out + err), () =>
      same(
        of("turnEnd").map(({ status, problem }) => [status, problem?.category]),
        [["failed", category]],
      ),
    );
  };
  const isOneTurn = ([name, { of, exits }]) =>
    of("turnEnd").length === exits.length &&
    of("turnEnd").every(({ status }, at) =>
      exits[at] === 0 ? status === "completed" || /auth|rate/.test(name) : status === "failed",
    );

  return {
    prompt:
      same(launch(PROMPTS[0]), [hello.launches[0], hello.stdin]) &&
      !PROMPTS.some((prompt) => draft.includes(prompt)),
    "one turn": Object.entries(played).every(isOneTurn),
    reply:
      same(hello.texts("message"), ["Hello from the scripted model."]) &&
      same(tools.texts("message"), [
        ...(tools.out.includes("Let me") ? ["Let me look."] : []),
        "The notes are mended.",
      ]),
    reasoning: when(hello.out.includes("The user wants"), () =>
      same(hello.texts("reasoning"), ["The user wants a greeting."]),
    ),
    command: when(tools.out.includes("check.sh"), () => {
      const [good, bad] = commands;
      return (
        same(
          commands.map(({ row }) => row.item.command),
          ["cat notes.txt", "sh check.sh"],
        ) &&
        hasText(good, "alpha\nbeta") &&
        good.outcome?.status === "completed" &&
        hasText(bad, "the disk is full") &&
        !bad.outcome?.denied &&
        (!isFailure || bad.outcome?.status === "failed") &&
        (!hasExitCode || bad.outcome?.exitCode === 3)
      );
    }),
    read: when(tools.out.includes("/notes.txt"), () =>
      only(tools.rows("fileRead"), ({ path }) => path === "/workspace/notes.txt"),
    ),
    search: when(/(pattern|quer\w+)\W+beta/.test(tools.out), () =>
      only(tools.rows("search"), ({ query }) => query === "beta"),
    ),
    edit: when(tools.out.includes("gamma"), () =>
      only(
        tools.rows("fileChange"),
        ({ changes: [{ path, oldText, newText, diff }] }) =>
          path === "/workspace/notes.txt" &&
          (same([oldText, newText], ["beta", "gamma"]) || diff?.includes("gamma")),
      ),
    ),
    usage: when(/:(1207|796)\b/.test(hello.out), () => {
      const calls = /(pattern|quer\w+)\W+beta/.test(tools.out) ? 6 : 5;
      return counts(hello, 1) && counts(tools, calls);
    }),
    "session id": when(id ?? printedId, () =>
      id ? resume.saved === id && !draft.includes(id) : hello.saved === printedId,
    ),
    resume: when(id, () => same(launch(PROMPTS[1], id)[0], resume.launches[1])),
    "auth failure": fails(
      "auth-failure",
      /(?<![\w.-])401\b|authenticat|unauthori/i,
      "unauthorized",
    ),
    "rate limit": fails("rate-limit", /(?<![\w.-])429\b|rate.?limit/i, "rate-limit"),
    denial: when(denied?.out.includes("rm notes.txt"), () =>
      same(
        denied.of("row").map(({ outcome }) => outcome?.denied),
        [true],
      ),
    ),
  };
}
