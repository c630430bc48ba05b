// Nothing may outlive its thread, and nothing may pile up.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { textInput } from "../../templates/testing/host/client.js";
import { isAlive, run, scratch } from "../support/plugins.js";
import { DONE, onLinux, peakMemory, script, text, usePuppet } from "../support/puppet.js";

async function startStubborn(chat, ...more) {
  await chat.begin(script({ stubborn: true }, { children: true }, ...more));
  return JSON.parse((await chat.delta(({ kind }) => kind === "item.textDelta")).text);
}

const allGone = (pids) => vi.waitUntil(() => !pids.some(isAlive), { timeout: 3000 });

describe.each(["process", "per-turn"])("on %s", (transport) => {
  const stage = usePuppet({ agent: { transport } });

  test.each(["interrupt", "release"])(
    "a stop to %s ends a stubborn agent and its children, and no other thread",
    async (intent) => {
      const chat = await stage.start();
      const other = await chat.client.open("start", { ...chat.session, threadId: "thr_other" });
      const pids = await startStubborn(chat, ...(intent === "release" ? [DONE] : []));
      if (intent === "release") await chat.ending();
      await chat.client.stop(chat.thread, intent);
      expect(chat.client.endings(chat.thread).map(({ status }) => status)).toEqual([
        intent === "release" ? "completed" : "interrupted",
      ]);
      await allGone(pids);
      expect(
        (
          await chat.client.turn(other, {
            input: textInput(script(DONE)),
            options: chat.session.options,
          })
        ).status,
      ).toBe("completed");
    },
  );

  test.each([
    ["closes stdin", (bridge) => bridge.stdin.end()],
    ["sends SIGTERM", (bridge) => bridge.kill("SIGTERM")],
  ])("when bb %s, the bridge ends them and then itself", async (_, end) => {
    const chat = await stage.start();
    const pids = await startStubborn(chat);
    end(chat.bridge.process);
    await chat.bridge.ended;
    expect(chat.bridge.process.exitCode).toBe(0);
    await allGone(pids);
  });

  test("children that hold the pipes of an agent that has exited do not hold its turn", async () => {
    const chat = await stage.start();
    const [, grouped, escaped] = await startStubborn(chat, { exit: 2 });
    expect(await chat.ending()).toContain("exited with code 2");
    await allGone([grouped]);
    process.kill(escaped, "SIGKILL");
  });

  test.runIf(onLinux)("a slow reader pauses the agent, and loses nothing", async () => {
    const chat = await stage.start();
    const line = `${JSON.stringify(text("z".repeat(10_000)))}\n`;
    await chat.begin(script({ sleep: 100 }, { repeat: [12_000, line] }, DONE));
    chat.bridge.process.stdout.pause();
    await sleep(2000);
    expect(peakMemory(chat.bridge.process.pid)).toBeLessThan(100);
    chat.bridge.process.stdout.resume();
    await chat.client.until("the end", () => chat.client.endings(chat.thread)[0]);
    expect(
      chat.client.deltasOf(chat.thread).reduce((sum, delta) => sum + (delta.text?.length ?? 0), 0),
    ).toBe(120_000_000);
  });

  test.runIf(onLinux)(
    "100 threads and 1,000 turns leave no process, descriptor or memory behind",
    async () => {
      const folder = scratch();
      const [report, probe] = [join(folder, "heap"), join(folder, "probe.cjs")];
      const agent = `#!/bin/sh\nwhile read -r line; do echo '{"type":"session","id":"s"}\n{"type":"call","id":"c","name":"x"}\n{"type":"text","text":"hi"}\n{"type":"done","input":1}'; done\n`;
      writeFileSync(join(folder, "puppet"), agent, { mode: 0o755 });
      writeFileSync(
        probe,
        `process.on("SIGUSR2", () => { gc(); gc(); require("fs").writeFileSync(${JSON.stringify(report)}, String(process.memoryUsage().heapUsed)); });`,
      );
      // Compiled code would count as growth.
      const flags = `--jitless --expose-gc --require ${probe}`;
      const chat = await stage.start({
        env: { PATH: `${folder}:/usr/bin:/bin`, NODE_OPTIONS: flags },
      });
      const { client, session, bridge } = chat;
      const turn = (thread) =>
        client.turn(thread, { input: textInput("go"), options: session.options });
      const round = async (name, turns) => {
        const threads = await Promise.all(
          Array.from({ length: 100 }, (_, index) =>
            client.open("start", { ...session, threadId: `${name}${index}` }),
          ),
        );
        expect(
          (await Promise.all(threads.map(turn))).filter(({ status }) => status === "completed"),
        ).toHaveLength(100);
        for (let count = 0; count < turns; count++) await turn(threads[0]);
        await Promise.all(threads.map((thread) => client.stop(thread, "release")));
        writeFileSync(report, "");
        bridge.process.kill("SIGUSR2");
        const heap = await vi.waitUntil(() => Number(readFileSync(report, "utf8")), {
          timeout: 10_000,
        });
        return { heap, descriptors: readdirSync(`/proc/${bridge.process.pid}/fd`).length };
      };
      await client.stop(chat.thread, "release");
      const [warm, after] = [await round("warm", 200), await round("thr", 1000)];
      expect(after.descriptors).toBe(warm.descriptors);
      expect(after.heap - warm.heap).toBeLessThan(150_000);
      expect(run("pgrep", ["-P", String(bridge.process.pid)]).stdout).toBe("");
    },
  );
});
