// Replays a draft on the runs that it was made from, in the real engine, and says what goes wrong.
import type { Provider } from "../../templates/runtime/provider.js";
import { toArguments } from "../../templates/runtime/transport/cli.js";
import type { CliTransport } from "../../templates/runtime/transport/cli.js";
import { MARKED } from "../../templates/testing/transcripts/recognise.js";
import { replay } from "../../templates/testing/transcripts/replay.js";
import type { Entry } from "../../templates/testing/transcripts/timeline.js";
import { WORKSPACE } from "../run/scrub.js";
import type { Reading } from "./draft.js";
import { claimOf } from "./guess.js";
import type { Form } from "./launch/arguments.js";
import { PER_TURN } from "./lines/observe.js";
import type { Run } from "./lines/observe.js";
import type { Shape } from "./lines/shapes.js";

/** Of a huge input, only so many runs are replayed, and so many records of each. */
const [MAX_RUNS, MAX_RECORDS] = [40, 3000];

export interface Fault {
  text: string;
  /** The lines whose row is likely to be at fault. */
  shape?: Shape;
  /** The guess to do without, so that the next candidate is tried. */
  claim?: string;
}

function* faultsOf(run: Run, entries: Entry[], { guesses, calls }: Reading): Generator<Fault> {
  const shapesThat = (verb: string): Shape[] =>
    guesses
      .filter(({ verbs, rows }) => verbs[verb] ?? rows?.at(-1)?.[verb])
      .flatMap(({ nodes }) => run.lines.filter(({ shape }) => shape === nodes[0].line.shape))
      .map(({ shape }) => shape);
  const fault = (verb: string, text: string): Fault => {
    const [shape] = shapesThat(verb);
    return { text, shape, claim: shape && claimOf(verb, shape) };
  };
  const ends = entries.filter((entry) => entry.kind === "turnEnd");
  const prompts = Math.max(run.turns.length - 1, 1);
  if (ends.length > prompts) yield fault("end", "a turn ends while the agent is still at work");
  if (run.records.length > MAX_RECORDS || run.turns.some(({ isStopped }) => isStopped)) return;

  // A prompt that is sent during a turn becomes part of it.
  const steers = run.sent.filter(({ isSteer }) => isSteer).length;
  const isShort = ends.length < prompts - steers && shapesThat("end").length < prompts;
  if (isShort || ends.at(-1)?.problem?.message.includes("code 0 before"))
    yield {
      ...fault("end", "some prompt gets no turn that ends"),
      claim: run.isOneShot ? claimOf("end") : undefined,
    };
  if (run.turns.at(-1)?.isFailed && ends.at(-1)?.status === "completed")
    yield {
      ...fault("end", "a turn completes, and yet the exit code is a failure"),
      claim: run.isOneShot ? claimOf("end") : undefined,
    };

  const own = calls.filter(({ node }) => run.turns.includes(node.line.turn));
  const rows = entries
    .filter((entry) => entry.kind === "row")
    .filter(({ row }) => !row.presentation.suppress);
  if (own.length >= PER_TURN) return;
  if (rows.length > own.length + shapesThat("approve").length)
    yield { ...fault("call", "a call is shown more than once"), claim: undefined };
  for (const { end } of own) {
    const isMet = ({ outcome }: (typeof rows)[number]): boolean =>
      outcome?.status !== "interrupted" &&
      (outcome?.text ?? "").includes(end?.text ?? "") &&
      (!end?.codes.exitCode || outcome?.exitCode === end.exitCode);
    const at = rows.findIndex((row) => isMet(row) || row.outcome?.denied);
    if (at >= 0) rows.splice(at, 1);
    else if (end) yield fault("result", "a call is not closed by its last line");
  }
}

export async function checkDialect(
  provider: Provider,
  runs: Run[],
  reading: Reading,
): Promise<Fault[]> {
  const isPrompted = ({ turns, lines }: Run): boolean =>
    lines.length > 0 && (provider.transport.isPerTurn || turns.length > 1);
  const faults: Fault[] = [];
  for (const run of runs.filter(isPrompted).slice(0, MAX_RUNS)) {
    const { entries } = await replay(provider, run.records.slice(0, MAX_RECORDS));
    faults.push(...faultsOf(run, entries, reading));
  }
  return faults;
}

/** What to say of the launches that the arguments do not rebuild. It names flags, and no value. */
export function checkArguments({ transport }: Provider, forms: Form[]): string[] {
  const wrong = forms.flatMap(({ run: { pairs }, given }) => {
    const [id, resumeId] = [given["session.id"], given["session.resumeId"]];
    const scope = {
      ...MARKED,
      session: { ...MARKED.session, id: id ?? resumeId ?? "", resumeId, cwd: WORKSPACE },
      options: { ...MARKED.options, model: given["options.model"] },
      prompt: { ...MARKED.prompt, text: given["prompt.text"] ?? "" },
    };
    const built = toArguments((transport as CliTransport).cli.args?.({ ...scope, files: {} }));
    const recorded = pairs.map(({ arg }) => arg);
    const missing = pairs
      .filter(({ arg }) => !built.includes(arg))
      .map(({ arg, flag }) => (arg.startsWith("-") ? arg : flag));
    const extra = built.filter((arg) => !recorded.includes(arg));
    return built.join(" ") === recorded.join(" ") ? [] : [[...missing, ...extra]];
  });
  const flags = new Set(wrong.flat().flatMap((arg) => /^--?[a-z][a-z-]*(?==|$)/i.exec(arg) ?? []));
  const where = flags.size > 0 ? `, which differ in ${[...flags].slice(0, 8).join(", ")}` : "";
  const text = `These arguments do not rebuild ${wrong.length} of ${forms.length} launches${where}.`;
  return wrong.length > 0 ? [`${text} They must let the agent work unattended.`] : [];
}
