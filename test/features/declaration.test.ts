// One spec with every declaration field.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { startServer } from "../../templates/testing/server.js";
import { createPlugin, readJson, runTests, specWith, typecheck } from "../support/plugins.js";

describe("a spec that uses everything", () => {
  const roots = {
    user: [".demo/skills"],
    project: [
      {
        path: ".demo",
        recursive: true,
        ancestors: true,
        namePrefix: "demo:",
        skipIfManifest: "plugin.json",
      },
    ],
  };
  const strings = {
    signInHint: "Sign in.",
    expiredHint: "Again.",
    installUrl: "https://example.com",
    brandPrefix: "Demo ",
    planModeCopy: "Plans.",
    iconTint: { light: "red", dark: "pink" },
  };
  const tree = {
    $ref: "#/$defs/node",
    $defs: {
      node: {
        type: "object",
        properties: { kids: { type: "array", items: { $ref: "#/$defs/node" } } },
      },
    },
  };
  const spec = specWith({
    provider: {
      package: "@me/bb-plugin-my-demo",
      family: "demos",
      icon: "./art/mark.svg",
      reasoningLevels: ["low", { id: "xhigh", icon: "spark" }],
      serviceTiers: ["default", { id: "fast", description: "Costs more", icon: "Zap" }],
      composerActions: ["plan", "goal"],
      models: [
        { id: "a", reasoningLevels: ["low"] },
        { id: "b", default: true, defaultReasoningLevel: "xhigh" },
      ],
      modelScope: "host",
      strings,
      completedTurnDisplay: "flat",
      visibility: "installed",
      envPassthrough: ["BB_DEMO"],
      skillRoots: roots,
      commandRoots: roots,
      bridgeOptions: { fixed: [1] },
      providerOptions: { where: '=projectId + "/" + model', plan: "=promptMode" },
    },
    icons: { spark: "icons/spark.svg" },
    settings: {
      notes: {
        type: "string",
        label: "Notes",
        multiline: true,
        schema: { type: "string", maxLength: 5 },
      },
      token: { type: "string", label: "Token", secret: true },
      loud: { type: "boolean", label: "Loud", default: false, env: "LOUD" },
      depth: { type: "number", label: "Depth", default: 2 },
      tone: {
        type: "select",
        label: "Tone",
        options: ["dry", "warm"],
        optionLabels: { dry: "Dry" },
      },
      home: { type: "project", label: "Home" },
    },
    agent: {
      args: ["=options.promptMode", "=options.serviceTier", "=settings.depth", "=settings.tone"],
    },
    recipes: { health: {}, clearGoal: { args: ["clear"] } },
    extensions: {
      tree: {
        item: tree,
        state: tree,
        presentation: { icon: "spark", badge: { icon: "Lock", label: "=payload.kids.length" } },
      },
    },
    bbTools: {
      whisper: { description: "Uses the secret.", hook: "whisper" },
      depth: {
        description: "Adds.",
        parameters: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
        result: "=input.n + settings.depth",
      },
    },
    hostRpc: { resolveNativeRoots: { output: { type: "object" } } },
  });
  const hooks = `import type { Hooks } from "./hook-types.js";
export const whisper: Hooks["whisper"] = (_input, { settings }) => settings.token;
export const resolveNativeRoots: Hooks["resolveNativeRoots"] = () => ({ skills: [] });`;
  let root;
  beforeAll(
    async () => void (root = await createPlugin({ spec, files: { "src/hooks.ts": hooks } })),
  );

  test("type-checks, and passes its own tests against bb's rules", () => {
    expect([
      typecheck(root),
      runTests([root], "server", "declaration", "imports")[0].failed,
    ]).toEqual(["", []]);
  });

  test("reaches every field of the declaration", () => {
    const { bb, bbProvider } = readJson(root, "package.json");
    expect(bb.branding).toEqual({
      icon: "./art/mark.svg",
      experimental_icons: { spark: "./icons/spark.svg", demo: "./art/mark.svg" },
    });
    expect(bbProvider).toMatchObject({
      family: "demos",
      icon: "my-demo/demo",
      strings,
      capabilities: { supportsServiceTier: true },
      reasoningLevels: [
        { label: "Low" },
        { label: "Extra high", experimental_icon: "my-demo/spark" },
      ],
      serviceTiers: [{ id: "default" }, { id: "fast", experimental_icon: "Zap" }],
      composerActions: ["plan", "goal"],
      completedTurnDisplay: "flat",
      models: {
        scope: "host",
        fallback: [
          { isDefault: false, supportedReasoningEfforts: [{ reasoningEffort: "low" }] },
          { isDefault: true, defaultReasoningEffort: "xhigh" },
        ],
      },
      env: { passthrough: ["BB_DEMO"] },
      experimental_visibility: "installed",
      experimental_bridgeOptions: { fixed: [1] },
      experimental_nativeSkillRoots: roots,
      experimental_nativeCommandRoots: roots,
      experimental_resolvesNativeRoots: true,
    });
  });

  test("its server derives options, contributes variables, validates and runs tools", async () => {
    const server = await startServer((await import(join(root, "src/server.ts"))).default, {
      token: "hush",
    });
    expect(server.providerOptions({ model: "b" })).toStrictEqual({
      fixed: [1],
      depth: 2,
      where: "proj_test/b",
    });
    expect(await server.contributions()).toMatchObject([{ name: "LOUD", value: "false" }]);
    expect(
      server.settings.notes.experimental_schema["~standard"].validate("too long").issues,
    ).toHaveLength(1);
    expect(
      server.providers[0].extensionKinds.tree.item["~standard"].validate({ kids: [{ kids: 1 }] })
        .issues,
    ).toMatchObject([{ path: ["kids", 0, "kids"] }]);
    const [whisper, depth] = server.tools;
    expect([await whisper.execute({}, {}), await depth.execute({ n: 3 }, {})]).toEqual([
      "hush",
      "5",
    ]);
    await expect(depth.execute({}, {})).rejects.toThrow('must have "n"');
  });
});

test("with an SDK installed, its kit runs too, and decides the test", async () => {
  const withKit = async (passed) => {
    const root = await createPlugin({ preset: "starter" });
    const sdk = join(root, "node_modules/@get-bb/plugin-sdk");
    mkdirSync(sdk, { recursive: true });
    writeFileSync(
      join(sdk, "package.json"),
      JSON.stringify({ type: "module", exports: { "./provider-bridge/testing": "./kit.js" } }),
    );
    writeFileSync(
      join(sdk, "kit.js"),
      `export const experimental_formatConformanceReport = () => "the official report";
    export async function experimental_runBridgeConformance({ transport }) {
      transport.send('{"jsonrpc":"2.0","id":1,"method":"unknown"}');
      while (transport.takeMessages().length === 0) await new Promise((resolve) => setTimeout(resolve, 10));
      return { passed: ${passed} };
    }`,
    );
    return root;
  };
  const [good, bad] = runTests(
    [await withKit(true), await withKit(false)],
    "conformance",
    "-t",
    "bb's own",
  );
  expect([good.passed, bad.failed]).toEqual([
    ["the bridge passes bb's own conformance kit"],
    [expect.stringContaining("the official report")],
  ]);
});
