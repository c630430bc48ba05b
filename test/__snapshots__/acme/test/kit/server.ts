// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Stands in for bb's server: it runs a plugin's server entry, and keeps what that registers.
import type { Dictionary, Loose } from "../../src/runtime/values.js";

export interface Server {
  providers: Dictionary[];
  settings: Record<string, Dictionary>;
  tools: Dictionary[];
  /** What bb would put in `options.providerOptions`. */
  providerOptions(request?: Dictionary): Dictionary;
  /** What the plugin adds to `options.envVars`. */
  contributions(): Promise<Dictionary[]>;
}

export async function startServer(
  activate: (bb: Loose) => unknown,
  values: Dictionary = {},
): Promise<Server> {
  const resolvers: ((context: object) => Promise<Dictionary[]>)[] = [];
  const current = (withSecrets: boolean): Dictionary =>
    Object.fromEntries(
      Object.entries(server.settings)
        .filter(([, { secret }]) => withSecrets || !secret)
        .map(([key, setting]) => [key, Object.hasOwn(values, key) ? values[key] : setting.default]),
    );
  const place = { threadId: "thr_test", projectId: "proj_test" };
  const server: Server = {
    providers: [],
    settings: {},
    tools: [],
    providerOptions(request) {
      const [provider] = server.providers;
      const context = {
        ...place,
        model: "default",
        permissionMode: "full",
        ...request,
        settings: current(false),
      };
      return {
        ...provider?.experimental_bridgeOptions,
        ...provider?.deriveProviderOptions?.(context),
      };
    },
    contributions: async () =>
      (
        await Promise.all(resolvers.map((resolve) => resolve({ ...place, hostId: "host_test" })))
      ).flat(),
  };
  await activate({
    settings: {
      define(settings: Server["settings"]) {
        Object.assign(server.settings, settings);
        return { get: async () => current(true) };
      },
    },
    agents: { registerTool: (tool: Dictionary) => void server.tools.push(tool) },
    providers: {
      register(provider: Dictionary) {
        server.providers.push(provider);
        return { dispose() {} };
      },
      experimental_contributeEnv: (_id: string, resolver: (typeof resolvers)[number]) =>
        void resolvers.push(resolver),
    },
  });
  return server;
}
