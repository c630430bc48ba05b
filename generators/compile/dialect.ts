import type { Facts } from "../../schema/facts.js";
import type { Path } from "../../schema/problem.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { code, literal, object, optional } from "./code.js";
import type { Code } from "./code.js";
import { Imports } from "./imports.js";
import { compileRows } from "./rows.js";
import type { TypeNames } from "./types.js";
import { ValueCompiler } from "./value.js";
import type { Tracer } from "./value.js";

const SOURCES = {
  line: { name: "onLine", about: "A JSON line from the agent." },
  text: { name: "onText", about: "A line on stdout that is not JSON." },
  stderr: { name: "onStderr", about: "A line on stderr." },
  exit: { name: "onExit", about: "The end of the agent's process." },
  answer: { name: "onAnswer", about: "The result of a request." },
  error: {
    name: "onError",
    about: "The error that answers a request. With no row, it fails the turn.",
  },
} as const;

/** What the template of src/dialect.ts needs. */
export function compileDialect(facts: Facts, types: TypeNames, tracer?: Tracer): object {
  const { spec } = facts;
  const imports = new Imports();
  imports.runtimeType("Dialect", "provider");
  const handlers = Object.entries(SOURCES).flatMap(([on, source]) => {
    const rows = compileRows(on as keyof typeof SOURCES, { spec, imports, types, tracer });
    return rows ? { ...source, rows } : [];
  });

  const entry = (name: string, build: (compiler: ValueCompiler) => Code): Code => {
    const compiler = new ValueCompiler(imports, tracer);
    return code`[${literal(name)}, ${compiler.arrow(build(compiler))}]`;
  };
  const look = (
    compiler: ValueCompiler,
    { icon, tint, badge, ...rest }: Dictionary,
    path: Path,
  ): Code => {
    const { icon: badgeIcon, ...badgeRest } = badge ?? {};
    const badgeFields = compiler.fields(badgeRest, { path: [...path, "badge"], depth: 0 });
    return object({
      ...compiler.fields(rest, { path, depth: 0 }),
      icon: optional(icon && facts.glyph(icon)),
      tint: optional(tint),
      badge: badge && object({ icon: literal(facts.glyph(badgeIcon)), ...badgeFields }),
    });
  };
  const tools = Object.entries(spec.tools).map(([name, { presentation, ...rest }]) =>
    entry(name, (compiler) =>
      object({
        ...compiler.fields(rest, { path: ["tools", name], depth: 0 }),
        presentation: presentation && look(compiler, presentation, ["tools", name, "presentation"]),
      }),
    ),
  );
  const items = Object.entries(spec.extensions).flatMap(([name, { presentation }]) =>
    presentation
      ? entry(name, (compiler) =>
          look(compiler, presentation, ["extensions", name, "presentation"]),
        )
      : [],
  );
  if (tools.length > 0) imports.runtimeType("ToolEntry", "timeline/rows");
  if (items.length > 0) imports.runtimeType("ItemEntry", "provider");
  return { imports: imports.print(), handlers, tools, items, hasHooks: facts.says("hook") };
}
