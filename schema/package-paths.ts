import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** This file is one folder below the package's root, in the source tree and in dist alike. */
export const PACKAGE_ROOT: string = fileURLToPath(new URL("..", import.meta.url));

export function templatePath(...parts: string[]): string {
  return join(PACKAGE_ROOT, "templates", ...parts);
}
