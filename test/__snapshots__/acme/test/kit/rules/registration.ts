// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// bb's rules for what a server entry registers. bb refuses to load a plugin that breaks one.
import { isDeepStrictEqual } from "node:util";
import { Ajv } from "ajv";
import type { Dictionary } from "../../../src/runtime/values.js";
import type { Server } from "../server.js";

const flag = { type: "boolean" };
const text = { type: "string", pattern: "\\S", maxLength: 512 };
const matching = (pattern: string): object => ({ type: "string", pattern });
const list = (items: object, limits: object = {}): object => ({
  type: "array",
  items,
  uniqueItems: true,
  ...limits,
});
const words = (...allowed: string[]): object => ({ enum: allowed });
const closed = (required: Dictionary, optional: Dictionary = {}): object => ({
  type: "object",
  required: Object.keys(required),
  properties: { ...required, ...optional },
  additionalProperties: false,
});
const named = (pattern: string, values: object, limits: object = {}): object => ({
  type: "object",
  propertyNames: matching(pattern),
  additionalProperties: values,
  ...limits,
});

const id = matching("^[a-z0-9][a-z0-9-]{1,63}$");
const variable = matching("^[A-Z_][A-Z0-9_]*$");
const path = matching("^(?!(.*/)?\\.\\.?(/|$))[^/]+(/[^/]+)*$");
const standardSchema = { type: "object", required: ["~standard"] };
const choices = list(
  closed({ id: text, label: text }, { description: text, experimental_icon: text }),
  { minItems: 1 },
);
const root = {
  anyOf: [
    path,
    closed(
      { path },
      { recursive: flag, ancestors: flag, namePrefix: matching(":$"), skipIfManifest: text },
    ),
  ],
};
const roots = closed(
  {},
  { user: list(root, { maxItems: 32 }), project: list(root, { maxItems: 32 }) },
);

const model = closed({
  id: text,
  displayName: text,
  description: text,
  supportedReasoningEfforts: list(
    closed({ reasoningEffort: text, description: text }, { label: text }),
    { minItems: 1 },
  ),
  defaultReasoningEffort: text,
  isDefault: flag,
});

const declaration = closed(
  {
    id,
    displayName: { ...text, maxLength: 80 },
    capabilities: closed({
      supportsServiceTier: flag,
      supportsNativeUserQuestion: flag,
      supportsManualCompaction: flag,
      supportsThreadArchive: flag,
      supportsThreadRename: flag,
      fork: words("none", "tip", "checkpoint"),
      permissionModes: list(words("accept-edits", "auto", "full"), { minItems: 1 }),
      reasoningLevels: list(
        words("none", "low", "medium", "high", "xhigh", "ultracode", "max", "ultra"),
        { minItems: 1 },
      ),
    }),
    composerActions: list(words("plan", "goal")),
  },
  {
    family: id,
    icon: text,
    strings: closed(
      { signInHint: text, expiredHint: text, installUrl: text },
      { brandPrefix: text, planModeCopy: text, iconTint: closed({ light: text, dark: text }) },
    ),
    maintenance: closed({}, { health: flag, usage: flag, installation: flag }),
    reasoningLevels: choices,
    serviceTiers: choices,
    completedTurnDisplay: words("collapse", "flat"),
    models: closed(
      {},
      { scope: words("workspace", "host"), fallback: list(model, { maxItems: 64 }) },
    ),
    env: closed({ passthrough: list(variable, { maxItems: 32 }) }),
    extensionKinds: named(
      "^[a-z0-9-]+$",
      { ...closed({}, { item: standardSchema, state: standardSchema }), minProperties: 1 },
      { maxProperties: 32 },
    ),
    deriveProviderOptions: true,
    experimental_bridgeOptions: { type: "object" },
    experimental_visibility: words("always", "installed"),
    experimental_nativeSkillRoots: roots,
    experimental_nativeCommandRoots: roots,
    experimental_resolvesNativeRoots: flag,
  },
);

const setting = closed(
  { type: words("string", "boolean", "number", "select", "project"), label: text },
  {
    description: text,
    default: true,
    secret: { const: true },
    options: list({ type: "string" }, { minItems: 1 }),
    experimental_multiline: flag,
    experimental_optionLabels: { type: "object" },
    experimental_schema: standardSchema,
  },
);

const ajv = new Ajv({ allErrors: true });
const validate = ajv.compile(
  closed({
    providers: list(declaration, { minItems: 1 }),
    settings: named("^[a-zA-Z0-9_-]+$", setting),
    toolNames: list(matching("^[a-zA-Z0-9_-]+$")),
    contributions: list(closed({ name: variable, value: { type: "string" }, reason: text }), {
      maxItems: 32,
    }),
  }),
);

export async function registrationProblems(
  server: Server,
  icons: { pluginId: string; names: string[] },
): Promise<string[]> {
  const { providers, settings, tools } = server;
  validate({
    providers,
    settings,
    toolNames: tools.map(({ name }) => name),
    contributions: await server.contributions(),
  });
  const problems = (validate.errors ?? []).map(
    (error) => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
  );
  const expect = (holds: unknown, problem: string): void => void (holds || problems.push(problem));

  for (const { icon, models, reasoningLevels = [], serviceTiers = [], ...provider } of providers) {
    const fallback: Dictionary[] = models?.fallback ?? [];
    expect(
      fallback.length === 0 || fallback.filter((each) => each.isDefault).length === 1,
      "exactly one model must be the default",
    );
    for (const {
      id: name,
      defaultReasoningEffort,
      supportedReasoningEfforts: efforts,
    } of fallback) {
      expect(
        efforts.some((each: Dictionary) => each.reasoningEffort === defaultReasoningEffort),
        `${name} lacks its default effort`,
      );
    }
    expect(
      provider.experimental_visibility !== "installed" || provider.maintenance?.health,
      "visibility installed needs health",
    );
    const glyphs = [
      icon,
      ...[...reasoningLevels, ...serviceTiers].map((choice) => choice.experimental_icon),
    ];
    for (const glyph of [...glyphs, ...tools.map((tool) => tool.presentation?.icon?.glyph)]) {
      const isDeclared = icons.names.some((name) => glyph === `${icons.pluginId}/${name}`);
      expect(
        !glyph?.includes("/") || glyph.startsWith("./") || isDeclared,
        `the icon ${glyph} is not declared`,
      );
    }
  }
  const options = server.providerOptions();
  const json = JSON.stringify(options);
  expect(
    isDeepStrictEqual(JSON.parse(json), options) && json.length <= 64 * 1024,
    "provider options must be plain JSON of at most 64 KiB",
  );
  return problems;
}
