import { readdirSync } from "node:fs";
import { templatePath } from "../../schema/package-paths.js";

export const STARTER = "starter";

export function presetNames(): string[] {
  return [STARTER, ...readdirSync(templatePath("presets")).sort()];
}
