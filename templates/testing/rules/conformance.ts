// The rules of bb's conformance kit, and a check of every line besides.
import type { Fixture } from "../fixture.js";
import { Client, permissionOptions, textInput } from "../host/client.js";
import type { Connection } from "../host/client.js";
import { protocolRules } from "./protocol.js";
import { NO_RESULT, runChecks } from "./results.js";
import type { ConformanceReport } from "./results.js";
import { demandNo } from "./rule.js";
import type { ConformanceSession, Rule, Run } from "./rule.js";
import { sessionRules } from "./session.js";
import { WireCheck } from "./wire-check.js";

const everyLine: Rule = {
  id: "wire/every-line",
  async check(run) {
    await run.client.request("thread/stop", {
      ...run.thread,
      intent: "release",
      activeTurnId: null,
    });
    run.wire.finish();
    demandNo(run);
  },
};

export const RULES: Rule[] = [...protocolRules, ...sessionRules, everyLine];

export function sessionOf(
  { prompts, playback, recipes }: Fixture,
  cwd: string,
  icons: ConformanceSession["icons"],
): ConformanceSession {
  return {
    cwd,
    promptInput: textInput(prompts.hello),
    zeroWorkPromptInput: prompts.silent ? textInput(prompts.silent) : undefined,
    interruptiblePromptInput: prompts.hang ? textInput(prompts.hang) : undefined,
    icons,
    without: playback && recipes,
  };
}

export function runConformance(
  connection: Connection,
  session: ConformanceSession,
  timeoutMs = 10_000,
): Promise<ConformanceReport> {
  const wire = new WireCheck();
  const run: Run = {
    client: new Client(connection, wire, timeoutMs),
    wire,
    session,
    options: session.options ?? permissionOptions("full"),
    capabilities: {},
    thread: { threadId: "thr_conformance_1", providerThreadId: "unknown" },
  };
  return runChecks(
    RULES.filter(({ id }) => !session.without?.some((name) => id.includes(name))).map((rule) => [
      rule.id,
      () => (!rule.applies || rule.applies(run) ? rule.check(run) : NO_RESULT),
    ]),
  );
}
