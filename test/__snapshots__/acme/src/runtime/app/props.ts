// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { ComponentType } from "react";

/** What bb gives a timeline renderer. The component draws the body; bb draws the heading. */
export interface RowProps {
  row: { toolName: string | null; status: "pending" | "completed" | "error" | "interrupted" };
  /** Stored rows outlive changes to a schema, so check it before use. */
  payload: unknown;
  /** bb's own body, to fall back on. */
  Original: ComponentType<Record<never, never>>;
}
