import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { draftSpec } from "../../generators/infer/draft.js";
import { readTranscripts, refuseOverwrite } from "../files.js";
import { plural, print, printJson, safe } from "../terminal/output.js";
import { PROGRAM } from "../usage.js";
import type { Arguments } from "../usage.js";

export async function run({
  positionals,
  options: { out, force, json },
}: Arguments<"infer">): Promise<number> {
  refuseOverwrite(out, force);
  const spec = draftSpec(await readTranscripts(positionals));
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
