import type { Loose } from "../templates/runtime/values.js";
import type { Path } from "./problem.js";

/** What `path` leads to in plain data, if anything. */
export function valueAt(data: unknown, path: Path): Loose {
  return path.reduce<Loose>((value, key) => value?.[key], data);
}
