import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { readTree } from "../render/static-files.js";

/** Every folder whose content can change what is generated from a given spec. */
const SOURCES = [
  "generators",
  "schema",
  "templates/bases",
  "templates/plugin",
  "templates/presets",
  "templates/runtime",
  "templates/testing",
];

/** What generators/version.ts needs to have defined. */
export function buildConstants(): Record<string, string> {
  const hash = createHash("sha256");
  const affectsOutput = ([path]: [string, string]): boolean =>
    !/^(infer|run|verify)\/|(^|\/)\.DS_Store$/.test(path);
  for (const folder of SOURCES)
    hash.update(JSON.stringify([...readTree(folder)].filter(affectsOutput)));
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  return {
    BUILD_VERSION: JSON.stringify(version),
    BUILD_FINGERPRINT: JSON.stringify(hash.digest("hex").slice(0, 12)),
  };
}
