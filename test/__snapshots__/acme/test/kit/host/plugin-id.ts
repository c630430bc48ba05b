// Copied by create-bb-provider, which replaces it. To change it, eject it first.
/** bb's rule for deriving a plugin's id from its package name. */
export function pluginIdOf(packageName: string): string {
  const name = packageName.slice(packageName.lastIndexOf("/") + 1).replace(/^bb-plugin-/, "");
  return name
    .toLowerCase()
    .replace(/[^a-z0-9-]/g, "-")
    .replace(/^-+|-+$/g, "");
}
