import { placeOf } from "../../schema/problem.js";
import type { Problem } from "../../schema/problem.js";
import { paint, plural, printError, safe } from "./output.js";

const FRAME_WIDTH = 110;
const MAX_SHOWN = 100;

/** The user's mistakes, and the system's refusals. Anything else is our bug, and is thrown on. */
export function problemsOf(error: unknown): Problem[] {
  const { problems, syscall, path, message } = error as NodeJS.ErrnoException & {
    problems?: Problem[];
  };
  if (problems) return problems;
  if (syscall)
    return [{ severity: "error", message: `${message.replace(/^\w+: /, "")}.`, file: path }];
  throw error;
}

export function colourDiff(diff: string, descriptor: 1 | 2): string {
  const colours = { "+": "green", "-": "red", "@": "cyan" } as const;
  return diff.replace(/^.+$/gm, (line) => paint(colours[line.charAt(0) as "+"], line, descriptor));
}

function frame({ source, line, column = 1 }: Problem): string[] {
  if (!source?.trim()) return [];
  const start = Math.max(0, Math.min(column - FRAME_WIDTH / 2, source.length - FRAME_WIDTH));
  const shown = (text: string): string => safe(text).replaceAll("\t", "→");
  const gutter = (label: string): string =>
    paint("dim", `  ${label.padStart(String(line).length)} │`, 2);
  const caret = " ".repeat(shown(source.slice(start, column - 1)).length) + paint("red", "^", 2);
  return [
    `${gutter(String(line))} ${shown(source.slice(start, start + FRAME_WIDTH))}`,
    `${gutter("")} ${caret}`,
  ];
}

export function showProblems(problems: Problem[]): void {
  for (const problem of problems.slice(0, MAX_SHOWN)) {
    const { severity, message, hint, diff } = problem;
    const place = placeOf(problem);
    const heading = `${place && `${paint("bold", place, 2)}: `}${paint(severity === "error" ? "red" : "yellow", severity, 2)}: ${safe(message)}`;
    const lines = [
      heading,
      ...frame(problem),
      ...(diff ? [colourDiff(diff.trimEnd(), 2)] : []),
      ...(hint ? [`  ${paint("cyan", hint, 2)}`] : []),
    ];
    printError(`${lines.join("\n")}\n${problems.length > 1 ? "\n" : ""}`);
  }
  const errors = problems.filter(({ severity }) => severity === "error").length;
  if (errors > 1)
    printError(
      `${plural(errors, "error")}${problems.length > MAX_SHOWN ? `; the first ${MAX_SHOWN} problems are shown` : ""}.\n`,
    );
}
