import { listingOf, writeListing } from "../../generators/listing/listing.js";
import { paint, print, printJson, safe } from "../terminal/output.js";
import { showProblems } from "../terminal/problems.js";
import type { Arguments } from "../usage.js";

export async function run({
  positionals: [folder = "."],
  options: { out, npm, force, json },
}: Arguments<"listing">): Promise<number> {
  const listing = await listingOf(folder, npm ? "npm" : "git");
  const { entry, warnings } = listing;
  const written = out === undefined ? [] : writeListing(listing, out, force);
  if (json) printJson({ ok: true, entry, written, problems: warnings });
  else showProblems(warnings);
  if (!json && out === undefined) printJson(entry);
  if (!json) for (const file of written) print(`${paint("dim", "wrote")} ${safe(file)}\n`);
  return 0;
}
