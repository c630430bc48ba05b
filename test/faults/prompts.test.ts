// What reaches the agent, and what its errors are taken for.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { toProblem } from "../../templates/runtime/timeline/problems.js";
import { textInput } from "../../templates/testing/index.js";
import { scratch } from "../support/plugins.js";
import { command, DONE, script, told, usePuppet } from "../support/puppet.js";

const SESSION = { type: "session", id: "s" };
const TELL = script(SESSION, { tell: true }, DONE);

describe("bb's instructions", () => {
  const stage = usePuppet();
  const options = { instructions: "Be brief." };
  const heard = async (chat, input) =>
    (await told(chat, input)).heard.at(-1).replace(`\n${TELL}`, "");

  test("wait for the first prompt that is not a command, in this bridge or the next", async () => {
    const first = await stage.start({ options });
    expect(await heard(first, `/greet Bo\n${TELL}`)).toBe("/greet Bo");
    expect(await heard(first, command("compact", `/compact\n${TELL}`))).toBe("/compact");
    await first.close();
    const second = await stage.start({ options, resume: first.thread });
    expect(await heard(second, "/tmp/a is gone")).toBe("Be brief.\n\n/tmp/a is gone");
    expect(await heard(second, "Again")).toBe("Again");
  });

  test("and attachments leave a command at the start", async () => {
    const hidden = { type: "text", text: "Context.", visibility: "agent-only" };
    const input = [{ type: "localFile", path: "/a" }, hidden, ...textInput("/greet Bo")];
    expect(await heard(await stage.start({ options }), input)).toBe(
      "/greet Bo\nContext.\nAttached file: /a",
    );
  });
});

describe("an attachment", () => {
  const prompt = {
    type: "prompt",
    text: '=prompt.text + prompt.images.map((image) => image.mimeType + " " + image.path).join()',
  };
  const stage = usePuppet({ agent: { args: [["--may-read", "=attachments"]], send: { prompt } } });
  const JPEG = Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0, 0]);

  test("that is an image has the type of its bytes, under a plain name", async () => {
    const cwd = scratch();
    writeFileSync(join(cwd, "Jan 4, 2027.png"), JPEG);
    const { heard } = await told(await stage.start({ cwd }), [
      { type: "localImage", path: "Jan 4, 2027.png" },
    ]);
    expect(heard[0]).toMatch(/^image\/jpeg [\w/.-]+\.jpeg$/);
    expect(readFileSync(heard[0].split(" ")[1])).toEqual(JPEG);
  });

  test("from elsewhere is copied to a folder that holds nothing else, and one in the workspace is not", async () => {
    const [cwd, elsewhere] = [scratch(), scratch()];
    const paths = [join(cwd, "a.txt"), join(elsewhere, "b.txt")];
    for (const path of paths) writeFileSync(path, path);
    const { heard, args } = await told(
      await stage.start({ cwd }),
      paths.map((path) => ({ type: "localFile", path })),
    );
    const [inside, copy] = heard[0].split("\n").map((line) => line.replace("Attached file: ", ""));
    expect([inside, dirname(copy), readFileSync(copy, "utf8")]).toEqual([
      paths[0],
      args[1],
      paths[1],
    ]);
  });
});

describe("a dialect of plain text", () => {
  const stage = usePuppet(
    { provider: { permissionModes: ["full"] }, agent: { transport: "per-turn", args: [] } },
    {},
    [
      { on: "text", message: { delta: '=event.text + "\\n"' } },
      { on: "exit", end: "completed" },
    ],
  );

  test("gets every line as it is", async () => {
    const raw = 'One.\n\n\n  Two. \n{"port": 80}\n[1]\n';
    const chat = await stage.start();
    await chat.say(script({ raw }, { exit: 0 }));
    expect(
      chat.client
        .deltasOf(chat.thread)
        .map((delta) => delta.text ?? "")
        .join(""),
    ).toBe(raw);
  });
});

test.each([
  [{ status: 400, message: "API key not valid. Please pass a valid API key." }, "unauthorized"],
  [{ status: 400, message: "No.", code: "context_length_exceeded" }, "context-window-exceeded"],
  [{ message: "Your input exceeds the context window of this model." }, "context-window-exceeded"],
  [{ status: 400, message: "prompt is too long: 210000 tokens" }, "context-window-exceeded"],
  [
    { status: 400, message: "The input token count (9) exceeds the maximum number of tokens" },
    "context-window-exceeded",
  ],
  [{ message: "Selected model is at capacity." }, "overloaded"],
  [{ message: "Quota exceeded. Check your plan and billing details." }, "billing"],
  [{ status: 429, message: "No.", code: "insufficient_quota" }, "billing"],
  [
    {
      status: 429,
      message:
        "You exceeded your current quota, please check your plan and billing details. Please retry in 7s.",
    },
    "rate-limit",
  ],
  [{ message: "No.", code: 402 }, "billing"],
  [{ message: "stream disconnected before completion" }, "stream-disconnected"],
  [{ message: "fetch failed: connect ECONNREFUSED" }, "connection-failed"],
  [{ status: 504, message: "No." }, "overloaded"],
  [{ status: 400, message: "at capacity", category: "policy" }, "policy"],
  [{ message: "The disk is full.", code: 28 }, "unknown"],
])("%j is %s", (fields, category) => expect(toProblem(fields, "").category).toBe(category));

describe("with health", () => {
  const version = ["--prompt", script({ version: true }, { exit: 0 })];
  const send = {
    prompt: { type: "prompt", text: "=prompt.text" },
    compact: { type: "prompt", text: "=options.model" },
  };
  const signedIn = { args: ["--prompt", script({ exit: 1 })], variables: ["PUPPET_KEY"] };
  const stage = usePuppet({
    agent: { send },
    recipes: { health: { versionArgs: version, minimumVersion: "2.0.0", signedIn } },
  });
  const start = (env, options) =>
    stage.start({ options, env: { ...stage.env, VERSION: "2.1.0", PUPPET_KEY: "1", ...env } });
  const status = async (chat) =>
    (await chat.client.call("provider/health", { providerId: "demo" })).health.status;

  test("no thread starts on an agent that is too old", async () => {
    await expect(start({ VERSION: "1.9.0" })).rejects.toThrow(/1\.9\.0.*2\.0\.0/);
  });

  test("a key signs the agent in, until it is refused and no turn has succeeded since", async () => {
    expect(await status(await start({ PUPPET_KEY: "" }))).toBe("unauthenticated");
    const chat = await start();
    expect(await status(chat)).toBe("ready");
    await chat.say(script({ type: "error", message: "No.", status: 401 }));
    expect(await status(chat)).toBe("unauthenticated");
    await chat.say(script(DONE));
    expect(await status(chat)).toBe("ready");
  });

  test("a compaction with nothing to do is a notice", async () => {
    const chat = await start(
      {},
      { model: script({ type: "error", message: "Nothing to compact (session too small)" }) },
    );
    expect(await chat.say(command("compact", "/compact"))).toMatch(
      /notice: Nothing to compact.*\nturn completed\n$/,
    );
    expect(chat.client.deltasOf(chat.thread)).toContainEqual(
      expect.objectContaining({ category: "compaction-skipped" }),
    );
  });
});
