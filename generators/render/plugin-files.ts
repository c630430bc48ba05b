export interface PluginFile {
  /** From the plugin's folder, with "/" between the parts. */
  path: string;
  content: string;
  /**
   * - `generated`: replaced on each run.
   * - `starter`: written once, then the author's, who may delete it.
   * - `needed`: the same, but the plugin cannot do without it.
   */
  owner: "generated" | "starter" | "needed";
  /** An author's file that takes a newer version for as long as they have not changed it. */
  isUpgraded?: boolean;
  /** It also takes the place of an earlier release's version: one whose files all still have these hashes. */
  replaces?: Record<string, string>[];
}
