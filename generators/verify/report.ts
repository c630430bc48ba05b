// What `verify` finds.
import type { Path } from "../../schema/problem.js";

export interface Check {
  name: string;
  status: "pass" | "fail" | "skip";
  /** For a failure. */
  expected?: string;
  seen?: string;
  /** Where in the spec to look. */
  file?: string;
  line?: number;
  /** For a skip. */
  reason?: string;
}

export interface Verification {
  ok: boolean;
  checks: Check[];
  /** The transcripts that were saved. */
  recorded: string[];
}

export class Failure extends Error {
  readonly expected: string;
  readonly path?: Path;

  constructor(expected: string, seen: string, path?: Path) {
    super(seen);
    this.expected = expected;
    this.path = path;
  }
}

export class Skip extends Error {}

/** `path` is the place in the spec, where the check's own is not the best. */
export function expect(holds: unknown, expected: string, seen: string, path?: Path): asserts holds {
  if (!holds) throw new Failure(expected, seen, path);
}

/** Ends a check that cannot tell. */
export function skip(reason: string): never {
  throw new Skip(reason);
}
