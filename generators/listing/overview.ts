// The marketplace's rules for PLUGIN_OVERVIEW.md.
import type { Problem } from "../../schema/problem.js";

const MAX_LENGTH = 4000;

const FORBIDDEN: [RegExp, string][] = [
  [/^ {0,3}(# |=+ *$)/m, "An overview has no title. Start its headings with ##."],
  [/<(\/?[a-z][\w-]*[\s/>]|!--)/i, "An overview can hold no HTML."],
  [/!\[[^\]\n]*\][([]/, "An overview can hold no image. A listing has screenshots instead."],
  [/^(?=.*\|)(?=.*-)[ |:-]+$/m, "An overview can hold no table."],
  [/(?![\n\t])\p{Cc}/u, "An overview can hold no control character."],
  [/\[\^[^\]\n]+\]/, "An overview can hold no footnote."],
  [/^ *([-*+]|\d+\.) \[[ x]\] /im, "An overview can hold no task list."],
  [
    /(\]\(|^ {0,3}\[[^\]^\n]+\]: +)(?! *<?https:\/\/)|\bhttp:\/\//m,
    "Each link must start with https://.",
  ],
];

const words = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

export function checkOverview(file: string, text: string, description: string): Problem[] {
  const at = (offset: number, message: string): Problem => {
    const before = text.slice(0, offset).split("\n");
    const [line, column] = [before.length, (before.at(-1)?.length ?? 0) + 1];
    return { severity: "error", file, line, column, source: text.split("\n")[line - 1], message };
  };
  if (!text.trim()) return [at(0, "The overview is empty.")];
  if (text.length > MAX_LENGTH)
    return [
      at(MAX_LENGTH, `An overview has at most ${MAX_LENGTH} characters, and this is past them.`),
    ];
  // Code and escaped marks are only text. They are blanked out, so that places stay as they are.
  const prose = text.replace(/^(```|~~~)[^]*?^\1|`[^`\n]+`|\\./gm, (code) =>
    code.replace(/./g, "_"),
  );
  const problems = FORBIDDEN.flatMap(([pattern, message]) => {
    const match = pattern.exec(prose);
    return match ? [at(match.index, message)] : [];
  });
  if (words(text).startsWith(words(description) || " "))
    problems.unshift(
      at(0, "An overview must not open with the description, which is shown above it."),
    );
  return problems;
}
