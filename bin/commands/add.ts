import { add, checkName } from "../../generators/add/add.js";
import { ADDITIONS, KINDS } from "../../generators/add/kinds.js";
import { MANIFEST_FILE } from "../../generators/project/file-names.js";
import { suggest } from "../../schema/suggest.js";
import { print, printJson } from "../terminal/output.js";
import { UsageError } from "../usage.js";
import type { Arguments } from "../usage.js";
import { report } from "./generate.js";

export async function run({
  positionals: [wanted, name],
  options: { dir: folder = ".", yes, json, option: options, ...rest },
}: Arguments<"add">): Promise<number> {
  const kind = KINDS.find((each) => each === wanted);
  if (wanted === undefined) throw new UsageError(`Give a KIND: ${KINDS.join(", ")}.`);
  if (!kind) throw new UsageError(`There is no kind "${wanted}". ${suggest(wanted, KINDS)}`);
  const details = { ...rest, ...(options && { options }) };
  const takes: string[] = ADDITIONS[kind].takes;
  const stray = Object.keys(details).find((key) => !takes.includes(key));
  if (stray) throw new UsageError(`--${stray.replace(/s$/, "")} is not for the kind ${kind}.`);

  const canAsk = !yes && !json && process.stdin.isTTY && process.stdout.isTTY;
  if (!canAsk && name === undefined) throw new UsageError(`Give a NAME for the ${kind}.`);
  if (canAsk && name !== undefined) checkName(folder, kind, name);
  const result = canAsk
    ? await (
        await import("../terminal/prompts.js")
      ).promptAndAdd(kind, { ...details, name, folder })
    : await add(folder, kind, { ...details, name: name ?? "" });
  if (json) printJson({ ok: true, changes: result.changes, problems: result.warnings });
  else report(result);
  if (!json && result.changes.some(({ path }) => path === MANIFEST_FILE))
    print(`${MANIFEST_FILE} has changed. Run npm install.\n`);
  return 0;
}
