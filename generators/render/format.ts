import { join } from "node:path";
import { hash, normalise, readIfThere } from "../reconcile/lock.js";
import { GENERATOR } from "../version.js";

/** Formats a plugin's code, unless the file in its folder is known to be the result already. */
export class Formatter {
  private readonly folder?: string;
  private readonly before: Set<string>;
  private readonly now: string[] = [];

  /** `proofs` is what the last run's formatter gave. */
  constructor(folder?: string, proofs: unknown = "") {
    this.folder = folder;
    this.before = new Set(String(proofs).split(" "));
  }

  /** A hash of each source together with its formatted text. */
  get proofs(): string {
    return this.now.toSorted().join(" ");
  }

  async format(source: string, path: string): Promise<string> {
    const proofOf = (text: string): string => hash(JSON.stringify([GENERATOR, path, source, text]));
    let text = normalise((this.folder && readIfThere(join(this.folder, path))) ?? "");
    if (!this.before.has(proofOf(text))) text = await formatTypeScript(source, path);
    this.now.push(proofOf(text));
    return text;
  }
}

/** Prettier is large, and is loaded only when there is code to format. */
export async function formatTypeScript(source: string, path: string): Promise<string> {
  return (await import("./prettier.js")).layOut(source, path);
}
