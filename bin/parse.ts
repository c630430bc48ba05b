import { parseArgs } from "node:util";
import { suggest } from "../schema/suggest.js";
import { TARGET_NAMES } from "../generators/targets/names.js";
import type { TargetName } from "../generators/targets/names.js";
import { UsageError, USAGES } from "./usage.js";
import type { CommandName, Option, Usage } from "./usage.js";

const EVERYWHERE: Record<string, Option> = {
  help: { short: "h", about: "" },
  version: { short: "v", about: "" },
};

export function commandOf([first = "", ...rest]: string[]): [CommandName, string[]] {
  return Object.hasOwn(USAGES, first) && (first !== "create" || rest.length > 0)
    ? [first as CommandName, rest]
    : ["create", first ? [first, ...rest] : rest];
}

export function parse(
  name: CommandName,
  args: string[],
): { positionals: string[]; options: Record<string, unknown> } {
  const usage: Usage = USAGES[name];
  const known = { ...usage.options, ...EVERYWHERE };
  const options = Object.fromEntries(
    Object.entries(known).map(([key, { value, short, isRepeatable = false }]) => [
      key,
      {
        type: value ? ("string" as const) : ("boolean" as const),
        multiple: isRepeatable,
        ...(short && { short }),
      },
    ]),
  );
  const { values, positionals, tokens } = parseArgs({
    args,
    options,
    allowPositionals: true,
    strict: false,
    tokens: true,
  });
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const option = Object.hasOwn(known, token.name) ? known[token.name] : undefined;
    const flags = Object.keys(known).map((key) => `--${key}`);
    if (!option)
      throw new UsageError(`There is no option ${token.rawName}. ${suggest(token.rawName, flags)}`);
    const hasValue =
      token.value !== undefined && (token.inlineValue || !token.value.startsWith("--"));
    if (hasValue !== !!option.value)
      throw new UsageError(
        `${token.rawName} ${option.value ? `needs a ${option.value}` : "takes no value"}.`,
      );
  }
  if (positionals.length > usage.count)
    throw new UsageError(`Expected ${usage.arguments}, but got ${positionals.length} arguments.`);
  return { positionals, options: values };
}

export function toTarget(given: string | undefined): TargetName | undefined {
  const target = TARGET_NAMES.find((name) => name === given);
  if (given !== undefined && !target)
    throw new UsageError(`There is no target "${given}". ${suggest(given, TARGET_NAMES)}`);
  return target;
}
