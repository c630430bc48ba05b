// A plugin's listing in bb's marketplace: its entry, icon and overview.
import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../schema/limits.js";
import { templatePath } from "../../schema/package-paths.js";
import { inputError, InputError } from "../../schema/problem.js";
import type { Problem } from "../../schema/problem.js";
import { readText } from "../../schema/read-text.js";
import { parseJson } from "../../templates/runtime/values.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { generate } from "../generate.js";
import { MANIFEST_FILE, OVERVIEW_FILE } from "../project/file-names.js";
import { readPluginSpec } from "../project/project.js";
import { readIfThere } from "../reconcile/lock.js";
import { refuseEscapes, Writer } from "../reconcile/write.js";
import { resolveModel } from "../render/model.js";
import { readSource } from "../render/static-files.js";
import { originOf } from "./origin.js";
import type { SourceKind } from "./origin.js";
import { checkOverview } from "./overview.js";

/** The marketplace shows about this much of a description. */
const SHOWN_LENGTH = 140;

export interface Listing {
  entry: Dictionary;
  /** Those that the entry names, by path in the marketplace's repository. */
  files: Map<string, string>;
  warnings: Problem[];
}

/** Throws an InputError with everything that stands in the way. */
export async function listingOf(folder: string, kind: SourceKind): Promise<Listing> {
  if ((await generate(folder, { check: true })).changes.length > 0)
    throw inputError("The plugin is behind its spec.", { file: folder, hint: "Run generate." });
  const { facts, source } = readPluginSpec(folder);
  const { pluginId: id, spec } = facts;
  const { description } = resolveModel(facts);
  const read = (path: string): string => readText(join(folder, path), LIMITS.specBytes);
  const [manifest, overview] = [JSON.parse(read(MANIFEST_FILE)), read(OVERVIEW_FILE)];
  const iconPath = facts.ownIcon && facts.icons[facts.ownIcon];
  const svg = iconPath && read(iconPath);

  const problems = checkOverview(join(folder, OVERVIEW_FILE), overview, description);
  const tell = (
    severity: Problem["severity"],
    path: string,
    message: string,
    hint?: string,
  ): void => void problems.push({ severity, file: join(folder, path), message, hint });
  const origin = originOf(manifest, kind, (...said) => tell("error", MANIFEST_FILE, ...said));
  if (!manifest.license)
    tell("warning", MANIFEST_FILE, "The plugin has no licence.", "npm pkg set license=MIT");
  if (iconPath && svg === readSource(templatePath("plugin", "icon.svg")))
    tell("warning", iconPath, "This icon is still the placeholder.");
  if (description.length > SHOWN_LENGTH) {
    const message = `The marketplace shows about ${SHOWN_LENGTH} characters of this.`;
    problems.push(source.locate({ path: ["provider", "description"], message, isWarning: true }));
  }
  if (problems.some(({ severity }) => severity === "error")) throw new InputError(problems);

  const icon =
    svg && `icons/${id}-${createHash("sha256").update(svg).digest("hex").slice(0, 8)}.svg`;
  const entry = {
    id,
    displayName: spec.provider.name,
    description,
    icon: icon ? { url: `./${icon}` } : spec.provider.icon,
    category: "agents-and-providers",
    tags: tagsOf(["provider", spec.provider.id, ...[manifest.keywords ?? []].flat()]),
    ...origin,
    overview: `./overview/${id}.md`,
  };
  const files = new Map([[`overview/${id}.md`, overview]]);
  if (icon) files.set(icon, svg);
  return { entry, files, warnings: problems };
}

function tagsOf(keywords: unknown[]): string[] {
  const tags = keywords.map(
    (word) =>
      String(word)
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join("-") ?? "",
  );
  const fits = (tag: string): boolean => tag !== "" && tag !== "bb-plugin" && tag.length <= 32;
  return [...new Set(tags.filter(fits))].slice(0, 10);
}

/** Gives the files written. What the author has added to their entry, such as screenshots, stays. */
export function writeListing({ entry, files }: Listing, out: string, force?: boolean): string[] {
  const path = `entries/${entry.id}.json`;
  const text = readIfThere(join(out, path));
  const before = text === undefined ? entry : parseJson(text);
  const whence = (each?: Dictionary): unknown =>
    each?.source?.npm?.package ?? each?.source?.git?.url?.replace?.(/\.git$/, "");
  const isOurs = whence(before) === whence(entry);
  if (!isOurs && !force)
    throw inputError(`The id "${entry.id}" is listed already, with another source.`, {
      file: join(out, path),
      hint: "Choose another with provider.package. If the entry is yours, replace it with --force.",
    });
  const merged = isOurs
    ? {
        ...before,
        ...entry,
        author: { ...entry.author, ...before.author, name: entry.author.name },
      }
    : entry;
  mkdirSync(out, { recursive: true });
  refuseEscapes(out, [path, ...files.keys()]);
  const writer = new Writer(out);
  const all = new Map([[path, `${JSON.stringify(merged, null, 2)}\n`], ...files]);
  for (const [each, content] of all) writer.write(each, content);
  return [...all.keys()].map((each) => join(out, each));
}
