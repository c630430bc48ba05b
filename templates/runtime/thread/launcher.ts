import type { BbTools } from "../contract/agent.js";
import type { Options, Prompt, Scope } from "../contract/scope.js";
import type { Scratch } from "../transport/scratch.js";
import type { LaunchContext } from "../transport/transport.js";
import { isStricter } from "./choices.js";
import type { Chosen } from "./choices.js";
import type { Conversation } from "./conversation.js";
import { Launch } from "./launch.js";
import type { LaunchParts } from "./launch.js";

export const NO_PROMPT: Prompt = { text: "", images: [], files: [], compact: false };

type Parts = LaunchParts & {
  chosen: Readonly<Pick<Chosen, "env">>;
  conversation: Pick<Conversation, "hasAgentSession">;
  bbTools: BbTools;
  scratch: Scratch;
  /** Aborts when the thread stops. */
  signal: AbortSignal;
};

interface Latest {
  launch: Launch;
  /** It was started to carry on one of the agent's sessions. */
  isResuming: boolean;
  signature: string;
  prompted?: { options: Options; briefing: string };
}

/** Starts a thread's agent, and knows whether the one that runs still fits the user's choices. */
export class Launcher {
  private readonly parts: Parts;
  private latest?: Latest;

  constructor(parts: Parts) {
    this.parts = parts;
  }

  get current(): Launch | undefined {
    return this.latest?.launch;
  }

  get isResuming(): boolean {
    return this.latest?.isResuming ?? false;
  }

  /** The current launch, if it can take a prompt under the choices now in force. */
  get fitting(): Launch | undefined {
    const { launch, signature } = this.latest ?? {};
    return launch?.takesPrompts && signature === this.signature() ? launch : undefined;
  }

  /** The user has tightened the mode, and the agent works on as it was told before. */
  get isTooFree(): boolean {
    const { prompted } = this.latest ?? {};
    if (!prompted) return !this.fitting;
    return (
      isStricter(this.parts.scope.options, prompted.options) &&
      prompted.briefing !== this.briefing()
    );
  }

  async start(prompt: Prompt): Promise<Launch> {
    const { scope, signal, conversation } = this.parts;
    const launch = new (this.parts.provider.Launch ?? Launch)(this.parts);
    const latest = {
      launch,
      isResuming: conversation.hasAgentSession,
      signature: this.signature(),
    };
    await launch.start(this.context(scope, prompt));
    this.latest = latest;
    if (signal.aborted) await launch.abandon("interrupt");
    signal.throwIfAborted();
    return launch;
  }

  /** Ends the agent, and all that this thread's launches have started. */
  async stop(wasWorking: boolean): Promise<void> {
    if (!this.current) return;
    await this.current.stop(wasWorking);
    await this.parts.provider.transport.sweep?.(this.parts.scratch);
  }

  prompt(prompt: Prompt): void {
    const {
      provider: { send },
      scope,
    } = this.parts;
    if (!this.latest) return;
    this.latest.prompted = { options: scope.options, briefing: this.briefing() };
    const message = (prompt.compact && send.compact) || send.prompt;
    this.latest.launch.prompt(() => message?.({ ...scope, prompt }));
  }

  /** Differs exactly when a running agent would have to be started anew. */
  private signature(): string {
    const { transport, send, toldByRows } = this.parts.provider;
    const scope = this.choicesOnly();
    const launch = transport.signature(this.context(scope, NO_PROMPT));
    return launch + JSON.stringify([send.start?.(scope), toldByRows?.(scope)]);
  }

  /** All that an agent knows of the user's choices once it has a prompt. */
  private briefing(): string {
    const message = this.parts.provider.send.prompt?.({ ...this.choicesOnly(), prompt: NO_PROMPT });
    return this.signature() + JSON.stringify(message);
  }

  /** The scope without what changes as a session runs. */
  private choicesOnly(): Scope {
    const { scope } = this.parts;
    const session = { ...scope.session, id: "", resumeId: "", forkOf: "", forkAt: "" };
    const mcp = { url: "", token: "" };
    return { ...scope, session, vars: {}, kept: {}, uid: () => "", running: false, mcp };
  }

  private context(scope: Scope, prompt: Prompt): LaunchContext {
    const {
      chosen: { env },
      scratch,
      bbTools,
      signal,
      notices,
    } = this.parts;
    return {
      scope,
      prompt,
      env,
      scratch,
      bbTools,
      signal,
      warn: (message) => notices.warn(message),
    };
  }
}
