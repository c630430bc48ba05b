// The thread behind format.ts.
import { parentPort } from "node:worker_threads";
import type { Plugin } from "prettier";
import * as babel from "prettier/plugins/babel";
import * as estree from "prettier/plugins/estree";
import { format } from "prettier/standalone";
import type { FormatReply, FormatRequest } from "./format.js";

/** Most of a first run goes on compiling prettier itself. This gets that done while the spec loads. */
const REHEARSAL = `// a
import type { A } from "a";
/** b */
export interface B { c?: "d" | number[] }
export default function e({ f }: A<B>): void {
  const g = { h: [{ i: 1 }], j: ({ k }) => l.m(k?.n ? [k] : [], { ...o }) };
  switch (f.p) { case "q": if (f === g) return r(f as B); }
}`;

function formatted(source: string, filepath: string): Promise<string> {
  const plugins = [babel, estree as Plugin];
  return format(source, {
    filepath,
    parser: "babel-ts",
    plugins,
    printWidth: 100,
    objectWrap: "collapse",
  });
}

await formatted(REHEARSAL, "rehearsal.ts");

parentPort?.on("message", async ({ id, source, path }: FormatRequest) => {
  const reply: FormatReply = await formatted(source, path).then(
    (text) => ({ id, text }),
    (error: Error) => ({ id, error }),
  );
  parentPort?.postMessage(reply, []);
});
