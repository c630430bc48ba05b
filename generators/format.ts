import * as babel from "prettier/plugins/babel";
import * as estree from "prettier/plugins/estree";
import { format } from "prettier/standalone";
import type { Plugin } from "prettier";

export function formatTypeScript(source: string, path: string): Promise<string> {
  return format(source, {
    filepath: path,
    parser: "babel-ts",
    plugins: [babel, estree as Plugin],
    printWidth: 100,
  });
}
