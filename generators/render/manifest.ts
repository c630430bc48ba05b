import type { Facts } from "../../schema/facts.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { OVERVIEW_FILE } from "../project/file-names.js";
import type { TargetOutput } from "../targets/target.js";
import type { PluginFile } from "./plugin-files.js";

/** The newest majors that run on Node 20. Vite is named because npm 10 cannot install its next one. */
const TOOLS = {
  "@types/node": "^20.19.0",
  ajv: "^8.21.0",
  esbuild: "^0.28.2",
  typescript: "^7.1.2",
  vite: "^7.1.0",
  vitest: "^4.1.12",
};

/** bb supplies React itself; these are for the tests and the types. */
const REACT = {
  "@types/react": "^19.3.0",
  "@types/react-dom": "^19.3.0",
  react: "^19.3.1",
  "react-dom": "^19.3.1",
};

const NEVER_PACKED = ["!**/.env*", "!**/*.env"];

/** What generated code may import. A plugin depends on those that its files do. */
export const LIBRARIES: Record<string, string> = {
  "@modelcontextprotocol/sdk": "^1.32.3",
  "eventsource-parser": "^3.1.2",
};

/** The target's part of package.json, with what every plugin has. */
export function manifestOf(facts: Facts, output: TargetOutput, files: PluginFile[]): Dictionary {
  const sources = files.filter(({ path }) => path.startsWith("src/"));
  const libraries = Object.entries(LIBRARIES).filter(([name]) =>
    sources.some(
      ({ content }) => content.includes(`from "${name}`) || content.includes(`import("${name}`),
    ),
  );
  const { dependencies, ...rest } = output.manifest;
  const tools = Object.entries({ ...TOOLS, ...(output.hasRenderers && REACT) });
  const manifest = {
    name: facts.packageName,
    description: facts.spec.provider.description,
    keywords: ["bb-plugin"],
    type: "module",
    // Without a list, npm packs whatever git does not ignore: recordings, but no bundles.
    files: [...new Set(["dist", "src", "skills", ...output.icons, OVERVIEW_FILE, ...NEVER_PACKED])],
    // bb builds nothing of a package from npm.
    scripts: { test: "vitest run", typecheck: "tsc --noEmit", prepublishOnly: "bb plugin build" },
    ...rest,
    dependencies: { ...dependencies, ...Object.fromEntries(libraries) },
    devDependencies: Object.fromEntries(tools.sort(([left], [right]) => (left < right ? -1 : 1))),
  };
  return JSON.parse(JSON.stringify(manifest));
}
