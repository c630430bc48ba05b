// A spec laid over its bases, and the way back from a place in the whole to the file that has it.
import { isRecord } from "../../templates/runtime/values.js";
import type { Dictionary, Loose } from "../../templates/runtime/values.js";
import type { Finding, Path, Problem } from "../problem.js";
import { shadows } from "../rows.js";
import type { YamlSource } from "./source.js";

interface Part {
  source: YamlSource;
  path: Path;
  value: Loose;
}

export class Layers {
  /** The spec's own file first. */
  readonly sources: [YamlSource, ...YamlSource[]];
  readonly data: unknown;
  /** For each map and list that is made of several files' parts: where each entry is from. */
  private readonly origins = new WeakMap<object, Map<string | number, Part>>();

  constructor(sources: Layers["sources"]) {
    this.sources = sources;
    this.data = this.merge(sources.map((source) => ({ source, path: [], value: source.data })));
  }

  get file(): string {
    return this.sources[0].file;
  }

  get text(): string {
    return this.sources[0].text;
  }

  get problems(): Problem[] {
    return this.sources.flatMap(({ problems }) => problems);
  }

  locate(finding: Finding): Problem {
    const { source, path } = this.originOf(finding.path);
    return source.locate({ ...finding, path });
  }

  writtenAt(whole: Path): string | undefined {
    const { source, path } = this.originOf(whole);
    return source.writtenAt(path);
  }

  originOf(path: Path): Omit<Part, "value"> {
    let found = { source: this.sources[0], path: [] as Path };
    let value: Loose = this.data;
    for (const key of path) {
      found = this.origins.get(value)?.get(key) ?? { ...found, path: [...found.path, key] };
      value = value?.[key];
    }
    return found;
  }

  /** `parts` are what each file has at one place, the topmost first. */
  private merge(parts: Part[]): unknown {
    const [top] = parts;
    if (String(top?.path) === "dialect" && Array.isArray(top?.value)) return this.rows(parts);
    const formOf = (map: Dictionary): string =>
      String(Object.keys(map).filter((key) => /^\$(match|each|value)$/.test(key)));
    // A map that computes its value in one way cannot be mixed with one that does so in another.
    const maps = until(
      parts,
      ({ value }) => !isRecord(value) || ![formOf(value), ""].includes(formOf(top?.value)),
    );
    if (maps.length < 2) return top?.value;
    const merged: Dictionary = {};
    const origins = new Map<string, Part>();
    for (const key of new Set(maps.toReversed().flatMap(({ value }) => Object.keys(value)))) {
      const inner = maps
        .filter(({ value }) => Object.hasOwn(value, key))
        .map(({ source, path, value }) => ({ source, path: [...path, key], value: value[key] }));
      const [first] = inner;
      if (!first || (first.value === null && first.source !== maps.at(-1)?.source)) continue;
      origins.set(key, first);
      merged[key] = this.merge(inner);
    }
    this.origins.set(merged, origins);
    return merged;
  }

  /** A base's row that a row above it hides is left out. */
  private rows(parts: Part[]): unknown[] {
    const rows: Part[] = [];
    for (const { source, path, value } of until(parts, (part) => !Array.isArray(part.value))) {
      const above = rows.map((part) => part.value).filter(isRecord);
      for (const [at, row] of (value as unknown[]).entries())
        if (!isRecord(row) || !above.some((each) => shadows(each, row)))
          rows.push({ source, path: [...path, at], value: row });
    }
    const merged = rows.map(({ value }) => value);
    this.origins.set(merged, new Map(rows.entries()));
    return merged;
  }
}

function until(parts: Part[], stops: (part: Part) => boolean): Part[] {
  const end = parts.findIndex(stops);
  return end < 0 ? parts : parts.slice(0, end);
}
