import { homedir } from "node:os";
import { join } from "node:path";
import { bridgeError } from "@get-bb/plugin-sdk/bridge";
import type { BridgeContext, SessionParams } from "@get-bb/plugin-sdk/bridge";
import { Refusal, requireParts, requireText } from "../contract/refusal.js";
import { PERMISSION_MODES } from "../contract/scope.js";
import { surviveStrayErrors } from "../hook.js";
import type { Provider } from "../provider.js";
import type { Recipe } from "../recipes/context.js";
import { masked } from "../secrets.js";
import type { Choices } from "../thread/choices.js";
import type { Input } from "../thread/prompt.js";
import type { Thread } from "../thread/thread.js";
import { Threads } from "../thread/threads.js";
import type { Opening } from "../thread/threads.js";
import { messageOf, parseJson } from "../values.js";
import { SETTINGS_VARIABLE } from "./settings.js";
import { ContextSink } from "./sink.js";

type Handler<Params, Result = object> = (params: Params, ctx: BridgeContext) => Promise<Result>;

type SessionOptions = SessionParams["options"];

interface TurnParams {
  threadId: string;
  clientRequestId: string;
  input: unknown[];
  options?: SessionOptions;
}

interface Identity {
  providerThreadId: string;
  sessionRestorable: boolean;
}

/** Turns the engine's refusals into the SDK's errors. */
function handler<Params extends { threadId?: string }, Result>(
  run: Handler<Params, Result>,
): Handler<Params, Result> {
  return (params, ctx) =>
    run(params, ctx).catch((error: unknown) => {
      const kind = error instanceof Refusal ? error.kind : "failed";
      if (kind === "missing-executable" && params.threadId) {
        ctx.recovery(params.threadId, {
          hint: "reinstall",
          reason: messageOf(error),
          retryable: false,
        });
      }
      throw bridgeError(
        kind === "stale-turn" ? "NO_ACTIVE_TURN" : "BRIDGE_ERROR",
        masked(messageOf(error)),
      );
    });
}

/** A provider's handlers for `defineBridge`. host.ts picks those that its capabilities oblige. */
export class Bridge {
  private readonly provider: Provider;
  private readonly threads: Threads;

  constructor(provider: Provider) {
    this.provider = provider;
    this.threads = new Threads(provider);
    // This API gives a bridge no folder of its own.
    const state = process.env.XDG_STATE_HOME ?? join(homedir(), ".local", "state");
    if (provider.resumesBy) this.threads.store.folder = join(state, `bb-${provider.pluginId}`);
  }

  readonly startThread: Handler<SessionParams, Identity> = handler(async (params, ctx) =>
    this.identity(await this.threads.start(this.opening(params, ctx))),
  );

  readonly resumeThread: Handler<SessionParams, Identity> = handler(async (params, ctx) => {
    const handle = requireText(params, "providerThreadId");
    return this.identity(await this.threads.resume(this.opening(params, ctx), handle));
  });

  readonly startTurn: Handler<TurnParams> = handler(async (params) => {
    const thread = this.threads.require(params.threadId);
    await thread.startTurn(inputOf(params), this.choices(params.options, thread));
    return {};
  });

  readonly steerTurn: Handler<TurnParams> = handler(async (params) => {
    const thread = this.threads.require(params.threadId, "stale-turn");
    await thread.steer(inputOf(params), this.choices(params.options, thread));
    return {};
  });

  /** Both intents end the agent: once the thread is forgotten, nothing else would. */
  readonly stopThread: Handler<{ threadId: string }> = handler(async ({ threadId }) => {
    if (this.provider.resumesBy) await this.threads.stop(threadId);
    else await this.threads.discard(threadId);
    return {};
  });

  readonly discardThread: Handler<{ threadId: string }> = handler(async ({ threadId }) => {
    await this.threads.discard(threadId);
    return {};
  });

  readonly shutDown = async (): Promise<object> => {
    await this.threads.stopAll();
    return {};
  };

  probe(recipe: Recipe<object>): Handler<object> {
    return handler(async (_params, ctx) =>
      recipe({ cwd: process.cwd(), env: ctx.childEnv({}), isSignedOut: this.threads.isSignedOut }),
    );
  }

  private opening(params: SessionParams, ctx: BridgeContext): Opening {
    const { threadId } = params;
    surviveStrayErrors();
    const env = { ...ctx.childEnv(params.env), [SETTINGS_VARIABLE]: undefined };
    const choices = { ...this.choices(params.options), env };
    return { threadId, cwd: params.workspace.root, choices, sink: new ContextSink(ctx, threadId) };
  }

  private choices(options: SessionOptions | undefined, thread?: Thread): Choices {
    // The guide does not name the field that holds the mode, so it is known by its value.
    const { permission } = options ?? {};
    const values = typeof permission === "string" ? [permission] : Object.values(permission ?? {});
    const strictest = (modes: readonly unknown[]): Choices["permissionMode"] | undefined =>
      PERMISSION_MODES.find((mode) => modes.includes(mode));
    const before = thread?.scope.options;
    const permissionMode =
      strictest(values) ??
      before?.permissionMode ??
      strictest(this.provider.permissionModes) ??
      "accept-edits";
    const settings = parseJson(process.env[SETTINGS_VARIABLE] ?? "");
    const providerOptions = { ...(options?.providerOptions ?? before?.provider), ...settings };
    return { ...options, permissionMode, providerOptions };
  }

  private identity(thread: Thread): Identity {
    const sessionRestorable = this.provider.resumesBy !== undefined;
    return { providerThreadId: thread.handle, sessionRestorable };
  }
}

function inputOf(params: TurnParams): Input {
  return { requestId: params.clientRequestId, parts: requireParts(params) };
}
