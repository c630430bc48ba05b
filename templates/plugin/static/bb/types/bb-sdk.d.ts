// The slice of bb's SDK that the plugin uses, so that it type-checks without the SDK.

declare module "@get-bb/plugin-sdk" {
  export interface StandardSchemaV1<T = unknown> {
    readonly "~standard": {
      readonly version: 1;
      readonly vendor: string;
      readonly validate: (value: unknown) => unknown;
      readonly types?: { readonly input: T; readonly output: T };
    };
  }

  type Settings = Record<string, string | number | boolean | undefined>;

  interface Setting {
    type: "string" | "boolean" | "number" | "select" | "project";
    label: string;
    description?: string;
    default?: string | number | boolean;
    secret?: true;
    options?: string[];
    experimental_multiline?: boolean;
    experimental_optionLabels?: Record<string, string>;
    experimental_schema?: StandardSchemaV1;
  }

  interface Choice {
    id: string;
    label: string;
    description?: string;
    experimental_icon?: string;
  }

  interface RequestContext {
    threadId: string;
    projectId: string;
    model: string;
    permissionMode: string;
    promptMode?: "plan";
    settings: Settings;
  }

  interface Declaration {
    id: string;
    displayName: string;
    family?: string;
    icon?: string;
    strings?: object;
    maintenance?: { health?: boolean; usage?: boolean; installation?: boolean };
    capabilities: {
      supportsServiceTier: boolean;
      supportsNativeUserQuestion: boolean;
      supportsManualCompaction: boolean;
      supportsThreadArchive: boolean;
      supportsThreadRename: boolean;
      fork: "none" | "tip" | "checkpoint";
      permissionModes: ("accept-edits" | "auto" | "full")[];
      reasoningLevels: (
        "none" | "low" | "medium" | "high" | "xhigh" | "ultracode" | "max" | "ultra"
      )[];
    };
    reasoningLevels?: Choice[];
    serviceTiers?: Choice[];
    composerActions: ("plan" | "goal")[];
    completedTurnDisplay?: "collapse" | "flat";
    models?: { scope?: "workspace" | "host"; fallback?: object[] };
    env?: { passthrough: string[] };
    extensionKinds?: Record<string, { item?: StandardSchemaV1; state?: StandardSchemaV1 }>;
    deriveProviderOptions?: (context: RequestContext) => object;
    experimental_bridgeOptions?: object;
    experimental_visibility?: "always" | "installed";
    experimental_nativeSkillRoots?: object;
    experimental_nativeCommandRoots?: object;
    experimental_resolvesNativeRoots?: boolean;
  }

  interface Tool {
    name: string;
    description: string;
    instructions?: string;
    parameters: Record<string, unknown>;
    presentation?: object;
    execute(
      args: unknown,
      context: { threadId: string; projectId: string; signal: AbortSignal },
    ): string | Promise<string>;
  }

  export interface BbPluginApi {
    settings: { define(settings: Record<string, Setting>): { get(): Promise<Settings> } };
    agents: { registerTool(tool: Tool): void };
    providers: {
      register(declaration: Declaration): { dispose(): void };
      experimental_contributeEnv(
        providerId: string,
        resolver: () => Promise<{ name: string; value: string; reason: string }[]>,
      ): void;
    };
  }

  export type PluginRpcContract = Record<
    string,
    { input: StandardSchemaV1; output: StandardSchemaV1 }
  >;
  export function defineRpcContract<const Contract extends PluginRpcContract>(
    contract: Contract,
  ): Contract;
}

declare module "@get-bb/plugin-sdk/host" {
  import type { PluginRpcContract, StandardSchemaV1 } from "@get-bb/plugin-sdk";

  type Of<Schema> = Schema extends StandardSchemaV1<infer T> ? T : never;

  interface HostEntry<Contract extends PluginRpcContract> {
    contract: Contract;
    handlers: {
      [Method in keyof Contract]: (
        input: Of<Contract[Method]["input"]>,
        context: { experimental_paths: { dataDir: string } },
      ) => Promise<Of<Contract[Method]["output"]>>;
    };
  }

  export function experimental_defineHostEntry<Contract extends PluginRpcContract>(
    entry: HostEntry<Contract>,
  ): HostEntry<Contract>;
}

declare module "@get-bb/plugin-sdk/app" {
  interface Renderer {
    kind: string;
    component: (props: never) => unknown;
  }

  export function definePluginApp(
    setup: (app: { slots: { experimental_timelineRenderer(renderer: Renderer): void } }) => void,
  ): unknown;
}
