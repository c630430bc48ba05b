// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// Stands in for the parts of bb's SDK that bb itself supplies to a running plugin.

const same = <T>(value: T): T => value;

export { same as definePluginApp, same as defineRpcContract, same as experimental_defineHostEntry };

/** The timeline renderers that an app registers. */
export function renderersOf<Component>(app: unknown): { kind: string; component: Component }[] {
  const renderers: { kind: string; component: Component }[] = [];
  const slots = {
    experimental_timelineRenderer: (renderer: (typeof renderers)[number]) =>
      renderers.push(renderer),
  };
  (app as (api: object) => void)({ slots });
  return renderers;
}
