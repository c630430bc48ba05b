import { SPEC_FILE } from "../../generators/project/file-names.js";
import { replayAll } from "../../generators/run/replay.js";
import type { ReplayReport, SpecPlace, Stretch } from "../../generators/run/replay.js";
import { shorten } from "../../templates/runtime/values.js";
import { readTranscripts } from "../files.js";
import { paint, plural, print, printJson, safe } from "../terminal/output.js";
import { entryText } from "../terminal/timeline.js";
import type { Arguments } from "../usage.js";

export async function run({ positionals, options }: Arguments<"replay">): Promise<number> {
  const report = await replayAll(options.spec ?? SPEC_FILE, await readTranscripts(positionals));
  const isSame = report.transcripts.every(({ differences }) => differences.length === 0);
  const ok = report.unmatched.length === 0 && isSame;
  if (options.json) printJson({ ok, ...report });
  else show(report);
  return ok ? 0 : 1;
}

function show({ spec, transcripts, unmatched, unusedRows, emptyExpressions }: ReplayReport): void {
  const section = (title: string, body: string[]): void =>
    void (body.length > 0 && print(`${paint("bold", title)}\n${body.join("")}\n`));
  const stretch = ({ from, to, rows, text }: Stretch): string => {
    const row = (
      rows.length > 0
        ? `${typeof rows[0] === "number" ? `${spec}:` : ""}${rows.join(",").replace(/,[^,:]+:/g, ",")}`
        : "no row"
    ).padEnd(spec.length + 8);
    return `  ${(from === to ? `${from}` : `${from}-${to}`).padStart(7)}  ${paint(rows.length > 0 ? "cyan" : "yellow", row)}  ${paint("dim", text)}\n`;
  };
  const place = ({ line, path, source }: SpecPlace): string =>
    `  ${paint("cyan", `${spec}:${line}`)}  ${safe(path)}  ${paint("dim", source ?? "")}\n`;

  for (const { file, timeline, lines, differences } of transcripts) {
    section(`Lines of ${file}`, lines.map(stretch));
    section(`Timeline of ${file}`, timeline.map(entryText));
    section(
      "Sent otherwise than in the recording",
      differences
        .slice(0, 3)
        .map(
          ({ line, recorded, now }) =>
            `  ${paint("yellow", `${file}:${line}`)}\n${safe(`    then: ${shorten(recorded, 400)}\n    now:  ${shorten(now, 400)}\n`)}`,
        ),
    );
  }
  section(
    "Unmatched lines, each with a row to try",
    unmatched.map(
      ({ file, line, count, text, row }) =>
        `  ${paint("yellow", `${file}:${line}`)} (${plural(count, "line")})  ${paint("dim", text)}\n${safe(row.replace(/^/gm, "    "))}\n`,
    ),
  );
  section("Unused rows", unusedRows.map(place));
  section("Expressions that never had a value", emptyExpressions.map(place));
  if (unmatched.length === 0) print("Every JSON line matched a row.\n");
}
