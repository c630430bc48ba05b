// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// The rules for threads and turns.
import { setTimeout as sleep } from "node:timers/promises";
import type { ThreadRef } from "../host/client.js";
import { demand, NO_RESULT, skip } from "./results.js";
import { demandNo, open, turn } from "./rule.js";
import type { Rule, Run } from "./rule.js";

function announced({ client }: Run, { threadId, providerThreadId }: ThreadRef): Promise<unknown> {
  const inNotification = (): boolean =>
    client.messages.some(
      ({ method, params }) =>
        method === "thread/identity" &&
        params.threadId === threadId &&
        params.providerThreadId === providerThreadId,
    );
  const inDelta = (): boolean =>
    client
      .deltasOf({ threadId })
      .some(
        (delta) => delta.kind === "thread.identity" && delta.providerThreadId === providerThreadId,
      );
  return client.until(`the identity of ${threadId}`, () => inNotification() || inDelta());
}

function identified(thread: ThreadRef): ThreadRef {
  demand(
    typeof thread.providerThreadId === "string" && thread.providerThreadId,
    "the result has no providerThreadId",
  );
  return thread;
}

async function resume(run: Run): Promise<void> {
  run.thread = await open(run, "resume", run.thread);
}

const turnsOpened = ({ client, thread }: Run): number =>
  client.deltasOf(thread).filter(({ kind }) => kind === "turn.open").length;
const forks = ({ capabilities }: Run): boolean => (capabilities.fork ?? "none") !== "none";
const hangs = ({ session }: Run): unknown => session.interruptiblePromptInput;

export const sessionRules: Rule[] = [
  {
    id: "session/start-identity",
    async check(run) {
      run.thread = identified(await open(run, "start", { threadId: run.thread.threadId }));
    },
  },
  { id: "session/start-identity-announced", check: (run) => announced(run, run.thread) },
  {
    id: "turn/lifecycle",
    async check(run) {
      const ending = await turn(run, run.thread, run.session.promptInput);
      demand(turnsOpened(run) > 0 || ending.claimIfIdle, "the turn ended without starting");
    },
  },
  { id: "events/schema-valid", check: (run) => demandNo(run, "wire/schema") },
  { id: "item/opens-before-delta", check: (run) => demandNo(run, "item/opens-before-delta") },
  {
    id: "presentation/icon-namespaced-declared",
    applies: ({ session }) => session.icons,
    check({ client, thread, session: { icons } }) {
      const shown = client.deltasOf(thread).filter(({ presentation }) => presentation);
      if (shown.length === 0) skip("no item had a presentation");
      const declared = icons?.names.map((name) => `${icons.pluginId}/${name}`);
      for (const { item, presentation } of shown) {
        const { glyph } = presentation.icon;
        demand(
          item?.server === "bb" || !glyph.includes("/") || declared?.includes(glyph),
          `${glyph} is not declared`,
        );
      }
    },
  },
  {
    id: "stop/release-not-interrupted",
    async check({ client, thread }) {
      await client.stop(thread, "release");
      await sleep(150);
      demand(
        !client.endings(thread).some(({ status }) => status === "interrupted"),
        "a release interrupted a turn",
      );
    },
  },
  {
    id: "session/resume-identity",
    check: async (run) =>
      void (run.thread = identified(await open(run, "resume", run.thread).catch(skip))),
  },
  {
    id: "session/resume-id-uniqueness",
    async check(run) {
      await turn(run, run.thread, run.session.promptInput);
      demandNo(run, "item/id-unique", "turn/starts-once");
    },
  },
  {
    id: "session/fork-identity",
    applies: forks,
    async check(run) {
      const { threadId, providerThreadId: sourceProviderThreadId } = run.thread;
      run.fork = identified(
        await open(run, "fork", { threadId: `${threadId}_fork`, sourceProviderThreadId }),
      );
    },
  },
  {
    id: "session/fork-identity-announced",
    applies: forks,
    async check(run) {
      const fork = run.fork ?? skip("there is no fork");
      await announced(run, fork).finally(() => run.client.stop(fork, "release"));
    },
  },
  {
    id: "turn/settles-without-activity",
    applies: ({ session }) => session.zeroWorkPromptInput,
    async check(run) {
      await turn(run, run.thread, run.session.zeroWorkPromptInput ?? []).catch((error) => {
        if (error.code !== undefined) skip(error);
        throw error;
      });
    },
  },
  {
    id: "recovery/session-archived",
    async check(run) {
      const { client, thread, options, session } = run;
      if ((await client.request("thread/archive", thread)).error) return NO_RESULT;
      const { result, error } = await client.request("thread/resume", {
        ...thread,
        cwd: session.cwd,
        options,
        instructionMode: "append",
      });
      await client.request("thread/unarchive", thread);
      run.thread = {
        ...thread,
        providerThreadId: result?.providerThreadId ?? thread.providerThreadId,
      };
      if (!error) return NO_RESULT;
      await resume(run);
      return demand(
        error.data?.recovery?.kind === "sessionArchived",
        "the refusal has no sessionArchived hint",
      );
    },
  },
  {
    id: "session/threads-independent",
    applies: hangs,
    async check(run) {
      const { client, thread, options, session } = run;
      const [opened, ended] = [turnsOpened(run), client.endings(thread).length];
      await client.input("start", thread, { input: session.interruptiblePromptInput, options });
      await client.until("the turn to open", () => turnsOpened(run) > opened);
      const other = await open(run, "start", { threadId: `${thread.threadId}_other` });
      await turn(run, other, session.promptInput).finally(() => client.stop(other, "release"));
      demand(client.endings(thread).length === ended, "the first thread's turn ended too");
    },
  },
  {
    id: "stop/interrupt-settles-before-result",
    applies: hangs,
    async check({ client, thread }) {
      const before = client.endings(thread).length;
      const answer = await client.request("thread/stop", {
        ...thread,
        intent: "interrupt",
        activeTurnId: "turn",
      });
      demand(!answer.error, `the stop was refused: ${answer.error?.message}`);
      const later = client.messages
        .slice(client.messages.indexOf(answer))
        .flatMap(({ params }) => params?.deltas ?? []);
      const isLate = later.some(({ kind }) => kind === "turn.boundary" || kind === "session.ended");
      demand(
        client.endings(thread).length > before && !isLate,
        "the turn was still open when the stop was answered",
      );
    },
  },
];
