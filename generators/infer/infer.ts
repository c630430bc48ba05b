// Drafts a spec, tries it on its own input, and mends or marks what fails.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadSpec } from "../../schema/load.js";
import { inputError, InputError } from "../../schema/problem.js";
import { literal } from "../compile/code.js";
import { loadProvider } from "../run/load.js";
import type { Transcript } from "../run/transcripts.js";
import { checkArguments, checkDialect } from "./check.js";
import type { Fault } from "./check.js";
import { CLEAN_EXIT, printDraft, read } from "./draft.js";
import type { Reading } from "./draft.js";
import { withoutKeys } from "./keys.js";
import { observe } from "./lines/observe.js";
import type { Run } from "./lines/observe.js";

/** Each costs a build of the plugin. */
const MAX_MENDS = 3;

/** Marks the reading where it fails. */
async function check(reading: Reading, runs: Run[]): Promise<{ draft: string; faults?: Fault[] }> {
  const { launch, rows } = reading;
  // An empty folder, so that no file of the user's is taken for the plugin's.
  const folder = mkdtempSync(join(tmpdir(), "bb-provider-infer-"));
  try {
    const { provider } = await loadProvider(
      loadSpec(printDraft(reading), join(folder, "draft.yaml")),
    );
    const faults = await checkDialect(provider, runs, reading);
    launch.doubts.args?.push(...checkArguments(provider, launch.forms));
    for (const { text, shape } of faults)
      (rows.find((row) => row.shape === shape) ?? rows[0])?.doubts.push(`On replay, ${text}.`);
    return { draft: printDraft(reading), faults };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Lines can be beyond a spec's limits. The author still gets something to start from.
    const agent = { transport: "per-turn", command: launch.agent.command };
    const doubts = [
      `The guesses are left out, as they were no valid spec: ${literal(error.problems[0]?.message)}`,
    ];
    const bare = {
      launch: { ...launch, agent },
      rows: [{ row: CLEAN_EXIT, doubts }],
      tools: {},
      events: {},
    };
    return { draft: printDraft({ ...reading, ...bare }), faults: undefined };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function inferSpec(transcripts: Transcript[]): Promise<string> {
  const observed = observe(withoutKeys(transcripts));
  if (observed.lines.length === 0 && !observed.runs.some((run) => run.hasPlainText)) {
    const message = "The agent printed nothing on stdout here, so there is nothing to learn from.";
    throw inputError(message, { file: transcripts[0]?.file });
  }
  const first = read(observed, new Set());
  if (first.launch.agent.transport === "acp") return printDraft(first);
  let best = { ...(await check(first, observed.runs)), refuted: [] as string[] };
  const tried = new Set<string | undefined>([undefined]);
  while (tried.size <= MAX_MENDS) {
    const { claim } = best.faults?.find((fault) => !tried.has(fault.claim)) ?? {};
    if (!claim) break;
    tried.add(claim);
    const refuted = [...best.refuted, claim];
    const next = await check(read(observed, new Set(refuted)), observed.runs);
    if (next.faults && next.faults.length < (best.faults?.length ?? 0)) best = { ...next, refuted };
  }
  return best.draft;
}
