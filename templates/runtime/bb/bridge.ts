import { join } from "node:path";
import { invalid, Refusal, requireParts, requireText } from "../contract/refusal.js";
import { within } from "../deadline.js";
import { surviveStrayErrors } from "../hook.js";
import type { Provider } from "../provider.js";
import type { ProbeContext, SessionContext } from "../recipes/context.js";
import type { Thread } from "../thread/thread.js";
import { Threads } from "../thread/threads.js";
import type { Opening } from "../thread/threads.js";
import { toLabel, toList } from "../values.js";
import type { Dictionary } from "../values.js";
import { childEnvironment, readChoices, readInput } from "./choices.js";
import { Rpc } from "./rpc.js";
import type { Method } from "./rpc.js";
import { WireSink } from "./sink.js";

const ACCEPTED = { admission: "accepted" };

/** What bb's bootstrap looks for in the export `experimental_providerBridge`. */
export interface ProviderBridge {
  experimental_apiVersion: 1;
  handleLine(line: string): void;
  start(context: { dataDir: string }): void;
  onClose(): void;
  onSigterm(): void;
  onSigint(): void;
}

/** A provider on bb's wire protocol 2. host.ts picks the methods that it answers. */
export class Bridge {
  private readonly provider: Provider;
  private readonly threads: Threads;
  private readonly rpc = new Rpc();
  private isClosing = false;

  constructor(provider: Provider) {
    this.provider = provider;
    this.threads = new Threads(provider);
  }

  serve(methods: Record<string, Method>): ProviderBridge {
    const shutDown = (): void => void this.shutDown();
    return {
      experimental_apiVersion: 1,
      handleLine: (line) => this.rpc.receive(line, methods),
      start: ({ dataDir }) => {
        this.threads.store.folder = join(dataDir, "sessions");
        surviveStrayErrors();
        // bb has gone, and nobody else will end the agents.
        process.stdout.on("error", shutDown);
      },
      onClose: shutDown,
      onSigterm: shutDown,
      onSigint: shutDown,
    };
  }

  initialize(capabilities: object): Method {
    return ({ protocolVersion }) => {
      if (typeof protocolVersion !== "number") throw invalid("protocolVersion", "a number");
      // Always 2: newer hosts still run such a bridge, and older ones refuse any other.
      return { protocolVersion: 2, capabilities };
    };
  }

  readonly startThread: Method = async (params) => {
    const opening = this.opening(params);
    const parts = toList(params.input).length > 0 ? requireParts(params) : undefined;
    const thread = await this.threads.start(opening);
    if (parts) await thread.startTurn({ parts }, opening.choices);
    return this.identity(thread);
  };

  readonly resumeThread: Method = async (params) => {
    const handle = requireText(params, "providerThreadId");
    return this.identity(await this.threads.resume(this.opening(params), handle));
  };

  forkThread(
    depth: "tip" | "checkpoint",
    copy?: (context: SessionContext) => Promise<string>,
  ): Method {
    return async (params) => {
      const opening = this.opening(params);
      const source = requireText(params, "sourceProviderThreadId");
      const checkpoint = toLabel(params.sourceProviderCheckpointId);
      if (checkpoint && depth === "tip") {
        throw new Refusal(
          "no-checkpoints",
          `${this.provider.name} can fork only the end of a thread.`,
        );
      }
      const context = this.probeContext({ ...params, ...params.options });
      const copySession =
        copy && ((sessionId: string) => copy({ ...context, sessionId, checkpoint }));
      return this.identity(await this.threads.fork(opening, source, checkpoint, copySession));
    };
  }

  readonly startTurn: Method = async (params) => {
    const [input, choices] = [readInput(params), readChoices(params, this.provider)];
    await this.threads.require(requireText(params, "threadId")).startTurn(input, choices);
    return ACCEPTED;
  };

  readonly steerTurn: Method = async (params) => {
    const [input, choices] = [readInput(params), readChoices(params, this.provider)];
    await this.threads.require(requireText(params, "threadId"), "stale-turn").steer(input, choices);
    return ACCEPTED;
  };

  /** Both intents end the agent: a stop just before the turn opens arrives as a release. */
  readonly stopThread: Method = (params) => this.threads.stop(requireText(params, "threadId"));

  readonly discardThread: Method = (params) =>
    this.threads.discard(requireText(params, "threadId"), toLabel(params.providerThreadId));

  readonly configureSkills: Method = ({ roots }) => {
    if (!Array.isArray(roots)) throw invalid("roots", "a list");
    const skillRoots = roots.map((root) => requireText(root, "path"));
    const skills = roots.flatMap((root) =>
      toList(root.skills).map((skill) => ({ ...skill, path: join(root.path, skill.name) })),
    );
    this.threads.skills = { skills, skillRoots };
  };

  /** For a request without a thread. */
  probe(recipe: (context: ProbeContext) => unknown): Method {
    return (params) => recipe(this.probeContext(params));
  }

  /** For a request about the agent's session. Before the agent has one, `otherwise` answers. */
  onSession(recipe: (context: SessionContext) => Promise<unknown>, otherwise: object = {}): Method {
    return async (params) => {
      const sessionId = this.threads.store.load(requireText(params, "providerThreadId"))?.resumeId;
      if (sessionId === undefined) return otherwise;
      const live = this.threads.find(params.threadId);
      const place = live && { cwd: live.scope.session.cwd, env: live.env };
      return recipe({ ...this.probeContext(params), ...place, sessionId, title: params.title });
    };
  }

  private probeContext(params: Dictionary): ProbeContext {
    const { action, checkUpdates = true } = params;
    const env = childEnvironment(this.provider, params.envVars);
    return {
      cwd: toLabel(params.cwd) ?? process.cwd(),
      env,
      action,
      checkUpdates,
      isSignedOut: this.threads.isSignedOut,
    };
  }

  private opening(params: Dictionary): Opening {
    const { provider } = this;
    const [threadId, cwd] = [requireText(params, "threadId"), requireText(params, "cwd")];
    if (this.isClosing) throw new Refusal("failed", "The bridge is shutting down.");
    const choices = readChoices(params, provider);
    choices.env ??= childEnvironment(provider, {});
    return { threadId, cwd, choices, sink: new WireSink(this.rpc, provider.id, threadId) };
  }

  private identity(thread: Thread): object {
    const sessionRestorable = this.provider.resumesBy !== undefined;
    return { providerThreadId: thread.handle, sessionRestorable };
  }

  private async shutDown(): Promise<void> {
    if (this.isClosing) return;
    this.isClosing = true;
    await this.threads.stopAll();
    await within(500, new Promise((resolve) => process.stdout.write("", resolve)));
    process.exit(0);
  }
}
