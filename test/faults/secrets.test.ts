// No key reaches bb, a recording, a draft, git or a package.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { scrub } from "../../generators/run/scrub.js";
import { cli, createPlugin, run, scratch } from "../support/plugins.js";
import { DONE, puppetSpec, script, text, usePuppet } from "../support/puppet.js";

const KEY = "sk-Zq81mVx0Lw7TnB4ke92RdY";
const cut = (whole, size) => whole.match(new RegExp(`.{1,${size}}`, "g"));

describe("a message to bb", () => {
  const stage = usePuppet({
    settings: { apiKey: { type: "string", label: "Key" } },
    agent: { env: { GIVEN: "=settings.apiKey" } },
    recipes: {
      models: { args: ["--prompt", script({ stderr: `bad ${KEY}` }, { exit: 1 })] },
      health: { versionArgs: ["--prompt", script({ stderr: `bad ${KEY}` }, { exit: 1 })] },
    },
    dialect: [{ when: { type: "limit" }, rateLimit: { reason: "=event.reason" } }],
  });
  const start = (env = { MY_API_KEY: KEY }, options) =>
    stage.start({ env: { ...stage.env, ...env }, options });
  const sent = (chat) => JSON.stringify(chat.client.messages);

  test.each([
    ["the stderr tail", [{ stderr: `rejected: ${KEY}.` }, { exit: 1 }]],
    ["an error", [{ type: "error", message: `rejected: ${KEY}.`, status: 401 }]],
    ["a retry", [{ type: "retry", message: `rejected: ${KEY}.` }, DONE]],
    ["a rate limit", [{ type: "limit", reason: `rejected: ${KEY}.` }, DONE]],
    ["an unhandled line", [{ type: "odd", deep: [{ [KEY]: `rejected: ${KEY}.` }] }, DONE]],
  ])("masks a key in %s, and keeps the words around it", async (_, steps) => {
    const chat = await start();
    await chat.say(script(...steps));
    expect(sent(chat)).toContain("rejected: [MY_API_KEY].");
    expect(sent(chat)).not.toContain(KEY);
  });

  test.each([
    ["cut by a limit", [{ stderr: "x".repeat(380) + KEY }, { exit: 1 }]],
    ["wrapped", [...cut(KEY, 5).map((stderr) => ({ stderr })), { exit: 1 }]],
    ["streamed", [...cut(KEY, 4).map((piece) => ({ type: "odd", piece })), DONE]],
  ])("masks a key that is %s", async (_, steps) => {
    const chat = await start();
    await chat.say(script(...steps));
    expect(sent(chat)).toContain("[MY_API_KEY]");
    expect(sent(chat)).not.toMatch(/Vx0L|mVx0|w7Tn/);
  });

  test.each([
    [{ HTTPS_PROXY: `http://me:${KEY}@proxy` }, {}, "[HTTPS_PROXY]"],
    [{}, { envVars: { SOME_TOKEN: KEY } }, "[SOME_TOKEN]"],
    [{}, { providerOptions: { apiKey: KEY } }, "[apiKey]"],
    [{ GIT_AUTHOR_NAME: KEY, MAX_TOKENS: KEY, KEY_FILE: KEY }, {}, KEY],
  ])("knows a key by its name, however it was given (%#)", async (env, options, shown) => {
    const chat = await start(env, options);
    expect(await chat.say(script({ type: "error", message: `no ${KEY}` }))).toContain(
      `no ${shown}`,
    );
  });

  test("masks what a probe printed", async () => {
    const chat = await start();
    await expect(chat.client.call("model/list", {})).rejects.toThrow("bad [MY_API_KEY]");
    const { health } = await chat.client.call("provider/health", { providerId: "demo" });
    expect(health.statusMessage).toContain("bad [MY_API_KEY]");
  });
});

describe("a recording", () => {
  test("masks a setting, and a key that is streamed, in the transcript and its timeline", async () => {
    const spec = puppetSpec({
      settings: { apiKey: { type: "string", label: "Key" } },
      agent: { args: [["--key", "=settings.apiKey"]] },
      testing: { fakeAgent: "puppet.mjs" },
    });
    const files = { "puppet.mjs": readFileSync(resolve("test/support/puppet.mjs"), "utf8") };
    const root = await createPlugin({ spec, files, hasModules: false });
    const other = "tok-93hfA7qPz5Wc1uJx";
    const prompt = script(...cut(other, 4).map(text), DONE);
    const args = ["try", "--set", `apiKey=${KEY}`, "--record", "test/transcripts/t.jsonl", prompt];
    expect(cli(root, args, { env: { MY_TOKEN: other } }).status).toBe(0);
    const read = (end) => readFileSync(join(root, `test/transcripts/t.${end}`), "utf8");
    expect(read("jsonl")).toContain('"--key","[apiKey]"');
    expect(read("timeline.txt")).toContain("reply: [MY_TOKEN]\n");
  });

  test.each([1, 2, 3, 4, 7, 11])("has no stream that adds up to a key, in pieces of %i", (size) => {
    const pieces = cut(`Use ${KEY} now`, size);
    const lines = pieces.flatMap((piece) => [text(piece), { type: "think", text: "Hmm!" }]);
    const records = [
      { spawn: ["agent"], env: { API_KEY: KEY } },
      ...lines.map((line) => ({ out: JSON.stringify(line) })),
    ];
    const events = scrub(records, scratch()).flatMap(({ out }) => (out ? JSON.parse(out) : []));
    const joined = (type) =>
      events.flatMap((event) => (event.type === type ? event.text : [])).join("");
    expect([joined("text"), joined("think")]).toEqual([
      "Use [API_KEY] now",
      "Hmm!".repeat(pieces.length),
    ]);
  });
});

test.each([
  [{ spawn: ["owl", "--json", "--api-key", KEY, "say hello"] }],
  [{ spawn: ["owl", `--token=${KEY}`, "say hello"] }],
  [{ spawn: ["owl", "-c", `auth.password=${KEY}`, "say hello"] }],
  [{ spawn: ["owl", "-H", `Authorization: Bearer ${KEY}`, "say hello"] }],
  [{ spawn: ["owl", "--url", `https://me:${KEY}@example.com`, "say hello"] }],
  [{ spawn: ["owl", "-k", KEY, "say hello"] }],
  [
    { spawn: ["owl"] },
    { in: JSON.stringify({ type: "prompt", text: "hi", auth: { apiKey: KEY } }) },
  ],
])("a draft has no key from %j", (...records) => {
  const lines = [{ type: "text", text: "Hello", [KEY]: 1 }, { type: KEY }, { type: "done" }];
  const input = [...records, ...lines.map((line) => ({ out: JSON.stringify(line) }))]
    .map((record) => JSON.stringify(record))
    .join("\n");
  const folder = scratch();
  const { stdout } = cli(folder, ["infer"], { input });
  expect(stdout).not.toContain(KEY);
  expect(stdout).toMatch(/UNSURE.*bb machine env set/);
  writeFileSync(join(folder, "provider.yaml"), stdout);
  expect(cli(folder, ["validate"]).status).toBe(0);
});

test("git and npm take no environment file, and the package ships dist but no recording", async () => {
  const root = await createPlugin({ preset: "acme", hasModules: false });
  for (const path of [".env", ".env.local", ".envrc", "prod.env", "src/.env", "dist/host.js"]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), KEY);
  }
  const inRoot = (...words) => run(words[0], words.slice(1), { cwd: root }).stdout;
  inRoot("git", "init", "-q");
  expect(inRoot("git", "add", "--all", "--dry-run")).not.toMatch(/\.env/);
  const [{ files }] = JSON.parse(inRoot("npm", "pack", "--dry-run", "--json"));
  const paths = files.map(({ path }) => path);
  expect(paths).toEqual(expect.arrayContaining(["dist/host.js", "src/host.ts", "icons/acme.svg"]));
  expect(paths.filter((path) => /\.env|^test/.test(path))).toEqual([]);
});
