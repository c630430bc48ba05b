import type { Plugin } from "prettier";
import * as babel from "prettier/plugins/babel";
import * as estree from "prettier/plugins/estree";
import { format } from "prettier/standalone";

export function layOut(source: string, filepath: string): Promise<string> {
  return format(source, {
    filepath,
    parser: "babel-ts",
    plugins: [babel, estree as Plugin],
    printWidth: 100,
    objectWrap: "collapse",
  });
}
