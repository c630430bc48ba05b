import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseDocument } from "yaml";
import { pluginOf } from "./drive.mjs";
import { bareNode, CLI, compare, folder, paired, time } from "./measure.mjs";

const ROWS = 27;

/**
 * The same work: plop adds each file, and prettier formats those that depend on the spec. With
 * `copies`, an action of its own copies the others, which is faster than plop's.
 */
function stockPipeline(plugin, copies) {
  const project = folder();
  symlinkSync(resolve("node_modules"), join(project, "node_modules"));
  const files = readdirSync(plugin, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(plugin.length + 1))
    .map((path) => ({ path, text: readFileSync(join(plugin, path), "utf8") }));
  const isFormatted = ({ path, text }) => /\.tsx?$/.test(path) && text.startsWith("// Generated");
  const isFilled = (file) => !copies || isFormatted(file) || file.path.endsWith(".md");
  const added = files.filter(isFilled).map((file) => [file.path, isFormatted(file)]);
  for (const file of files) {
    const to = join(project, isFilled(file) ? "templates" : "copied", file.path);
    const template = file.text.replaceAll("{{", "\\{{").replace(/\bacme\b/g, "{{name}}");
    mkdirSync(dirname(to), { recursive: true });
    writeFileSync(to, isFilled(file) ? template : file.text);
  }
  writeFileSync(
    join(project, "plopfile.mjs"),
    `import { cpSync } from "node:fs";
    import { format } from "prettier";
    export default (plop) => plop.setGenerator("provider", {
      prompts: [{ type: "input", name: "name" }, { type: "input", name: "out" }],
      actions: [
        ${copies ? '({ out }) => cpSync("copied", out, { recursive: true }) ?? "copied",' : ""}
        ...${JSON.stringify(added)}.map(([path, isFormatted]) => ({
          type: "add",
          path: "{{out}}/" + path,
          templateFile: "templates/" + path,
          transform: (text) => (isFormatted ? format(text, { filepath: path, printWidth: 100 }) : text),
        })),
      ],
    });`,
  );
  return () =>
    time([resolve("node_modules/plop/bin/plop.js"), "provider", "acme", folder()], project);
}

/** The preset with the longest table, filled up with rows that can be edited. */
function realSpec() {
  const rowsOf = (spec) => spec.get("dialect")?.items ?? [];
  const [[preset, spec]] = readdirSync("templates/presets")
    .map((name) => [
      name,
      parseDocument(readFileSync(`templates/presets/${name}/provider.yaml`, "utf8")),
    ])
    .sort(([, left], [, right]) => rowsOf(right).length - rowsOf(left).length);
  for (let count = rowsOf(spec).length; count < ROWS; count++) {
    const row = { when: { type: `note_${count}` }, warn: { message: "=event.edit0" } };
    rowsOf(spec).unshift(spec.createNode(row));
  }
  const plugin = pluginOf("--preset", preset);
  writeFileSync(join(plugin, "provider.yaml"), String(spec));
  return plugin;
}

export async function benchGenerator() {
  const create = () => time([CLI, "acme"], folder());
  const firstRun = () => {
    rmSync("dist/cache", { recursive: true, force: true });
    return create();
  };
  const acme = pluginOf("--preset", "acme");
  const [stock, copying] = [stockPipeline(acme), stockPipeline(acme, true)];
  compare("`create-bb-provider acme`", "plop and prettier", await paired(15, create, stock), 1 / 3);
  compare("the same", "those, with a plain copy", await paired(15, create, copying));
  compare("the same, on a first run", "plop and prettier", await paired(9, firstRun, stock));

  const plugin = realSpec();
  const file = join(plugin, "provider.yaml");
  const run = (command) => () => time([CLI, command], plugin);
  let edits = 0;
  const regenerate = () => {
    writeFileSync(file, readFileSync(file, "utf8").replace(/edit\d+/, `edit${++edits}`));
    return run("generate")();
  };
  for (const [what, work, goal] of [
    [`\`validate\`, a ${ROWS}-row spec`, run("validate"), 4],
    ["`generate` after a one-row edit", regenerate, 7],
    ["Create from that spec", () => time([CLI, "bench", "--spec", file], folder()), 8],
    ["`generate`, nothing changed", run("generate")],
  ])
    compare(what, "`node -e 0`", await paired(21, work, bareNode), goal);
}
