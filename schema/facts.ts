// What follows from a spec. Capabilities are derived here, so that none is declared twice.
import { pluginIdOf } from "../templates/testing/host/plugin-id.js";
import type { Read } from "./checks/values.js";
import type { Path } from "./problem.js";
import { allRows } from "./rows.js";
import type { RowAt } from "./rows.js";
import type { Verb } from "./spec/dialect.js";
import type { Spec } from "./spec/index.js";
import { TRANSPORTS } from "./spec/transports.js";
import type { TransportKind } from "./spec/transports.js";

export interface HookUse {
  name: string;
  path: Path;
  /** "row", "prepare", "recipes.health", "bbTools.NAME" or "hostRpc.NAME". */
  role: string;
}

export class Facts {
  readonly spec: Spec;
  readonly rows: RowAt[];
  readonly allReads: Read[];
  readonly packageName: string;
  readonly pluginId: string;
  /** Every icon that the manifest declares, by name. */
  readonly icons: Record<string, string>;
  /** The name in `icons` of the provider's own icon, unless that is a glyph. */
  readonly ownIcon?: string;

  constructor(spec: Spec, reads: Read[]) {
    const { id, icon } = spec.provider;
    this.spec = spec;
    this.rows = allRows(spec.dialect);
    this.allReads = reads;
    this.packageName = spec.provider.package ?? `bb-plugin-provider-${id}`;
    this.pluginId = pluginIdOf(this.packageName);
    const icons = { ...spec.icons };
    if (icon === undefined || icon.startsWith("./")) {
      this.ownIcon = id.slice(0, 48);
      if (icon || !Object.hasOwn(icons, this.ownIcon))
        icons[this.ownIcon] = icon ?? `icons/${id}.svg`;
    } else if (Object.hasOwn(icons, icon)) {
      this.ownIcon = icon;
    }
    this.icons = Object.fromEntries(
      Object.entries(icons).map(([name, path]) => [name, path.replace(/^\.\//, "")]),
    );
  }

  get transport(): TransportKind {
    return TRANSPORTS[this.spec.agent.transport];
  }

  get isCli(): boolean {
    return this.transport.isCommand;
  }

  get hasRequests(): boolean {
    return !!this.transport.hasRequests || this.spec.agent.protocol === "jsonrpc";
  }

  /** Where `name`, such as "session.resumeId", is read under `prefix`. */
  readsOf(name: string, ...prefix: string[]): Read[] {
    return this.allReads.filter(
      (read) =>
        (read.name === name || read.name.startsWith(`${name}.`)) &&
        prefix.every((key, at) => read.path[at] === key),
    );
  }

  reads(name: string, ...prefix: string[]): boolean {
    return this.readsOf(name, ...prefix).length > 0;
  }

  /** Whether the agent is told `name`: in its launch, or in a message. */
  passes(name: string): boolean {
    return this.readsOf(name).some(
      ({ path }) => path[0] === "agent" || (path[0] === "dialect" && path.includes("send")),
    );
  }

  says(verb: Verb): boolean {
    return this.rows.some(({ row }) => row[verb] !== undefined);
  }

  /** The rows that have a say in what the agent is sent, apart from the user's answers. */
  get tellingRows(): RowAt[] {
    const isSent = (name: string): boolean =>
      this.readsOf(name, "dialect").some(({ path }) => path.includes("send"));
    const [sendsVars, sendsKept] = [isSent("vars"), isSent("kept")];
    return this.rows.filter(
      ({ row }) => row.send !== undefined || (sendsVars && row.set) || (sendsKept && row.keep),
    );
  }

  /** The author's own code starts the agent, and may do anything with the options. */
  get hasOwnLaunch(): boolean {
    return this.spec.agent.transport === "module" || this.spec.agent.prepare !== undefined;
  }

  get resumesBy(): "id" | "state" | undefined {
    if (this.spec.agent.transport === "module") return "state";
    if (this.passes("session.resumeId") || (this.hasOwnLaunch && this.says("session"))) return "id";
    // In a message to a running agent, the id may be no more than a label.
    const isAtLaunch = ({ path }: Read): boolean =>
      this.transport.isPerTurn || path[1] !== "send" || path[2] === "start";
    return this.readsOf("session.id", "agent").some(isAtLaunch) ? "state" : undefined;
  }

  get fork(): "none" | "tip" | "checkpoint" {
    const { fork } = this.spec.recipes;
    if (fork?.checkpoints || this.passes("session.forkAt")) return "checkpoint";
    return fork || this.passes("session.forkOf") ? "tip" : "none";
  }

  get compacts(): boolean {
    return this.spec.agent.send?.compact !== undefined || this.passes("prompt.compact");
  }

  get takesSkills(): boolean {
    return (
      this.spec.agent.transport === "module" ||
      this.passes("session.skills") ||
      this.passes("session.skillRoots")
    );
  }

  get hooks(): HookUse[] {
    const { agent, recipes, bbTools, hostRpc } = this.spec;
    const named = (section: string, entries: object): Partial<HookUse>[] =>
      Object.entries(entries).map(([key, entry]) => ({
        name: entry.hook ?? (section === "hostRpc" ? key : undefined),
        path: [section, key, "hook"],
        role: `${section}.${key}`,
      }));
    return [
      { name: agent.prepare, path: ["agent", "prepare"], role: "prepare" },
      ...this.rows.map(({ row, path }) => ({
        name: row.hook,
        path: [...path, "hook"],
        role: "row",
      })),
      ...named("recipes", recipes),
      ...named("bbTools", bbTools),
      ...named("hostRpc", hostRpc),
    ].filter((use): use is HookUse => use.name !== undefined);
  }

  /** A declared icon under its namespaced name; anything else is one of bb's glyphs. */
  glyph(icon: string): string {
    return Object.hasOwn(this.icons, icon) ? `${this.pluginId}/${icon}` : icon;
  }
}

export function idOf(choice: string | { id: string }): string {
  return typeof choice === "string" ? choice : choice.id;
}
