// bb's limits on a declaration, and the cross-checks that bb leaves out.
import { idOf } from "../facts.js";
import type { Facts } from "../facts.js";
import type { Path } from "../problem.js";
import { svgPath } from "../spec/fields.js";
import type { Spec } from "../spec/index.js";
import { closest, suggest } from "../suggest.js";
import type { Findings } from "./findings.js";
import { GLYPHS, isReservedPluginId, isReservedProviderId } from "./names.js";
import { SECRET_ROUTE } from "./values.js";

export function checkDeclaration(facts: Facts, found: Findings): void {
  const { provider } = facts.spec;
  const at = (...keys: Path): Path => ["provider", ...keys];
  if (isReservedProviderId(provider.id)) {
    found.error(
      at("id"),
      `bb reserves the id "${provider.id}".`,
      `Choose another, such as "my-${provider.id}".`,
    );
  } else if (!facts.pluginId || isReservedPluginId(facts.pluginId)) {
    found.error(
      at("package"),
      `This name gives the plugin id "${facts.pluginId}", which bb does not allow.`,
    );
  }
  for (const key of [
    "permissionModes",
    "reasoningLevels",
    "serviceTiers",
    "composerActions",
    "models",
    "envPassthrough",
  ] as const) {
    found.unique(at(key), provider[key]?.map(idOf));
  }
  if (provider.strings?.planModeCopy && !provider.composerActions.includes("plan")) {
    found.error(
      at("strings", "planModeCopy"),
      "planModeCopy is never shown, as composerActions has no plan.",
    );
  }
  if (provider.serviceTiers && !provider.serviceTiers.map(idOf).includes("default")) {
    found.error(at("serviceTiers"), 'The standard tier is missing. Its id is "default".');
  }
  if (Buffer.byteLength(JSON.stringify(provider.bridgeOptions ?? {})) > 64 * 1024) {
    found.error(at("bridgeOptions"), "bridgeOptions can hold at most 64 KiB.");
  }
  checkModels(provider, found);
  checkRoots(provider, found);
  checkSettings(facts.spec, found);
  checkIcons(facts, found);
}

function checkModels({ models = [], reasoningLevels }: Spec["provider"], found: Findings): void {
  const ladder = reasoningLevels.map(idOf);
  const firstDefault = models.findIndex((model) => model.default);
  models.forEach((model, index) => {
    const path = ["provider", "models", index];
    const levels = model.reasoningLevels ?? ladder;
    found.unique([...path, "reasoningLevels"], model.reasoningLevels);
    levels.forEach((level, at) => {
      if (!ladder.includes(level))
        found.error(
          [...path, "reasoningLevels", at],
          `"${level}" is not in provider.reasoningLevels.`,
        );
    });
    if (model.defaultReasoningLevel && !levels.includes(model.defaultReasoningLevel)) {
      found.error(
        [...path, "defaultReasoningLevel"],
        `This model's levels are ${levels.join(", ")}.`,
      );
    }
    if (model.default && index !== firstDefault)
      found.error([...path, "default"], "Only one model can be the default.");
  });
}

function checkRoots(provider: Spec["provider"], found: Findings): void {
  for (const key of ["skillRoots", "commandRoots"] as const) {
    for (const side of ["user", "project"] as const) {
      const roots = (provider[key]?.[side] ?? []).map((root) =>
        typeof root === "string" ? { path: root } : root,
      );
      found.unique(
        ["provider", key, side],
        roots.map((root) => root.path),
      );
      roots.forEach((root, index) => {
        if (side === "user" && "ancestors" in root && root.ancestors) {
          found.error(
            ["provider", key, side, index, "ancestors"],
            "ancestors works only under project.",
          );
        }
      });
    }
  }
}

function checkSettings({ settings, provider }: Spec, found: Findings): void {
  const variables = new Set<string>();
  for (const [name, setting] of Object.entries(settings)) {
    const error = (key: string, message: string, hint?: string): void =>
      found.error(["settings", name, key], message, hint);
    const { type, options, env } = setting;
    const valueType = type === "boolean" || type === "number" ? type : "string";
    if (setting.default !== undefined && typeof setting.default !== valueType)
      error("default", `The default must be a ${valueType}.`);
    for (const [key, owner] of [
      ["secret", "string"],
      ["multiline", "string"],
      ["options", "select"],
      ["optionLabels", "select"],
    ] as const) {
      if (setting[key] && type !== owner) error(key, `${key} is only for a ${owner}.`);
    }
    if (setting.secret && setting.multiline) error("multiline", "A secret cannot be multiline.");
    if (setting.secret && env)
      error("env", "bb would record this secret in clear in the thread's events.", SECRET_ROUTE);
    if (type === "select" && !options) error("type", "A select needs options.");
    found.unique(["settings", name, "options"], options);
    if (options && typeof setting.default === "string" && !options.includes(setting.default)) {
      error("default", "The default is not one of the options.", suggest(setting.default, options));
    }
    for (const key of Object.keys(setting.optionLabels ?? {})) {
      if (options && !options.includes(key))
        error("optionLabels", `"${key}" is not one of the options.`, suggest(key, options));
    }
    if (env?.startsWith("BB_")) error("env", "Names that start with BB_ are bb's own.");
    if (env && variables.has(env)) error("env", `Another setting already goes to ${env}.`);
    if (env && variables.add(env).size > 32) error("env", "At most 32 settings can have env.");
    const others = [
      ...Object.keys({ ...provider.bridgeOptions, ...provider.providerOptions }),
      "additionalWorkspaceWriteRoots",
    ];
    if (others.includes(name))
      found.error(
        ["settings", name],
        `Settings travel with the provider options, where "${name}" is taken.`,
      );
  }
}

function checkIcons({ spec, icons }: Facts, found: Findings): void {
  const { provider } = spec;
  const known = [...Object.keys(icons), ...GLYPHS];
  const check = (path: Path, icon: string | undefined): void => {
    if (icon === undefined || known.includes(icon)) return;
    const hint = closest(icon, known) && suggest(icon, known);
    if (/^[A-Z]\w*$/.test(icon))
      found.warn(
        path,
        `"${icon}" is not a glyph that we know of. If bb lacks it, it draws another.`,
        hint,
      );
    else found.error(path, `"${icon}" is neither a key of icons nor one of bb's glyphs.`, hint);
  };
  if (Object.keys(icons).length > 64)
    found.error(["icons"], "A plugin can declare at most 64 icons.");
  if (!provider.icon?.startsWith("./")) check(["provider", "icon"], provider.icon);
  else if (!svgPath.safeParse(provider.icon).success)
    found.error(["provider", "icon"], "This must be an .svg file inside the plugin.");
  for (const key of ["reasoningLevels", "serviceTiers"] as const) {
    provider[key]?.forEach((choice, index) =>
      check(["provider", key, index, "icon"], typeof choice === "string" ? undefined : choice.icon),
    );
  }
  for (const section of ["tools", "extensions", "bbTools"] as const) {
    for (const [name, { presentation }] of Object.entries(spec[section])) {
      check([section, name, "presentation", "icon"], presentation?.icon);
      check([section, name, "presentation", "badge", "icon"], presentation?.badge?.icon);
    }
  }
}
