// bb's rules around the wire: what lets a thread start, fork, retry and compact.
import { describe, expect, test } from "vitest";
import { createPlugin, readJson, specWith } from "../support/plugins.js";
import { command, DONE, script, told, usePuppet } from "../support/puppet.js";
import { treeOf } from "../support/tree.js";

const manifestOf = async (given) => readJson(await createPlugin(given), "package.json");

test("bb's default level passes the gate, and stays out of the picker", async () => {
  const { capabilities, reasoningLevels } = (await manifestOf({ preset: "acme" })).bbProvider;
  expect(capabilities.reasoningLevels).toEqual(["low", "medium", "high"]);
  expect(reasoningLevels.map(({ id }) => id)).toEqual(["low", "high"]);
});

test("bb's default mode is declared where a stricter one is, and a README says when it is not", async () => {
  const { capabilities } = (await manifestOf({ preset: "starter" })).bbProvider;
  expect(capabilities.permissionModes).toEqual(["accept-edits", "auto", "full"]);
  const readme = async (given) => treeOf(await createPlugin(given))["README.md"];
  expect(await readme({ spec: specWith() })).toContain("only permission mode is `full`");
  expect(await readme({ preset: "starter" })).not.toContain("only permission mode");
});

test("the oldest SDK follows from the features in use", async () => {
  const floor = async (more) => {
    const settings = { side: { type: "select", label: "Side", options: ["a"], ...more } };
    return (await manifestOf({ spec: specWith({ settings }) })).engines.bbPluginSdk;
  };
  expect([await floor(), await floor({ optionLabels: { a: "A" } })]).toEqual([
    ">=0.4.88",
    ">=0.6.56",
  ]);
});

describe("a thread", () => {
  const stage = usePuppet({
    provider: { reasoningLevels: ["low", "high"] },
    agent: {
      args: [
        ["--effort", "=options.reasoningLevel"],
        ["--resume", "=session.resumeId"],
        ["--fork", "=session.forkOf"],
        ["--at", "=session.forkAt"],
      ],
      send: {
        prompt: { type: "prompt", text: "=prompt.text" },
        compact: { type: "prompt", text: '=prompt.text + "\\n" + options.model' },
      },
    },
    dialect: [
      { when: { type: "mark" }, checkpoint: "=event.id" },
      { when: { type: "limit" }, rateLimit: { resetsInMs: "=event.ms" } },
    ],
  });

  test("at a level that the agent lacks passes none", async () => {
    const chat = await stage.start({ options: { reasoningLevel: "medium" } });
    expect((await told(chat)).args).toEqual([]);
  });

  test("whose message is edited forks at the checkpoint, through bb's staging thread", async () => {
    const chat = await stage.start();
    await chat.say(script({ type: "session", id: "s1" }, { type: "mark", id: "c1" }, DONE));
    const fork = ({ providerThreadId }, threadId, more) =>
      chat.client.open("fork", {
        ...chat.session,
        threadId,
        sourceProviderThreadId: providerThreadId,
        ...more,
      });
    const staging = await fork(chat.thread, "thr_staging", { sourceProviderCheckpointId: "c1" });
    const real = await fork(staging, "thr_real");
    await chat.client.call("thread/discard", staging);
    await chat.client.turn(real, {
      input: [{ type: "text", text: "tell" }],
      options: chat.session.options,
    });
    const said = chat.client.deltasOf(real).find(({ text }) => text?.startsWith("{"));
    expect(JSON.parse(said.text).args).toEqual(["--fork", "s1", "--at", "c1"]);
  });

  test.each([
    [60_000, "subscription-window", 1],
    [undefined, "unknown", 0],
  ])("with a rate limit that resets in %s ms reports the kind %s", async (ms, kind, count) => {
    const chat = await stage.start();
    await chat.say(script({ type: "limit", ms }, { type: "error", message: "No.", status: 429 }));
    const { rateLimits } = chat.client.deltasOf(chat.thread).findLast((delta) => delta.rateLimits);
    expect([rateLimits.status, rateLimits.kind, rateLimits.windows.length]).toEqual([
      "blocked",
      kind,
      count,
    ]);
  });

  test.each([
    [DONE, "compaction [completed]\nturn completed\n"],
    [{ type: "error", message: "No." }, "compaction [failed]\nturn failed (unknown): No.\n"],
  ])("shows a compaction while it runs (%#)", async (last, timeline) => {
    const chat = await stage.start({ options: { model: script({ sleep: 200 }, last) } });
    await chat.begin(command("compact", "/compact"));
    await chat.delta(({ kind, item }) => kind === "item.open" && item.type === "compaction");
    expect(chat.client.endings(chat.thread)).toEqual([]);
    expect(await chat.ending()).toBe(timeline);
  });
});
