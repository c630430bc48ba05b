import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { inject } from "vitest";
import { stringify } from "yaml";
import { create } from "../../generators/create.js";
import { loadSpec } from "../../schema/load.js";

export const CLI = resolve("dist/create-bb-provider.cjs");

/** An empty folder that lasts until the run is over. */
export function scratch() {
  return mkdtempSync(join(inject("scratch"), "t-"));
}

/** A small valid spec, with `changes` laid over its sections. */
export function specWith(changes = {}) {
  const { provider, agent, ...rest } = changes;
  const spec = {
    specVersion: 1,
    provider: { id: "demo", name: "Demo", ...provider },
    agent: {
      command: "demo-agent",
      send: { prompt: { type: "prompt", text: "=prompt.text" } },
      ...agent,
    },
    dialect: [
      { when: { type: "text" }, message: { delta: "=event.text" } },
      { when: { type: "done" }, end: "completed" },
    ],
    ...rest,
  };
  return stringify(spec, { lineWidth: 0, aliasDuplicateObjects: false });
}

/** The errors and warnings of a spec's text. */
export function problemsOf(text) {
  try {
    return loadSpec(text, "provider.yaml").warnings;
  } catch (error) {
    if (!error.problems) throw error;
    return error.problems;
  }
}

/** Creates a plugin from a preset or from a spec's text. Gives its folder. */
export async function createPlugin({
  preset,
  spec,
  target,
  name = preset ?? "demo",
  files = {},
  hasModules = true,
}) {
  const parent = scratch();
  if (hasModules) symlinkSync(resolve("node_modules"), join(parent, "node_modules"));
  const specFile = spec && join(parent, "spec.yaml");
  if (spec) writeFileSync(specFile, spec);
  const { folder } = await create({ name, parent, preset, spec: specFile, target });
  for (const [path, content] of Object.entries(files)) writeFileSync(join(folder, path), content);
  return folder;
}

export function run(command, args, options = {}) {
  const { status, stdout, stderr } = spawnSync(command, args, {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    ...options,
    env: { ...process.env, NO_COLOR: "1", ...options.env },
  });
  return { status, stdout, stderr, output: stdout + stderr };
}

/** Runs the built CLI. */
export function cli(cwd, args, options = {}) {
  return run(process.execPath, [CLI, ...args], { cwd, ...options });
}

export function typecheck(folder, args = ["--noUnusedLocals", "--noUnusedParameters"]) {
  return run(process.execPath, [resolve("node_modules/typescript/bin/tsc"), ...args], {
    cwd: folder,
  }).output;
}

/** Runs the plugins' own tests, all in one vitest. Gives each plugin's test names by outcome. */
export function runTests(folders, ...filters) {
  const home = scratch();
  // Each plugin's own config, and its folder as the working one, as `npm test` has them.
  const projects = folders.map((root, index) => {
    const enter = join(root, "enter.mjs");
    writeFileSync(enter, `process.chdir(${JSON.stringify(root)});`);
    return {
      extends: join(root, "vitest.config.ts"),
      root,
      test: { name: `${index}`, setupFiles: [enter], isolate: false },
    };
  });
  writeFileSync(
    join(home, "vitest.config.mjs"),
    `export default ${JSON.stringify({ test: { projects } })};`,
  );
  const vitest = [
    resolve("node_modules/vitest/vitest.mjs"),
    "run",
    "--maxWorkers=2",
    "--reporter=json",
    "--outputFile=out.json",
  ];
  const { output } = run(process.execPath, [...vitest, ...filters], {
    cwd: home,
    env: { CI: "true" },
  });
  if (!existsSync(join(home, "out.json"))) throw new Error(output);
  const { testResults } = readJson(home, "out.json");
  return folders.map((root) => {
    const files = testResults.filter(({ name }) => name.startsWith(`${root}/`));
    const tests = files.flatMap(({ assertionResults }) => assertionResults);
    const having = (wanted) => tests.filter(({ status }) => status === wanted);
    const failures = having("failed").map(
      ({ title, failureMessages }) => `${title}: ${failureMessages}`,
    );
    return {
      failed: [...files.flatMap(({ message }) => message || []), ...failures],
      passed: having("passed").map(({ title }) => title),
      skipped: having("skipped").map(({ title }) => title),
    };
  });
}

export function readJson(...path) {
  return JSON.parse(readFileSync(join(...path), "utf8"));
}

/** An orphan that nothing has reaped yet has ended all the same. */
export function isAlive(pid) {
  return /^[^Z]/.test(run("ps", ["-o", "stat=", "-p", String(pid)]).stdout.trim());
}
