import { eject } from "../../generators/eject.js";
import { print, safe } from "../terminal/output.js";
import { UsageError } from "../usage.js";
import type { Arguments } from "../usage.js";

export async function run({ positionals: [file] }: Arguments<"eject">): Promise<number> {
  if (file === undefined) throw new UsageError("Give the FILE to eject.");
  await eject(file);
  print(
    `${safe(file)} is yours, and no longer follows the spec. To hand it back, delete it and run generate.\n`,
  );
  return 0;
}
