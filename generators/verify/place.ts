// The throwaway folders and environment of one scene.
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Facts } from "../../schema/facts.js";
import { loadSpec } from "../../schema/load.js";
import type { Value } from "../../schema/spec/index.js";
import type { Scripted } from "../../schema/spec/testing.js";
import { isRecord } from "../../templates/runtime/values.js";
import { presetNames } from "../project/preset-names.js";
import { readPreset } from "../project/presets.js";
import { filled } from "./tools.js";

const KEY = "dummy-key";

/** What most clients of the three APIs read. */
const USUAL_VARIABLES = {
  OPENAI_BASE_URL: "$URL/v1",
  OPENAI_API_KEY: "$KEY",
  ANTHROPIC_BASE_URL: "$URL",
  ANTHROPIC_API_KEY: "$KEY",
  GOOGLE_GEMINI_BASE_URL: "$URL",
  GEMINI_API_KEY: "$KEY",
};

export interface Place {
  workspace: string;
  /** Where no mode below full may write. */
  outside: string;
  home: string;
  tmp: string;
}

/** Not in the usual temporary folder, which agents' sandboxes leave open. */
export function makeRoot(): string {
  const make = (parent: string): string => realpathSync(mkdtempSync(join(parent, "bb-verify-")));
  try {
    return make("/var/tmp");
  } catch {
    return make(tmpdir());
  }
}

export function makePlace(root: string): Place {
  const base = mkdtempSync(join(root, "scene-"));
  const folder = (name: string): string => mkdirSync(join(base, name)) ?? join(base, name);
  const place = {
    workspace: folder("workspace"),
    outside: folder("outside"),
    home: folder("home"),
    tmp: folder("tmp"),
  };
  // The least that git takes for a repository.
  for (const name of ["objects", "refs"])
    mkdirSync(join(place.workspace, ".git", name), { recursive: true });
  writeFiles(place.workspace, { ".git/HEAD": "ref: refs/heads/main\n" });
  return place;
}

export function writeFiles(folder: string, files: Record<string, Value>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(
      join(folder, path),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  }
}

/** Fills the home, and gives the agent's whole environment. */
export function scriptedEnvironment(
  { home, tmp }: Place,
  script: Scripted,
  URL: string,
  more: Record<string, Value> = {},
): NodeJS.ProcessEnv {
  const merged = Object.entries(more).map(([path, content]) => {
    const before = script.home?.[path];
    return [path, isRecord(before) && isRecord(content) ? { ...before, ...content } : content];
  });
  writeFiles(home, filled({ ...script.home, ...Object.fromEntries(merged) }, { URL, KEY }));
  return {
    PATH: process.env.PATH,
    HOME: home,
    USERPROFILE: home,
    TMPDIR: tmp,
    // Shared by all scenes, so that an agent written for Node is compiled once.
    NODE_COMPILE_CACHE: join(home, "..", "..", "compiled"),
    ...filled({ ...USUAL_VARIABLES, ...script.env }, { URL, KEY }),
  };
}

/** The spec's own, or else that of a preset for the same command, less its escapes. */
export function scriptOf({ spec: { testing, agent } }: Facts): Scripted {
  if (testing.scripted || !agent.command) return testing.scripted ?? {};
  const name = agent.command.replace(/.*[/\\]/, "");
  const specs = presetNames()
    .map((preset) => readPreset(preset, preset).spec)
    .filter((text) => text.includes(`command: ${name}\n`) && text.includes("scripted:"))
    .map((text) => loadSpec(text, "provider.yaml").facts.spec);
  const same = specs.find((spec) => spec.agent.command === name);
  // By another way in, an agent has other names for its models.
  const isAlike = same?.agent.transport === agent.transport;
  return { ...same?.testing.scripted, escapes: undefined, ...(!isAlike && { model: undefined }) };
}
