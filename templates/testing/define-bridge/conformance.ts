// The four fixtures of bb's guide, and the rules that it states, on the stand-in host.
import type { Dictionary, Loose } from "../../runtime/values.js";
import type { Prompts } from "../fixture.js";
import { demand, NO_RESULT, runChecks, skip } from "../rules/results.js";
import type { ConformanceReport } from "../rules/results.js";
import { MemoryHost } from "./host.js";

const ALWAYS = [
  "thread/start",
  "turn/start",
  "turn/steer",
  "thread/stop",
  "thread/discard",
  "shutdown",
];

export interface ConformanceOptions {
  bridge: Loose;
  prompts: Prompts;
  /** A recording stands in for the agent, so a rule that it has no turn for does not apply. */
  isRecorded?: boolean;
  cwd: string;
  env: Dictionary;
}

export function runConformance({
  bridge,
  prompts,
  isRecorded,
  cwd,
  env,
}: ConformanceOptions): Promise<ConformanceReport> {
  const host = new MemoryHost(bridge, cwd, env);
  const [declaration] = bridge.declarations;
  const capabilities = bridge.initialize();
  const fixture = (name: keyof Prompts): string =>
    prompts[name] ?? skip(`provider.yaml has no testing.prompts.${name}`);

  const gates = (): void => {
    const obliged = [
      ...ALWAYS,
      capabilities.sessionRestore && "thread/resume",
      declaration.maintenance.health && "provider/health",
    ];
    const [wanted, given] = [
      obliged.filter(Boolean).sort().join(),
      Object.keys(bridge.methods).sort().join(),
    ];
    demand(
      wanted === given,
      `the capabilities oblige ${wanted}, and there are handlers for ${given}`,
    );
  };
  const start = async (): Promise<void> => {
    const { providerThreadId } = await host.call("thread/start");
    demand(
      providerThreadId && host.identity?.providerThreadId === providerThreadId,
      "the identity was not announced",
    );
    demand(host.deltas[0]?.kind === "session.reset", "session.reset did not come first");
  };
  const approval = async (): Promise<unknown> => {
    const isAsked =
      declaration.approvals.length > 0 &&
      declaration.permissionModes.some((mode: string) => mode !== "full");
    if (!isAsked || isRecorded) return NO_RESULT;
    await host.turn(fixture("approval"));
    demand(host.interactions.length > 0, "nothing was asked");
    return demand(
      host.deltas.some((delta) => delta.approval === "denied"),
      "the denial is not marked on its row",
    );
  };
  const interrupt = async (): Promise<void> => {
    const before = host.endings.length;
    await host.prompt(fixture("hang"));
    await host.call("thread/stop", { intent: "interrupt" });
    demand(
      host.endings.slice(before).join() === "interrupted",
      "the turn was not interrupted by the time of the answer",
    );
  };
  return runChecks([
    [
      "handshake/narrows-only",
      () =>
        demand(
          [declaration.fork, "none"].includes(capabilities.fork),
          "fork is wider than declared",
        ),
    ],
    ["handlers/match-capabilities", gates],
    ["session/start", start],
    ["turn/hello", () => host.turn(fixture("hello"))],
    ["turn/zero-work", () => (isRecorded ? NO_RESULT : host.turn(fixture("silent")))],
    ["turn/approval", approval],
    ["turn/hang", interrupt],
    ["shutdown", () => host.call("shutdown")],
    ["deltas/grammar", () => demand(host.violations.length === 0, host.violations.join("\n"))],
  ]);
}
