import { basename, resolve } from "node:path";
import { Refusal } from "../contract/refusal.js";
import type { Prompt, Scope } from "../contract/scope.js";
import type { Provider } from "../provider.js";
import type { Scratch } from "../transport/scratch.js";
import { toList } from "../values.js";
import type { Loose } from "../values.js";
import { readablePath, toImage } from "./attachments.js";

/** One message from the user, in the parts that bb sends. */
export interface Input {
  requestId?: string;
  parts: Loose[];
}

export interface PromptContext {
  passes: Provider["passes"];
  scope: Pick<Scope, "session" | "options">;
  scratch: Scratch;
  /** The conversation has not had bb's instructions yet. */
  needsInstructions: boolean;
}

export interface BuiltPrompt {
  prompt: Prompt;
  /** bb's instructions are at the start of its text. */
  instructs: boolean;
}

/** An agent sees a command only at the very start. A path is not one. */
const isCommand = (text: string): boolean => /^\s*\/[\w:.-]+(\s|$)/.test(text);

/** Nothing is dropped: what the spec cannot pass on by itself is named in the text. */
export function toPrompt({ parts }: Input, context: PromptContext): BuiltPrompt {
  const {
    passes = [],
    scratch,
    scope: {
      session: { cwd },
      options,
    },
  } = context;
  const surroundings = {
    scratch,
    readable: passes.includes("attachments") ? [cwd, ...options.writeRoots] : undefined,
  };
  const compact = parts.some((part) => mentionsOf("compact", part).length > 0);
  const prompt: Prompt = { text: "", images: [], files: [], compact };
  const lines: string[] = [];
  const addImage = (path: string): void => {
    const image = toImage(path, surroundings);
    if (passes.includes("images")) prompt.images.push(image);
    else lines.push(`Attached image: ${image.path}`);
  };
  const typed = parts.find((part) => part.type === "text" && part.visibility !== "agent-only");
  const command =
    typeof typed?.text === "string" && isCommand(withoutPlan(typed)) ? typed : undefined;
  const rank = (part: Loose): number =>
    part === command ? 0 : !command || part.type === "text" ? 1 : 2;
  for (const part of parts.toSorted((left, right) => rank(left) - rank(right))) {
    if (part.type === "text" && typeof part.text === "string") {
      lines.push(withoutPlan(part));
    } else if (part.type === "localImage" && typeof part.path === "string") {
      addImage(resolve(cwd, part.path));
    } else if (part.type === "image" && typeof part.url === "string") {
      const [header, extension] = /^data:image\/(\w+)[^,]*;base64,/.exec(part.url) ?? [];
      const name = `${crypto.randomUUID()}.${extension}`;
      if (header)
        addImage(
          scratch.write("attachments", name, Buffer.from(part.url.slice(header.length), "base64")),
        );
      else lines.push(`Attached image: ${part.url}`);
    } else if (part.type === "localFile" && typeof part.path === "string") {
      const path = readablePath(resolve(cwd, part.path), surroundings);
      if (passes.includes("files"))
        prompt.files.push({ path, name: part.name ?? basename(part.path) });
      else lines.push(`Attached file: ${path}`);
    } else {
      throw new Refusal("invalid-params", `Cannot read an input part of type "${part.type}".`);
    }
  }
  const isOwed =
    context.needsInstructions && options.instructions && !passes.includes("instructions");
  const instructs = !!isOwed && !compact && !command;
  prompt.text = (instructs ? `${options.instructions}\n\n` : "") + lines.join("\n");
  return { prompt, instructs };
}

/** Where a part names one of bb's own commands. */
function mentionsOf(name: string, part: Loose): { start: number; end: number }[] {
  return toList(part.mentions).filter(
    (mention) => mention?.resource?.name === name && mention.resource.origin === "builtin",
  );
}

/** bb has turned its /plan into `promptMode`, and an agent would take it for a command of its own. */
function withoutPlan(part: Loose): string {
  return mentionsOf("plan", part)
    .sort((left, right) => right.start - left.start)
    .reduce(
      (text, { start, end }) => text.slice(0, start) + text.slice(end).replace(/^ /, ""),
      part.text as string,
    );
}
