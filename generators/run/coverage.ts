// Which rows run for which lines, and which expressions ever have a value.
import type { Path } from "../../schema/problem.js";
import { isPresent } from "../../templates/runtime/values.js";
import { code } from "../compile/code.js";
import type { Code } from "../compile/code.js";
import type { Tracer } from "../compile/value.js";

export class Coverage implements Tracer {
  /** The name under which the traced dialect looks for this object. */
  static readonly GLOBAL = "dialectCoverage";
  readonly rows: { path: Path; hasRun: boolean }[] = [];
  readonly expressions: { path: Path; runs: number; hasHadValue: boolean }[] = [];
  /** The rows that have run since this was last emptied. */
  taken: number[] = [];

  row(path: Path): Code {
    return code`${Coverage.GLOBAL as Code}.ran(${this.rows.push({ path, hasRun: false }) - 1});`;
  }

  expression(path: Path, printed: Code): Code {
    return code`${Coverage.GLOBAL as Code}.saw(${this.expressions.push({ path, runs: 0, hasHadValue: false }) - 1}, ${printed})`;
  }

  ran(index: number): void {
    const row = this.rows[index];
    if (row) row.hasRun = true;
    if (!this.taken.includes(index)) this.taken.push(index);
  }

  saw<T>(index: number, value: T): T {
    const expression = this.expressions[index];
    if (expression) {
      expression.runs++;
      expression.hasHadValue ||= isPresent(value);
    }
    return value;
  }
}
