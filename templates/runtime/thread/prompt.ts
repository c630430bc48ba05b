import { readFileSync } from "node:fs";
import { basename, extname, resolve } from "node:path";
import { Refusal } from "../contract/refusal.js";
import type { Image, Prompt } from "../contract/scope.js";
import type { Provider } from "../provider.js";
import type { Scratch } from "../transport/scratch.js";
import { toList } from "../values.js";
import type { Loose } from "../values.js";

/** One message from the user, in the parts that bb sends. */
export interface Input {
  requestId?: string;
  parts: Loose[];
}

export interface PromptContext {
  passes: Provider["passes"];
  cwd: string;
  scratch: Scratch;
  /** bb's instructions, if the agent's session has not had them yet. */
  instructions?: string;
}

/** Nothing is dropped: what the spec cannot pass on by itself is named in the text. */
export function toPrompt({ parts }: Input, context: PromptContext): Prompt {
  const { passes = [], cwd, scratch, instructions } = context;
  const prompt: Prompt = {
    text: "",
    images: [],
    files: [],
    compact: parts.some((part) => mentionsOf("compact", part).length > 0),
  };
  const lines: string[] = [];
  const addImage = (path: string): void => {
    if (passes.includes("images")) prompt.images.push(toImage(path));
    else lines.push(`Attached image: ${path}`);
  };
  for (const part of parts) {
    if (part.type === "text" && typeof part.text === "string") {
      lines.push(withoutPlan(part));
    } else if (part.type === "localImage" && typeof part.path === "string") {
      addImage(resolve(cwd, part.path));
    } else if (part.type === "image" && typeof part.url === "string") {
      const [header, extension] = /^data:image\/(\w+)[^,]*;base64,/.exec(part.url) ?? [];
      if (header) {
        const bytes = Buffer.from(part.url.slice(header.length), "base64");
        addImage(scratch.write(`${crypto.randomUUID()}.${extension}`, bytes));
      } else {
        lines.push(`Attached image: ${part.url}`);
      }
    } else if (part.type === "localFile" && typeof part.path === "string") {
      const path = resolve(cwd, part.path);
      if (passes.includes("files")) prompt.files.push({ path, name: part.name ?? basename(path) });
      else lines.push(`Attached file: ${path}`);
    } else {
      throw new Refusal("invalid-params", `Cannot read an input part of type "${part.type}".`);
    }
  }
  const isBriefed = !instructions || prompt.compact || passes.includes("instructions");
  prompt.text = (isBriefed ? "" : `${instructions}\n\n`) + lines.join("\n");
  return prompt;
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

function toImage(path: string): Image {
  return {
    path,
    mimeType: `image/${extname(path).slice(1).toLowerCase().replace("jpg", "jpeg") || "png"}`,
    get base64() {
      return readFileSync(path, "base64");
    },
  };
}
