import type { Dictionary } from "../templates/runtime/values.js";
import { spellOut } from "./acp-keys.js";
import { withBases } from "./bases.js";
import { checkAgent } from "./checks/agent.js";
import { checkDeclaration } from "./checks/declaration.js";
import { checkDialect, checkOrder } from "./checks/dialect.js";
import { checkExtras } from "./checks/extras.js";
import { Findings } from "./checks/findings.js";
import { checkPromises } from "./checks/promises.js";
import { checkRequests } from "./checks/requests.js";
import { checkValues } from "./checks/values.js";
import { Catalog } from "./events/catalog.js";
import { readEventFiles } from "./events/files.js";
import { Facts } from "./facts.js";
import { LIMITS } from "./limits.js";
import { inputError, InputError } from "./problem.js";
import type { Path, Problem } from "./problem.js";
import { checkShape } from "./shape.js";
import type { Layers } from "./yaml/layers.js";
import { YamlSource } from "./yaml/source.js";

export interface LoadedSpec {
  facts: Facts;
  source: Layers;
  /** The preset that it extends, directly or not. */
  preset?: string;
  /** The author's other files that it is made from: its bases, then the schemas of its events. */
  inputs: { file: string; text: string }[];
  warnings: Problem[];
}

/** Checks everything that can be told from the text. Throws an InputError with every problem. */
export function loadSpec(text: string, file: string): LoadedSpec {
  if (text.length > LIMITS.specBytes)
    throw inputError(`A spec can have at most ${LIMITS.specBytes} bytes.`, { file });
  const { source, preset, bases } = withBases(new YamlSource(file, text));
  const data = source.data as Dictionary;
  const published = readEventFiles(source);
  const catalog = published && new Catalog(published.events);
  const { spec, findings } = checkShape(catalog ? { ...data, events: {} } : data);
  const found = new Findings();
  if (spec?.agent.transport === "acp") spellOut(spec, data, found);
  const values = spec && checkValues(spec, source, catalog);
  const facts = spec && values && new Facts(spec, values.reads);
  const located = [...findings, ...(values?.findings ?? [])].map((finding) =>
    source.locate(finding),
  );

  if (facts) {
    if (catalog) {
      for (const at of facts.rows)
        if (((at.above[0] ?? at.row).on ?? "line") === "line") catalog.check(at, found);
      facts.spec.events = catalog.types;
    }
    checkDeclaration(facts, found);
    checkAgent(facts, found);
    checkRequests(facts, found);
    checkDialect(facts, found);
    // A row that has lost a wrong condition would seem to take every line.
    const hasWrongCondition = findings.some(
      ({ path, onKey }) =>
        path[0] === "dialect" &&
        (path.includes("when") ||
          /^(\d+|if|on)$/.test(String(path.at(-1))) ||
          (onKey && typeof path.at(-2) === "number")),
    );
    if (!hasWrongCondition)
      checkOrder(facts, found, (path) => source.locate({ path, message: "" }).line);
    checkExtras(facts, found);
    // What seems to be lacking may only be misspelt.
    if (located.length === 0 && source.problems.length === 0) checkPromises(facts, found);
  }
  // A wrong part was set aside, so what is said of its neighbours may be an echo of that.
  const near = (path: Path): string => JSON.stringify(path.slice(0, 2));
  const spoilt = new Set(findings.map(({ path }) => near(path)));
  located.push(
    ...found.list
      .filter(({ path }) => !spoilt.has(near(path)))
      .map((finding) => source.locate(finding)),
  );

  // A YAML trap garbles the rest of its line.
  const lineOf = (problem: Problem): string => `${problem.file}:${problem.line}`;
  const garbled = new Set(source.problems.map(lineOf));
  const depth = (problem: Problem): number =>
    source.sources.findIndex((each) => each.file === problem.file);
  const problems = [
    ...source.problems,
    ...located.filter((problem) => !garbled.has(lineOf(problem))),
  ].sort(
    (left, right) =>
      depth(left) - depth(right) ||
      (left.line ?? 0) - (right.line ?? 0) ||
      (left.column ?? 0) - (right.column ?? 0),
  );
  if (!facts || problems.some(({ severity }) => severity === "error"))
    throw new InputError(problems);
  return {
    facts,
    source,
    preset,
    inputs: [...bases, ...(published?.files ?? [])],
    warnings: problems,
  };
}
