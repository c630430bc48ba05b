// Which checks run, and what they have found. Several journeys can have a part in one.
import type { LoadedSpec } from "../../schema/load.js";
import { inputError } from "../../schema/problem.js";
import type { Path } from "../../schema/problem.js";
import { suggest } from "../../schema/suggest.js";
import { masked } from "../../templates/runtime/secrets.js";
import { messageOf, shorten } from "../../templates/runtime/values.js";
import type { Journey } from "./journey.js";
import { Failure, Skip } from "./report.js";
import type { Check } from "./report.js";

const GRAVITY = ["pass", "skip", "fail"];

/** Other checks are read from the reply, so it is judged unasked, and shown if it fails. */
const BASIC = ["agent", "reply"];

export class Tally {
  private readonly source: LoadedSpec["source"];
  private readonly only: string[];
  private readonly onCheck: (check: Check, total: number) => void;
  private readonly entries = new Map<string, { parts: number; reason?: string; found?: Check }>();

  constructor(
    source: LoadedSpec["source"],
    journeys: Pick<Journey, "checks">[],
    only: string[],
    onCheck: Tally["onCheck"],
  ) {
    this.source = source;
    this.only = only;
    this.onCheck = onCheck;
    for (const [name, place] of journeys.flatMap(({ checks }) => Object.entries(checks))) {
      const parts = (this.entries.get(name)?.parts ?? 0) + 1;
      this.entries.set(name, typeof place === "string" ? { parts: 0, reason: place } : { parts });
    }
    const names = [...this.entries.keys()];
    const unknown = only.find((pick) => !names.some((name) => picks(pick, name)));
    if (unknown !== undefined)
      throw inputError(`This plugin has no check "${unknown}".`, { hint: suggest(unknown, names) });
  }

  wants(name: string): boolean {
    return this.only.length === 0 || this.only.some((pick) => picks(pick, name));
  }

  needs(journey: Journey): boolean {
    return this.placesOf(journey).some(([name]) => this.wants(name));
  }

  /** Its checks that are to run. */
  placesOf({ checks }: Journey): [string, Path][] {
    return Object.entries(checks).flatMap(([name, place]): [string, Path][] =>
      typeof place !== "string" && (this.wants(name) || BASIC.includes(name))
        ? [[name, place]]
        : [],
    );
  }

  /** With no `error`, that part has passed. */
  add(name: string, place: Path, error?: unknown): Check["status"] {
    const check = { name, ...this.outcomeOf(place, error) };
    const entry = this.entries.get(name);
    if (!entry) return check.status;
    if (GRAVITY.indexOf(check.status) > GRAVITY.indexOf(entry.found?.status ?? ""))
      entry.found = check;
    const running = [...this.entries].filter(([each, { reason }]) => this.wants(each) && !reason);
    if (--entry.parts === 0 && this.wants(name)) this.onCheck(entry.found ?? check, running.length);
    return check.status;
  }

  /** `otherwise` is why any that has not run has not. */
  checks(otherwise: string): Check[] {
    return [...this.entries].flatMap(([name, { found, parts, reason = otherwise }]): Check[] => {
      if (found?.status === "fail") return [found];
      if (!this.wants(name)) return [];
      return [found && parts === 0 ? found : { name, status: "skip", reason }];
    });
  }

  private outcomeOf(place: Path, error: unknown): Omit<Check, "name"> {
    if (error === undefined) return { status: "pass" };
    const text = masked(shorten(messageOf(error), 1000));
    if (error instanceof Skip) return { status: "skip", reason: text };
    const { expected = "no error", path = place } = error instanceof Failure ? error : {};
    const { file, line } = this.source.locate({ path, message: "" });
    return { status: "fail", expected, seen: text, file, line };
  }
}

function picks(pick: string, name: string): boolean {
  return name === pick || name.startsWith(`${pick}:`);
}
