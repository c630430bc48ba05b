import { readFileSync, statSync } from "node:fs";
import { inputError } from "./problem.js";

/** A user's file as text, with LF line ends. */
export function readText(path: string, maxBytes: number): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw inputError("There is no such file.", { file: path });
  if (stats.isDirectory()) throw inputError("This is a folder, not a file.", { file: path });
  if (stats.size > maxBytes) {
    throw inputError(`The file has ${stats.size} bytes, and the limit is ${maxBytes}.`, {
      file: path,
    });
  }
  const bytes = readFileSync(path);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw inputError("The file is not UTF-8 text.", { file: path, hint: "Save it as UTF-8." });
  }
}
