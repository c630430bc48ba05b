/** Loads a module that will format code, while the formatter starts on its own thread. */
export async function withFormatter<Module>(load: () => Promise<Module>): Promise<Module> {
  (await import("../generators/render/format.js")).startFormatter();
  return load();
}
