// Finds what a spec starts from: a preset, a file, or the base of its transport.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Loose } from "../templates/runtime/values.js";
import { LIMITS } from "./limits.js";
import { templatePath } from "./package-paths.js";
import { InputError } from "./problem.js";
import { readText } from "./read-text.js";
import { TRANSPORTS } from "./spec/transports.js";
import type { TransportKind } from "./spec/transports.js";
import { suggest } from "./suggest.js";
import { Layers } from "./yaml/layers.js";
import { YamlSource } from "./yaml/source.js";

export interface Extended {
  source: Layers;
  /** The preset at the end of the chain, if there is one. */
  preset?: string;
  /** The author's own bases, nearest first. */
  bases: YamlSource[];
}

const read = (file: string): YamlSource => new YamlSource(file, readText(file, LIMITS.specBytes));
const identity = (file: string): string => (existsSync(file) ? realpathSync(file) : resolve(file));

export function withBases(own: YamlSource): Extended {
  const sources: Layers["sources"] = [own];
  const bases: YamlSource[] = [];
  let preset: string | undefined;
  for (let last = own; typeof (last.data as Loose)?.extends === "string"; sources.push(last)) {
    const name: string = (last.data as Loose).extends;
    const refuse = (message: string, hint?: string): never => {
      throw new InputError([last.locate({ path: ["extends"], message, hint })]);
    };
    const isFile = /[/\\]|\.ya?ml$/.test(name);
    const file = isFile
      ? join(dirname(last.file), name)
      : templatePath("presets", name, "provider.yaml");
    if (isAbsolute(name))
      refuse("A base's path must be relative, so that the plugin works on any machine.");
    if (isFile && !existsSync(file)) refuse(`There is no file ${file}.`);
    if (!existsSync(file))
      refuse(`There is no preset "${name}".`, suggest(name, readdirSync(templatePath("presets"))));
    const seen = sources.findIndex((source) => identity(source.file) === identity(file));
    if (seen >= 0)
      refuse(
        `These specs extend each other in a circle: ${[...sources.slice(seen).map((each) => each.file), file].join(" → ")}.`,
      );
    if (sources.length > LIMITS.bases) refuse(`A spec can have at most ${LIMITS.bases} bases.`);
    last = read(file);
    if (isFile) bases.push(last);
    else preset = name;
  }
  const source = new Layers(sources);
  const transport = (source.data as Loose)?.agent?.transport;
  const { base } = (
    Object.hasOwn(TRANSPORTS, transport) ? (TRANSPORTS as Loose)[transport] : {}
  ) as TransportKind;
  const whole = base ? new Layers([...sources, read(templatePath("bases", base))]) : source;
  dropForeignInstaller(whole);
  return { source: whole, preset, bases };
}

/** A base's way to install its own command is no way to install another. */
function dropForeignInstaller(layers: Layers): void {
  const { agent, recipes } = (layers.data ?? {}) as Loose;
  if (!recipes?.installation) return;
  const { source } = layers.originOf(["recipes", "installation"]);
  const command = (source.data as Loose).agent?.command;
  if (command !== undefined && command !== agent?.command) delete recipes.installation;
}
