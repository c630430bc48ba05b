// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Building blocks in bb's theme tokens, so that rows follow its light and dark themes.
import type { ReactNode } from "react";
import { shorten } from "../values.js";

const MAX_FIELDS = 40;
const MAX_TEXT = 20_000;

/** bb's `destructive` is a fill, too dim for text in the dark theme. Newer bb has one for text. */
export const ERROR_COLOUR = "text-[color:var(--destructive-text,var(--destructive))]";

export function Card({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0 divide-y divide-border overflow-hidden rounded-md border border-border bg-card text-xs text-foreground">
      {children}
    </div>
  );
}

function labelOf(key: string): string {
  const words = key
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[_-]+/g, " ")
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function textOf(value: unknown): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (value === null || value === undefined || value === "") return "—";
  return shorten(typeof value === "object" ? JSON.stringify(value) : String(value), MAX_TEXT);
}

export function Fields({ values }: { values: object }): ReactNode {
  const entries = Object.entries(values);
  if (entries.length === 0) return null;
  return (
    <dl className="grid max-h-56 grid-cols-[fit-content(35%)_minmax(0,1fr)] gap-x-4 gap-y-1 overflow-auto px-3 py-2">
      {entries.slice(0, MAX_FIELDS).map(([key, value]) => (
        <div key={key} className="contents">
          <dt className="truncate text-muted-foreground">{labelOf(key)}</dt>
          <dd className="line-clamp-4 whitespace-pre-wrap break-words">{textOf(value)}</dd>
        </div>
      ))}
      {entries.length > MAX_FIELDS && (
        <div className="col-span-2 text-muted-foreground">
          and {entries.length - MAX_FIELDS} more
        </div>
      )}
    </dl>
  );
}

export function Output({ text, isError = false }: { text: string; isError?: boolean }): ReactNode {
  const colour = isError ? ERROR_COLOUR : "text-foreground";
  return (
    <pre
      className={`max-h-56 overflow-auto whitespace-pre-wrap break-words px-3 py-2 font-mono ${colour}`}
    >
      {shorten(text, MAX_TEXT)}
    </pre>
  );
}

export function Note({ children }: { children: ReactNode }): ReactNode {
  return <p className="px-3 py-2 text-muted-foreground">{children}</p>;
}
