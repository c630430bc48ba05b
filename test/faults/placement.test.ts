// Output that might land in the wrong place.
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { DONE, script, shell, text, usePuppet } from "../support/puppet.js";

const whole = (value) => ({ type: "whole", text: value });
const result = (id, fields) => ({ type: "result", id, ...fields });
const accepted = (chat) =>
  chat.client.deltasOf(chat.thread).filter(({ kind }) => kind === "input.accepted");

describe("an agent that cannot take a steer", () => {
  const stage = usePuppet();

  test("a call that is only announced again after its result keeps its one row", async () => {
    const steps = [shell("c"), result("c"), shell("c"), DONE];
    expect(await (await stage.start()).say(script(...steps))).toBe(
      "command: ls [completed]\nturn completed\n",
    );
  });

  test("ids that come again, in a later turn or process, are separate rows", async () => {
    const chat = await stage.start();
    const steps = [{ type: "session", id: "s" }, shell("0"), result("0", { code: 0 })];
    await chat.say(script(...steps, ...steps, DONE));
    await chat.say(script(...steps, { exit: 1 }));
    await chat.say(script(...steps, DONE));
    const ids = chat.client
      .deltasOf(chat.thread)
      .filter(({ kind }) => kind === "item.open")
      .map(({ key }) => key.providerItemId);
    expect(new Set(ids).size).toBe(4);
  });

  test("a call left open is closed with its turn, and its late report adds no row", async () => {
    const chat = await stage.start();
    expect(await chat.say(script(shell("a"), shell("b", "pwd"), DONE))).toBe(
      "command: ls [interrupted]\ncommand: pwd [interrupted]\nturn completed\n",
    );
    const late = [
      { type: "output", id: "a", text: "late" },
      result("a"),
      shell("b", "pwd", "result"),
    ];
    expect(await chat.say(script(...late, DONE))).toBe("turn completed\n");
  });

  test.each([
    ["at once", [text("Hel"), text("lo"), whole("Hello")], ["Hello"]],
    ["twice", [text("Hello"), whole("Hello"), whole("Hello")], ["Hello"]],
    ["after a call", [text("Hello"), shell("c"), whole("Hello")], ["Hello"]],
    [
      "with all that came before",
      [text("One."), shell("c"), text("Two."), whole("One.\n\nTwo.")],
      ["One.", "Two."],
    ],
    ["with a correction", [text("Helo"), whole("Hello")], ["Hello"]],
    [
      "though it is a new message",
      [whole("Done."), shell("c"), whole("Done.")],
      ["Done.", "Done."],
    ],
  ])("text repeated whole %s shows as it should", async (_, steps, replies) => {
    const timeline = await (await stage.start()).say(script(...steps, DONE));
    expect(timeline.match(/(?<=reply: ).*/g)).toEqual(replies);
  });

  test("blank text opens no row, and snapshots show only what is new", async () => {
    const chat = await stage.start();
    const snapshots = ["a\n", "a\nb\n", "b\nc\n"].map((all) => ({ type: "output", id: "c", all }));
    expect(await chat.say(script(text("\n "), shell("c"), ...snapshots, result("c"), DONE))).toBe(
      "command: ls [completed]\n  │ b\n  │ c\nturn completed\n",
    );
    expect(
      chat.client
        .deltasOf(chat.thread)
        .flatMap((delta) => (delta.kind === "item.outputDelta" ? delta.text : []))
        .join(""),
    ).toBe("a\nb\n");
  });

  test.each([[[DONE]], [[]]])(
    "speech while idle is a turn of its own, which settles (then %j)",
    async (ending) => {
      const chat = await stage.start();
      await chat.say(script(DONE, { sleep: 50 }, text("By the way"), ...ending));
      expect(await chat.ending()).toBe("reply: By the way\nturn completed\n");
    },
  );

  test("a prompt during such a turn waits for it, and is then run", async () => {
    const chat = await stage.start();
    await chat.say(script(DONE, { sleep: 50 }, text("By the way"), { sleep: 300 }, DONE));
    await chat.delta(({ kind }) => kind === "item.textDelta");
    expect(await chat.say(script(text("Answer"), DONE))).toBe(
      "reply: By the way\nreply: Answer\nturn completed\n",
    );
  });

  test("a steer is queued, accepted when it is handed over, and run in the same turn", async () => {
    const chat = await stage.start();
    await chat.begin(script(shell("c"), { sleep: 400 }, result("c"), { ...DONE, input: 1 }));
    await chat.steer(script(text("Steered"), { ...DONE, input: 2 }));
    expect(accepted(chat)).toHaveLength(1);
    expect(await chat.ending()).toMatch(
      /^command: ls \[completed\]\nreply: Steered\nusage: 3 in.*\nturn completed\n$/,
    );
    expect(accepted(chat)).toHaveLength(2);
  });

  test("a queued steer that a stop overtakes is accounted for", async () => {
    const chat = await stage.start();
    await chat.begin(script(shell("c")));
    await chat.steer("never sent");
    await chat.client.stop(chat.thread, "interrupt");
    expect(await chat.ending()).toMatch(/did not reach the agent.*\nturn interrupted\n$/);
    expect(accepted(chat)).toHaveLength(2);
  });

  test("a steer after the end is refused as stale", async () => {
    const chat = await stage.start();
    await chat.say(script(DONE));
    await expect(chat.steer("late")).rejects.toMatchObject({ code: -32001 });
    expect(chat.client.messages.at(-1).error.data.recovery.kind).toBe("staleTurn");
  });

  test("nothing is written for a thread once its stop is answered", async () => {
    const chat = await stage.start();
    await chat.begin(
      script(
        { stubborn: true },
        ...Array.from({ length: 300 }, () => [text("more "), { sleep: 10 }]).flat(),
      ),
    );
    await chat.delta(({ kind }) => kind === "item.textDelta");
    await chat.client.stop(chat.thread, "interrupt");
    const count = chat.client.messages.length;
    await sleep(200);
    expect(chat.client.messages).toHaveLength(count);
  });

  test("a subagent's rows sit inside it, and end before it", async () => {
    const steps = [
      { type: "call", id: "p", name: "agent", input: "Look" },
      { ...text("Hi"), parent: "p" },
      { ...shell("c"), parent: "p" },
      result("p"),
      DONE,
    ];
    expect(await (await stage.start()).say(script(...steps))).toBe(
      "subagent: Look [completed]\n    reply: Hi\n    command: ls [interrupted]\nturn completed\n",
    );
  });

  test("unknown lines become a bounded number of small diagnostics", async () => {
    const chat = await stage.start();
    await chat.say(
      script(
        { repeat: [100, `${JSON.stringify({ type: "new", big: "x".repeat(50_000) })}\n`] },
        DONE,
      ),
    );
    const unhandled = chat.client.deltasOf(chat.thread).filter(({ kind }) => kind === "unhandled");
    expect(unhandled).toHaveLength(20);
    expect(JSON.stringify(unhandled[0]).length).toBeLessThan(5000);
  });
});

describe("an agent that can", () => {
  const send = {
    prompt: { type: "prompt", text: "=prompt.text" },
    steer: { type: "steer", text: "=prompt.text" },
  };
  const stage = usePuppet({ agent: { send } });

  test("a steer during a call is handed over at once, and accepted once", async () => {
    const chat = await stage.start();
    await chat.begin(script(shell("c"), { listen: true }));
    await chat.steer("turn left");
    expect(accepted(chat)).toHaveLength(2);
    await chat.delta(({ kind }) => kind === "item.textClose");
    await chat.client.stop(chat.thread, "interrupt");
    expect(await chat.ending()).toBe(
      'command: ls [interrupted]\nreply: {"type":"steer","text":"turn left"}\nturn interrupted\n',
    );
    expect(accepted(chat)).toHaveLength(2);
  });
});
