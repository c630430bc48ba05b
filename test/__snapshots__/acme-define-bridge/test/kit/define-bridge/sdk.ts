// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Stands in for the `defineBridge` SDK. It is written from bb's guide, and knows no more than that.
import type { Dictionary, Loose } from "../../../src/runtime/values.js";

const same = <T>(value: T): T => value;

export { same as defineBridge, same as defineHostEntry, same as definePlugin };
export { same as definePluginApp, same as defineProviderDeclaration };

export const providerHooks: object = { name: "providers/hooks" };

export function providerFacts({ id }: { id: string }): object {
  return { providerId: id };
}

export function bridgeError(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

/** What a server entry provides. */
export async function provided(plugin: Loose): Promise<{ contract: unknown; hooks: Dictionary }> {
  const calls: Loose[][] = [];
  await plugin.activate({ provide: async (...args: unknown[]) => void calls.push(args) });
  const [[contract, hooks] = []] = calls;
  return { contract, hooks };
}

/** The components that an app registers. */
export function occupantsOf<Component>(app: Loose): { slot: object; component: Component }[] {
  const occupants: { slot: object; component: Component }[] = [];
  const slots = {
    register: (slot: object, component: Component) => occupants.push({ slot, component }),
  };
  app.setup({ slots: { inject: (_name: string, use: (given: object) => void) => use(slots) } });
  return occupants;
}
