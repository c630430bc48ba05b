// Copied by create-bb-provider, which replaces it. To change it, eject it first.
export type RefusalKind =
  | "unknown-method"
  | "invalid-params"
  | "missing-executable"
  | "stale-turn"
  | "no-checkpoints"
  | "failed";

/** A request that the bridge turns down. Each target has its own error codes for the kinds. */
export class Refusal extends Error {
  readonly kind: RefusalKind;

  constructor(kind: RefusalKind, message: string) {
    super(message);
    this.kind = kind;
  }
}
