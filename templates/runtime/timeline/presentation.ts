import type { Item, Presentation } from "../contract/sink.js";
import { oneOf, shorten, toLabel } from "../values.js";

export interface PresentationFields {
  label?: { pending?: unknown; completed?: unknown };
  icon?: string;
  title?: unknown;
  detail?: unknown;
  suppress?: unknown;
  tint?: { light: string; dark: string };
  badge?: { icon: string; label?: unknown; hint?: unknown; tone?: unknown };
}

type Look = [pending: string, completed: string, glyph: string, title?: string];

function usualLook(item: Item): Look {
  switch (item.type) {
    case "command":
      return ["Running command", "Ran command", "Terminal", item.command];
    case "fileChange":
      return ["Editing", "Edited", "EditFile", item.changes.map(({ path }) => path).join(", ")];
    case "fileRead":
      return ["Reading", "Read", "FileText", item.path];
    case "search":
      return item.mode === "list"
        ? ["Listing files", "Listed files", "FolderOpen", item.path ?? item.query]
        : ["Searching", "Searched", "Search", item.query];
    case "webSearch":
      return ["Searching the web", "Searched the web", "Globe", item.queries.join(", ")];
    case "webFetch":
      return ["Fetching", "Fetched", "Browser", item.url];
    case "planSteps":
      return ["Updating the plan", "Updated the plan", "ListTodo"];
    case "delegation":
      return ["Delegating", "Delegated", "UserRound", item.label];
    case "compaction":
      return ["Compacting the context", "Compacted the context", "Archive"];
    case "tool":
      return [`Running ${item.tool}`, `Ran ${item.tool}`, "Toolbox", headlineOf(item.args)];
    case "extension": {
      const name = item.kind.slice(item.kind.indexOf("/") + 1);
      return [`Adding ${name}`, `Added ${name}`, "Puzzle"];
    }
  }
}

/** The title is all that a user sees of a tool when asked to allow it. */
function headlineOf(args: object | undefined): string | undefined {
  const values = Object.values(args ?? {});
  if (values.length === 0) return undefined;
  return values.length === 1 && typeof values[0] === "string" ? values[0] : JSON.stringify(args);
}

export function present(item: Item, fields: PresentationFields = {}): Presentation {
  const [pending, completed, glyph, title] = usualLook(item);
  const firstLine = /\S[^\r\n]*/.exec(toLabel(fields.title) ?? title ?? "")?.[0];
  return {
    label: {
      pending: toLabel(fields.label?.pending, 80) ?? pending,
      completed: toLabel(fields.label?.completed, 80) ?? completed,
    },
    icon: { glyph: fields.icon ?? glyph },
    title: firstLine && shorten(firstLine, 160),
    detail: toLabel(fields.detail, 280),
    suppress: fields.suppress ? true : undefined,
    tint: fields.tint,
    badge: fields.badge && toBadge(fields.badge),
  };
}

function toBadge(fields: NonNullable<PresentationFields["badge"]>): Presentation["badge"] {
  const label = toLabel(fields.label, 80);
  if (label === undefined) return undefined;
  const tone = oneOf(["destructive"], fields.tone) ?? "neutral";
  return { glyph: fields.icon, label, hint: toLabel(fields.hint, 80) ?? label, tone };
}
