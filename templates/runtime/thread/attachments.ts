// Gives the agent each attachment at a path that it can read, and with its true type.
import {
  closeSync,
  constants,
  copyFileSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
} from "node:fs";
import { basename, extname, join } from "node:path";
import type { Image } from "../contract/scope.js";
import { holds } from "../permissions/unasked.js";
import type { Scratch } from "../transport/scratch.js";

const SIGNATURES: Record<string, RegExp> = {
  png: /^\u0089PNG/,
  jpeg: /^\u00ff\u00d8\u00ff/,
  gif: /^GIF8/,
  webp: /^RIFF.{4}WEBP/s,
};

export interface Surroundings {
  scratch: Scratch;
  /** If given, the agent can read only these folders and the attachments' own. */
  readable?: string[];
}

const isFile = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
const namedType = (path: string): string =>
  extname(path).slice(1).toLowerCase().replace("jpg", "jpeg");

function trueType(path: string): string | undefined {
  if (!isFile(path)) return undefined;
  const [head, file] = [Buffer.alloc(12), openSync(path, "r")];
  readSync(file, head);
  closeSync(file);
  return Object.keys(SIGNATURES).find((type) => SIGNATURES[type]?.test(head.toString("latin1")));
}

function copy(path: string, name: string, scratch: Scratch): string {
  const plain = name.replace(/[^\w.-]+/g, "_").slice(-100);
  const target = join(scratch.folder("attachments"), `${crypto.randomUUID().slice(0, 8)}-${plain}`);
  copyFileSync(path, target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  return target;
}

export function readablePath(path: string, { scratch, readable }: Surroundings): string {
  if (!readable || !isFile(path)) return path;
  const folders = [...readable, scratch.folder("attachments")];
  return folders.some((folder) => holds(folder, path)) ? path : copy(path, basename(path), scratch);
}

/** Agents go by an image's name, and some split a path at a comma. */
export function toImage(given: string, surroundings: Surroundings): Image {
  const type = trueType(given) ?? (namedType(given) || "png");
  const isMisleading = isFile(given) && (type !== namedType(given) || given.includes(","));
  const path = isMisleading
    ? copy(given, `${basename(given, extname(given))}.${type}`, surroundings.scratch)
    : readablePath(given, surroundings);
  return {
    path,
    mimeType: `image/${type}`,
    get base64() {
      return readFileSync(path, "base64");
    },
  };
}
