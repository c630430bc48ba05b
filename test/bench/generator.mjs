import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { bareNode, CLI, compare, folder, paired, time } from "./measure.mjs";

/** A stock pipeline for the same files: each is a template that plop adds and prettier formats. */
function stockPipeline(plugin) {
  const project = folder();
  symlinkSync(resolve("node_modules"), join(project, "node_modules"));
  const paths = readdirSync(plugin, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(plugin.length + 1));
  for (const path of paths) {
    const template = readFileSync(join(plugin, path), "utf8")
      .replaceAll("{{", "\\{{")
      .replace(/\bacme\b/g, "{{name}}");
    mkdirSync(dirname(join(project, "templates", path)), { recursive: true });
    writeFileSync(join(project, "templates", path), template);
  }
  writeFileSync(
    join(project, "plopfile.mjs"),
    `import { format } from "prettier";
    export default (plop) => plop.setGenerator("provider", {
      prompts: [{ type: "input", name: "name" }, { type: "input", name: "out" }],
      actions: ${JSON.stringify(paths)}.map((path) => ({
        type: "add",
        path: "{{out}}/" + path,
        templateFile: "templates/" + path,
        transform: (text) => (/\\.tsx?$/.test(path) ? format(text, { filepath: path, printWidth: 100 }) : text),
      })),
    });`,
  );
  return () =>
    time([resolve("node_modules/plop/bin/plop.js"), "provider", "acme", folder()], project);
}

export async function benchGenerator() {
  const parent = folder();
  const plugin = join(parent, "acme");
  const create = () => time([CLI, "acme"], folder());
  time([CLI, "acme"], parent);
  compare(
    "`create-bb-provider acme`",
    "plop and prettier",
    await paired(7, create, stockPipeline(plugin)),
    1 / 3,
  );
  compare("the same", "`node -e 0`", await paired(15, create, bareNode), 13);
  compare(
    "`generate`, nothing changed",
    "`node -e 0`",
    await paired(41, () => time([CLI, "generate"], plugin), bareNode),
    1.6,
  );
}
