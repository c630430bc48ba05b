// src/hooks.ts is the author's. A newly named hook is added at its end, and nothing else changes.
import hooksTemplate from "../../templates/plugin/hooks.ts.hbs";
import { fill } from "../render/template.js";

function exports(source: string, name: string): boolean {
  const declared = String.raw`(?:async\s+)?(?:function\s*\*?|const|let|var)\s*${name}\b`;
  const listed = String.raw`(?:const\s*)?\{[^}]*\b${name}\s*[,}]`;
  return new RegExp(String.raw`^\s*export\s*(?:${declared}|${listed}|\*\s*from)`, "m").test(source);
}

export function withHooks(before: string | undefined, names: string[]): string {
  const source = before ?? "";
  const missing = names.filter((name) => !exports(source.replace(/^\uFEFF/, ""), name));
  if (missing.length === 0) return source;
  const needsImport = !/^\W*import\b[^;]*\bHooks\b/m.test(source);
  const addition = fill(hooksTemplate, { isNew: before === undefined, needsImport, missing });
  const text = source === "" || source.endsWith("\n") ? addition : `\n${addition}`;
  return source + (source.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}
