import { PROGRAM, USAGES } from "./usage.js";
import type { CommandName, Usage } from "./usage.js";

function table(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

export function helpFor(name: CommandName, presets: string[] = []): string {
  const usage: Usage = USAGES[name];
  const isMain = name === "create";
  const options = Object.entries(usage.options).map(
    ([key, { value, short, about }]): [string, string] => [
      [short && `-${short},`, `--${key}`, value].filter(Boolean).join(" "),
      about,
    ],
  );
  options.push(["-h, --help", "Show this help"]);
  if (isMain) options.push(["-v, --version", "Show the version"]);
  const commands = Object.entries(USAGES)
    .slice(1)
    .map(([key, each]): [string, string] => [`${key} ${each.arguments}`, each.about]);
  const sections = [
    `Usage: ${PROGRAM} ${isMain ? "" : `${name} `}${usage.arguments} [options]`,
    usage.about,
    `Options:\n${table(options)}`,
    isMain && `Presets:\n  ${presets.join(", ")}`,
    isMain && `Other commands:\n${table(commands)}`,
    `Example:\n  ${PROGRAM} ${usage.example}`,
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
