import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { inferSpec } from "../../generators/infer/infer.js";
import { capture } from "../../generators/run/capture.js";
import { readTranscripts, refuseOverwrite } from "../files.js";
import { plural, print, printJson, safe } from "../terminal/output.js";
import { PROGRAM, UsageError } from "../usage.js";
import type { Arguments } from "../usage.js";

export async function run({
  positionals,
  options: { out, force, json, run: isCommand },
}: Arguments<"infer">): Promise<number> {
  refuseOverwrite(out, force);
  const [command, ...args] = positionals;
  if (isCommand && !command) throw new UsageError("Give the agent's command after --run --.");
  const spec = await inferSpec(
    isCommand && command ? [await capture(command, args)] : await readTranscripts(positionals),
  );
  const unsure = [...spec.matchAll(/^ *# UNSURE: (.*)/gm)].map(([, doubt]) => doubt);
  if (out !== undefined) {
    mkdirSync(dirname(out), { recursive: true });
    writeFileSync(out, spec);
  }
  if (json) printJson({ ok: true, spec, unsure });
  else if (out === undefined) print(spec);
  else
    print(
      safe(
        `Wrote ${out}, with ${plural(unsure.length, "place")} marked UNSURE.\nNext: ${PROGRAM} NAME --spec ${out}\n`,
      ),
    );
  return 0;
}
