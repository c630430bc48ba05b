import { join } from "node:path";
import { loadSpec } from "../../schema/load.js";
import type { LoadedSpec } from "../../schema/load.js";
import { InputError, inputError } from "../../schema/problem.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { generateFrom, withPlugin } from "../generate.js";
import type { GenerateResult } from "../generate.js";
import { SPEC_FILE } from "../project/file-names.js";
import { readPluginSpec } from "../project/project.js";
import { readIfThere } from "../reconcile/lock.js";
import { refuseEscapes, Writer } from "../reconcile/write.js";
import { insert } from "./insert.js";
import type { Entries } from "./insert.js";
import { ADDITIONS } from "./kinds.js";
import type { Details, Kind } from "./kinds.js";

/** Adds a block to a plugin's spec, and regenerates. Throws an InputError before it writes anything. */
export function add(folder: string, kind: Kind, details: Details): Promise<GenerateResult> {
  return withPlugin(folder, async () => {
    const loaded = readPluginSpec(folder);
    const edited = withAddition(loaded, kind, details);
    refuseEscapes(folder, [SPEC_FILE]);
    const result = await generateFrom(folder, checked(edited, loaded, `${kind} ${details.name}`));
    const saved = readIfThere(join(folder, SPEC_FILE)) ?? "";
    new Writer(folder).write(SPEC_FILE, inStyleOf(saved, edited));
    return { ...result, changes: [{ path: SPEC_FILE, action: "updated" }, ...result.changes] };
  });
}

/** Throws what `add` would for this name, so that nobody answers questions in vain. */
export function checkName(folder: string, kind: Kind, name: string): void {
  const loaded = readPluginSpec(folder);
  checked(withAddition(loaded, kind, { name }), loaded, `${kind} ${name}`);
}

function withAddition({ facts, source }: LoadedSpec, kind: Kind, details: Details): string {
  const [spec, own]: Dictionary[] = [facts.spec, source.sources[0].data as Dictionary];
  // Through JSON, which drops the details that were not given.
  const sections: Record<string, Entries> = JSON.parse(
    JSON.stringify(ADDITIONS[kind].entries(details)),
  );
  let { text } = source;
  for (const [section, entries] of Object.entries(sections)) {
    const present = spec?.[section];
    const names: string[] = Array.isArray(present) ? present : Object.keys(present);
    const at = names.indexOf(details.name);
    if (at >= 0) {
      const path = [section, Array.isArray(present) ? at : details.name];
      const message = `The name "${details.name}" is in use under ${section}. Nothing was written.`;
      throw new InputError([source.locate({ path, message, onKey: true })]);
    }
    // A list replaces the one of a base, so it must repeat that.
    const inherited = own?.[section] === undefined ? names : [];
    text = insert(
      source.file,
      text,
      section,
      Array.isArray(entries) ? [...inherited, ...entries] : entries,
    );
  }
  return text;
}

/** The lines of a problem with the new block are in no file, so it is named instead. */
function checked(text: string, { source }: LoadedSpec, what: string): LoadedSpec {
  try {
    return loadSpec(text, source.file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { message, hint } = error.problems.find(({ severity }) => severity === "error") ?? {};
    throw inputError(`The ${what} cannot be added. ${message}`, { hint });
  }
}

/** `edited` with the byte order mark and line ends of `saved`, on old lines and new. */
function inStyleOf(saved: string, edited: string): string {
  const ends = saved.match(/\r\n?|\n/g) ?? [];
  const lines = saved.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const endOf = new Map(lines.map((line, at) => [line, ends[at]]));
  const text = edited.replace(
    /([^\n]*)\n/g,
    (_, line) => line + (endOf.get(line) ?? ends[0] ?? "\n"),
  );
  return saved.startsWith("\uFEFF") ? `\uFEFF${text}` : text;
}
