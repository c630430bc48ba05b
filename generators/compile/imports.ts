import { code, lines, literal, name } from "./code.js";
import type { Code } from "./code.js";

/** Collects what one generated file uses, so that it imports exactly that. */
export class Imports {
  private readonly values = new Map<string, Set<string>>();
  private readonly types = new Map<string, Set<string>>();
  private hasHooks = false;

  value(symbol: string, from: string): Code {
    return add(this.values, symbol, from);
  }

  type(symbol: string, from: string): Code {
    return add(this.types, symbol, from);
  }

  /** `module` is a path under src/runtime, without its extension. */
  runtime(symbol: string, module: string): Code {
    return this.value(symbol, `./runtime/${module}.js`);
  }

  runtimeType(symbol: string, module: string): Code {
    return this.type(symbol, `./runtime/${module}.js`);
  }

  hook(hook: string): Code {
    this.hasHooks = true;
    return code`hooks.${name(hook)}`;
  }

  /** A hook with its time limit, and its name on errors. */
  guardedHook(hook: string): Code {
    return code`${this.runtime("hook", "hook")}(${literal(hook)}, ${this.hook(hook)})`;
  }

  print(): Code {
    const list = (symbols: Set<string>): Code[] => [...symbols].sort().map(name);
    const statements = [
      ...[...this.values].map(([from, symbols]) => ({
        from,
        text: code`import { ${list(symbols)} }`,
      })),
      ...[...this.types].map(([from, symbols]) => ({
        from,
        text: code`import type { ${list(symbols)} }`,
      })),
      ...(this.hasHooks ? [{ from: "./hooks.js", text: code`import * as hooks` }] : []),
    ];
    const rank = (from: string): string => (from.startsWith(".") ? `1${from}` : `0${from}`);
    statements.sort(
      (left, right) =>
        Number(rank(left.from) > rank(right.from)) - Number(rank(left.from) < rank(right.from)),
    );
    return lines(statements.map(({ from, text }) => code`${text} from ${literal(from)};`));
  }
}

function add(table: Map<string, Set<string>>, symbol: string, from: string): Code {
  table.set(from, (table.get(from) ?? new Set<string>()).add(symbol));
  return name(symbol);
}
