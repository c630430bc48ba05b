// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// The `defineBridge` SDK as far as bb's guide shows it. The guide shows uses, not declarations,
// so these types are inferred from them.

declare module "@get-bb/plugin-sdk/bridge" {
  export interface ItemKey {
    providerItemId: string;
    channel: string | null;
    parentRef: string | null;
  }

  export type Delta = { kind: string } & Record<string, unknown>;

  export interface BridgeCapabilities {
    sessionRestore: boolean;
    threadArchive: boolean;
    threadRename: boolean;
    threadGoal: boolean;
    fork: "none";
    approvalEnforcedBy: "runtime";
    steer: "native" | "queue";
  }

  export interface SessionParams {
    threadId: string;
    cwd: string;
    workspace: { root: string };
    env: Record<string, string>;
    options: {
      model?: string;
      reasoningLevel?: string;
      permission?: unknown;
      instructions?: string | null;
      providerOptions?: object;
    };
  }

  export interface BridgeContext {
    sendThreadDeltas(threadId: string, deltas: Delta[]): void;
    emitForSession(
      threadId: string,
      notification: { method: "thread/identity"; params: object },
    ): void;
    raw(threadId: string, coverage: "unknown", line: string): void;
    recovery(
      threadId: string,
      hint: { hint: "reinstall"; reason: string; retryable: boolean },
    ): void;
    childEnv(env: Record<string, string>): Record<string, string | undefined>;
    requestInteraction(request: object): Promise<{ kind: string; decision?: string }>;
  }

  interface Bridge {
    declarations: object[];
    initialize: () => BridgeCapabilities;
    methods: Record<string, (params: never, ctx: BridgeContext) => Promise<object>>;
  }

  export function defineProviderDeclaration<Declaration extends { id: string }>(
    declaration: Declaration,
  ): Declaration;
  export function defineBridge(bridge: Bridge): Bridge;
  export function bridgeError(code: "BRIDGE_ERROR" | "NO_ACTIVE_TURN", message: string): Error;
  export function providerFacts(declaration: { id: string }): object;
}

declare module "@get-bb/plugin-sdk/host" {
  export function defineHostEntry<Entry extends { roles: object }>(entry: Entry): Entry;
}

declare module "@get-bb/plugin-providers/contracts" {
  export const providerHooks: object;
}

declare module "@get-bb/plugin-sdk" {
  interface Hooks {
    deriveProviderOptions(context: { actions: string[] }): Promise<object>;
    bridgeEnv(context: { settings: Record<string, unknown> }): Promise<Record<string, string>>;
    modelCatalog(): Promise<null>;
    declaration(): Promise<object>;
    capabilities(): Promise<object>;
  }

  interface Plugin {
    activate(ctx: {
      provide(contract: object, hooks: Hooks, facts: object): Promise<void>;
    }): Promise<void>;
  }

  export function definePlugin(plugin: Plugin): Plugin;
}

declare module "@get-bb/plugin-sdk/app" {
  interface Slots {
    register(
      slot: { name: string; kind: "keyed"; scope: "thread"; key: string },
      component: (props: Record<string, unknown>) => unknown,
    ): unknown;
  }

  interface App {
    setup(app: { slots: { inject(name: string, use: (slots: Slots) => unknown): void } }): void;
  }

  export function definePluginApp(app: App): App;
}
