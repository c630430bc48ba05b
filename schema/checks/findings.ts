import type { Finding, Path } from "../problem.js";

/** Where the checks put what they find. */
export class Findings {
  readonly list: Finding[] = [];

  error(path: Path, message: string, hint?: string): void {
    this.list.push({ path, message, hint });
  }

  warn(path: Path, message: string, hint?: string): void {
    this.list.push({ path, message, hint, isWarning: true });
  }

  unique(path: Path, values: readonly string[] = []): void {
    const seen = new Set<string>();
    values.forEach((value, index) => {
      if (seen.has(value)) this.error([...path, index], `"${value}" is listed twice.`);
      seen.add(value);
    });
  }
}
