import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Formatter } from "../../generators/render/format.js";
import { scratch } from "../support/plugins.js";

test("a file stands for its formatted source only while both are as they were", async () => {
  const folder = scratch();
  const first = new Formatter();
  const text = await first.format("a( 1 )", "a.ts");
  const again = (source, onDisk) => {
    writeFileSync(join(folder, "a.ts"), onDisk);
    return new Formatter(folder, first.proofs).format(source, "a.ts");
  };
  expect(await again("a( 1 )", text.replace("\n", "\r\n"))).toBe("a(1);\n");
  expect(await again("a( 2 )", text)).toBe("a(2);\n");
  expect(await again("a( 1 )", "edited();\n")).toBe("a(1);\n");
});
