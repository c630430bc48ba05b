import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { format } from "prettier";
import { editorSchema, forOneFile } from "../../schema/editor-schema.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { bundlePackage } from "./bundle.js";
import { referencePage } from "./reference.js";
import { verbTypes } from "./verb-types.js";

/** Committed files that are made from the spec's schema. */
export async function derivedFiles(): Promise<Record<string, string>> {
  const schema: Dictionary = editorSchema();
  return {
    "schema/provider.schema.json": await format(JSON.stringify(forOneFile(schema)), {
      parser: "json",
      printWidth: 400,
    }),
    "templates/runtime/contract/verbs.ts": await format(
      verbTypes(schema.definitions.row.properties),
      { parser: "typescript", printWidth: 100, objectWrap: "collapse" },
    ),
    "docs/spec.md": referencePage(schema),
  };
}

export async function run(args: string[]): Promise<void> {
  if (args.includes("--derived")) {
    for (const [path, content] of Object.entries(await derivedFiles()))
      writeFileSync(path, content);
  }
  await bundlePackage();
  if (args.includes("--no-types")) return;
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
    stdio: "inherit",
  });
}
