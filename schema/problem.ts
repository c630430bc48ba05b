/** Keys and indexes from the top of the spec. */
export type Path = readonly (string | number)[];

/** A problem with a spec, before it has a position. */
export interface Finding {
  path: Path;
  message: string;
  hint?: string;
  /** Point at the key, not at its value. */
  onKey?: boolean;
  /** Characters into the value. */
  offset?: number;
  isWarning?: boolean;
}

export interface Problem {
  severity: "error" | "warning";
  message: string;
  hint?: string;
  file?: string;
  line?: number;
  column?: number;
  /** The text of that line. */
  source?: string;
  diff?: string;
}

/** A mistake in what the user gave us. It is shown without a stack trace. */
export class InputError extends Error {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(
      problems
        .map((problem) => [placeOf(problem), problem.message].filter(Boolean).join(": "))
        .join("\n"),
    );
    this.name = "InputError";
    this.problems = problems;
  }
}

export function inputError(message: string, details: Partial<Problem> = {}): InputError {
  return new InputError([{ severity: "error", message, ...details }]);
}

export function placeOf({ file, line, column }: Problem): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}

export function pathText(path: Path): string {
  return path
    .map((key, at) => (typeof key === "number" ? `[${key}]` : at > 0 ? `.${key}` : key))
    .join("");
}
