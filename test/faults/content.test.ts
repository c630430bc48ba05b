// Errors, and what a prompt may carry.
import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DONE, script, text, told, usePuppet } from "../support/puppet.js";

const error = (status, fields) => ({ type: "error", message: "No.", status, ...fields });
const ATTACHED = [
  { type: "text", text: "tell" },
  { type: "localFile", path: "/docs/a.pdf" },
  { type: "image", url: "https://example.com/b.png" },
  { type: "image", url: "data:image/png;base64,aGk=" },
];

describe("with nothing in the spec", () => {
  const stage = usePuppet();

  test("a rate limit is one failed turn, with its category and the quota's state", async () => {
    const chat = await stage.start();
    expect(await chat.say(script(error(429), error(429), DONE))).toBe(
      "rate limit: blocked\nturn failed (rate-limit, 429): No.\n",
    );
    expect(await chat.say(script({ sleep: 50 }, DONE))).toBe(
      "rate limit: allowed\nturn completed\n",
    );
  });

  test("a retry settles nothing, and takes back a failure in its grace", async () => {
    const steps = [
      error(429, { grace: 5000 }),
      DONE,
      { type: "retry", message: "Again.", status: 429 },
      text("Hi"),
      DONE,
    ];
    expect(await (await stage.start()).say(script(...steps))).toBe(
      "retry (rate-limit, 429): Again.\nreply: Hi\nturn completed\n",
    );
  });

  test("a failure that nothing takes back stands", async () => {
    expect(await (await stage.start()).say(script(error(500, { grace: 50 }), DONE))).toBe(
      "turn failed (internal, 500): No.\n",
    );
  });

  test("being signed out gives an authRequired hint", async () => {
    const chat = await stage.start();
    expect(await chat.say(script(error(401)))).toBe("turn failed (unauthorized, 401): No.\n");
    expect(
      chat.client.messages.filter(({ method }) => method === "provider/recovery"),
    ).toMatchObject([{ params: { kind: "authRequired" } }]);
  });

  test("attachments are given as paths, and their copies end with the thread", async () => {
    const chat = await stage.start();
    const [prompt] = (await told(chat, ATTACHED)).heard;
    const [, copy] = prompt.match(
      /^tell\nAttached file: \/docs\/a\.pdf\nAttached image: https:\S+\nAttached image: (.*)$/,
    );
    expect(readFileSync(copy, "utf8")).toBe("hi");
    await chat.client.stop(chat.thread, "release");
    expect(existsSync(copy)).toBe(false);
  });

  test("a part of an unknown kind is refused, not dropped", async () => {
    await expect((await stage.start()).begin([{ type: "audio" }])).rejects.toMatchObject({
      code: -32602,
    });
  });

  test("a 30 MB message arrives whole, in lines that bb takes", async () => {
    const chat = await stage.start();
    const steps = [
      { raw: '{"type":"whole","text":"' },
      { repeat: [300, "😀x".repeat(20_000)] },
      { raw: '"}\n' },
      DONE,
    ];
    expect(
      (await chat.say(script(...steps))) === `reply: ${"😀x".repeat(6_000_000)}\nturn completed\n`,
    ).toBe(true);
  });
});

describe("with a spec that passes images on", () => {
  const prompt = {
    type: "prompt",
    text: '=prompt.text + "|" + prompt.images.map((image) => image.mimeType + ":" + image.base64).join()',
  };
  const stage = usePuppet({ agent: { send: { prompt } } });

  test("they are forwarded, and not named in the text", async () => {
    expect((await told(await stage.start(), [ATTACHED[0], ATTACHED[3]])).heard).toEqual([
      "tell|image/png:aGk=",
    ]);
  });
});
