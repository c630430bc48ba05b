// Copied by create-bb-provider, which replaces it. To change it, eject it first.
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

function look(pending: string, completed: string, glyph: string, title?: string): Presentation {
  return { label: { pending, completed }, icon: { glyph }, title: title && firstLine(title) };
}

function firstLine(text: string): string | undefined {
  const line = /\S[^\r\n]*/.exec(text)?.[0];
  return line && shorten(line, 160);
}

function usualLook(item: Item, argsJson: string | undefined): Presentation {
  switch (item.type) {
    case "command":
      return look("Running command", "Ran command", "Terminal", item.command);
    case "fileChange":
      return look("Editing", "Edited", "EditFile", item.changes.map(({ path }) => path).join(", "));
    case "fileRead":
      return look("Reading", "Read", "FileText", item.path);
    case "search":
      return item.mode === "list"
        ? look("Listing files", "Listed files", "FolderOpen", item.path ?? item.query)
        : look("Searching", "Searched", "Search", item.query);
    case "webSearch":
      return look("Searching the web", "Searched the web", "Globe", item.queries.join(", "));
    case "webFetch":
      return look("Fetching", "Fetched", "Browser", item.url);
    case "planSteps":
      return look("Updating the plan", "Updated the plan", "ListTodo");
    case "delegation":
      return look("Delegating", "Delegated", "UserRound", item.label);
    case "compaction":
      return look("Compacting the context", "Compacted the context", "Archive");
    case "tool": {
      const title = item.args && headlineOf(item.args, argsJson);
      return look(`Running ${item.tool}`, `Ran ${item.tool}`, "Toolbox", title);
    }
    case "extension": {
      const name = item.kind.slice(item.kind.indexOf("/") + 1);
      return look(`Adding ${name}`, `Added ${name}`, "Puzzle");
    }
  }
}

/** The title is all that a user sees of a tool when asked to allow it. */
function headlineOf(args: object, json: string = JSON.stringify(args)): string | undefined {
  const values = Object.values(args);
  if (values.length === 0) return undefined;
  return values.length === 1 && typeof values[0] === "string" ? values[0] : json;
}

export function present(item: Item, fields?: PresentationFields, argsJson?: string): Presentation {
  const usual = usualLook(item, argsJson);
  if (!fields) return usual;
  const title = toLabel(fields.title);
  return {
    label: {
      pending: toLabel(fields.label?.pending, 80) ?? usual.label.pending,
      completed: toLabel(fields.label?.completed, 80) ?? usual.label.completed,
    },
    icon: { glyph: fields.icon ?? usual.icon.glyph },
    title: title ? firstLine(title) : usual.title,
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
