import { checkAgent } from "./checks/agent.js";
import { checkDeclaration } from "./checks/declaration.js";
import { checkDialect, checkOrder } from "./checks/dialect.js";
import { checkExtras } from "./checks/extras.js";
import { Findings } from "./checks/findings.js";
import { checkPromises } from "./checks/promises.js";
import { checkValues } from "./checks/values.js";
import { Facts } from "./facts.js";
import { LIMITS } from "./limits.js";
import { InputError, inputError } from "./problem.js";
import type { Path, Problem } from "./problem.js";
import { checkShape } from "./shape.js";
import { YamlSource } from "./yaml/source.js";

export interface LoadedSpec {
  facts: Facts;
  source: YamlSource;
  warnings: Problem[];
}

/** Checks everything that can be told from the text. Throws an InputError with every problem. */
export function loadSpec(text: string, file: string): LoadedSpec {
  if (text.length > LIMITS.specBytes)
    throw inputError(`A spec can have at most ${LIMITS.specBytes} bytes.`, { file });
  const source = new YamlSource(file, text);
  const { spec, findings } = checkShape(source.data);
  const values = spec && checkValues(spec, source);
  const facts = spec && values && new Facts(spec, values.reads);
  const located = [...findings, ...(values?.findings ?? [])].map((finding) =>
    source.locate(finding),
  );

  const found = new Findings();
  if (facts) {
    checkDeclaration(facts, found);
    checkAgent(facts, found);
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
  const garbled = new Set(source.problems.map(({ line }) => line));
  const problems = [...source.problems, ...located.filter(({ line }) => !garbled.has(line))].sort(
    (left, right) =>
      (left.line ?? 0) - (right.line ?? 0) || (left.column ?? 0) - (right.column ?? 0),
  );
  if (!facts || problems.some(({ severity }) => severity === "error"))
    throw new InputError(problems);
  return { facts, source, warnings: problems };
}
