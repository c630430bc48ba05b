// One thread against an agent that is driven by hand, with the clock in hand too.
import { join } from "node:path";
import { afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { newSession, SessionStore } from "../../templates/runtime/thread/store.js";
import { Thread } from "../../templates/runtime/thread/thread.js";
import { bundle } from "../../templates/testing/host/bundle.js";
import { Timeline } from "../../templates/testing/transcripts/timeline.js";
import { timelineText } from "../../templates/testing/transcripts/timeline-text.js";
import { createPlugin } from "../support/plugins.js";
import { DONE, puppetSpec, shell, text } from "../support/puppet.js";

let generated;
beforeAll(async () => {
  const dialect = [
    { when: { type: "set" }, set: { mark: "=event.text" } },
    { when: { type: "get" }, title: '=vars.mark ?? "unset"' },
  ];
  const root = await createPlugin({ spec: puppetSpec({ dialect }) });
  ({ provider: generated } = await import(
    await bundle({ root }, "./src/provider.ts", join(root, "provider.mjs"))
  ));
});
beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
afterEach(() => void vi.useRealTimers());

const CHOICES = { permissionMode: "auto" };
const input = (words) => ({ parts: [{ type: "text", text: words }] });

async function open({ isPerTurn = false, saved, ...changes } = {}) {
  const agents = [];
  const launch = async (_context, listener) => {
    const agent = {
      listener,
      sent: [],
      closings: [],
      say: (...events) => events.forEach((event) => listener.event(event)),
    };
    agents.push(agent);
    return {
      send: (message) => agent.sent.push(message),
      prompted() {},
      close: async (how) => void agent.closings.push(how),
    };
  };
  const transport = { isPerTurn, check() {}, signature: () => "", launch };
  const provider = {
    ...generated,
    transport,
    send: { ...generated.send, steer: generated.send.prompt },
    ...changes,
  };
  const timeline = new Timeline();
  const sink = {
    report: (reports) => reports.forEach((report) => timeline.add(report)),
    approve: () => new Promise(() => {}),
    ask: () => new Promise(() => {}),
    abandonRequests() {},
    congested() {},
  };
  const session = { threadId: "thr", cwd: "/", skills: [], skillRoots: [] };
  const thread = new Thread({ provider, sink, store: new SessionStore(), handle: "h", session });
  await thread.open(CHOICES, async () => ({ ...newSession(), ...saved }));
  const shown = async () => {
    await new Promise(setImmediate);
    return timelineText(timeline);
  };
  return {
    thread,
    agents,
    shown,
    prompt: (words = "Go") => thread.startTurn(input(words), CHOICES),
  };
}

const RESUMED = { saved: { resumeId: "s", hasHistory: true } };

test("only the launch that has the prompt can end the turn", async () => {
  const { agents, prompt, shown } = await open({ isPerTurn: true, ...RESUMED });
  await prompt();
  agents[0].say(DONE);
  await prompt();
  agents[0].listener.exit({ code: 1, signal: null, stderr: "" });
  expect(await shown()).toBe("turn completed\n");
});

test("a per-turn agent is let go when its turn ends", async () => {
  const { agents, prompt } = await open({ isPerTurn: true });
  await prompt();
  agents[0].say(DONE);
  expect(agents[0].closings).toEqual(["drain"]);
});

test("vars end with their turn", async () => {
  const { agents, prompt, shown } = await open();
  await prompt();
  agents[0].say({ type: "set", text: "set" }, { type: "get" }, DONE, { type: "get" });
  expect(await shown()).toBe("title: set\nturn completed\ntitle: unset\n");
});

test("new content takes a failure back", async () => {
  const { agents, prompt, shown } = await open();
  await prompt();
  agents[0].say({ type: "error", message: "No.", grace: 500 }, text("On."));
  vi.advanceTimersByTime(5000);
  agents[0].say(DONE);
  expect(await shown()).toBe("reply: On.\nturn completed\n");
});

test("silence ends a turn that nobody asked for, but not while it waits on the user", async () => {
  const [quiet, asking] = [await open(), await open()];
  quiet.agents[0].say(text("Hi."));
  asking.agents[0].say({ type: "ask", questions: ["Well?"] });
  vi.advanceTimersByTime(600_000);
  expect([await quiet.shown(), await asking.shown()]).toEqual(["reply: Hi.\nturn completed\n", ""]);
});

test("after a lost session, the new agent gets the prompt and its steer", async () => {
  const { thread, agents, prompt, shown } = await open(RESUMED);
  await prompt("First");
  await thread.steer(input("Second"), CHOICES);
  agents[0].listener.stderr("no such session");
  await shown();
  expect(agents[1].sent).toEqual([{ type: "prompt", text: "First\nSecond" }]);
});

test("a prompt that has had an effect is not run again", async () => {
  const { agents, prompt, shown } = await open(RESUMED);
  await prompt();
  agents[0].say(shell("a"));
  agents[0].listener.stderr("no such session");
  expect([await shown(), agents.length]).toEqual([expect.stringMatching(/turn failed/), 1]);
});

test("an agent that is never ready fails the turn", async () => {
  const { prompt, shown } = await open({ waitsForReady: true });
  await prompt();
  vi.advanceTimersByTime(60_000);
  expect(await shown()).toContain("was not ready after 60 s");
});

test("a finished turn lifts a rate limit", async () => {
  const { agents, prompt, shown } = await open();
  for (const ending of [{ type: "error", message: "No.", status: 429 }, DONE]) {
    await prompt();
    agents[0].say(ending);
  }
  expect((await shown()).match(/rate limit: \w+/g)).toEqual([
    "rate limit: blocked",
    "rate limit: allowed",
  ]);
});

test("nothing follows a stop", async () => {
  const { thread, agents, shown } = await open();
  const stopping = thread.stop();
  await Promise.resolve();
  agents[0].listener.event({ type: "unknown" });
  await stopping;
  expect(await shown()).toBe("");
});
