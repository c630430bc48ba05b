// A preset takes part in the live suite by having a live.json.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

/** Where the agents, and a Node new enough for them, are installed. */
export const INSTALL_FOLDER = resolve(process.env.LIVE_FOLDER ?? "node_modules/.cache/live");

export const agents = readdirSync("templates/presets")
  .map((preset) => ({ preset, file: `templates/presets/${preset}/live.json` }))
  .filter(({ file }) => existsSync(file))
  .map(({ preset, file }) => ({ preset, ...JSON.parse(readFileSync(file, "utf8")) }));
