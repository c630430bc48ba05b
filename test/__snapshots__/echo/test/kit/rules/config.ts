// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// The rules that need a probe, to see what reached the agent.
import { isDeepStrictEqual } from "node:util";
import type { Dictionary } from "../../../src/runtime/values.js";
import type { ThreadRef } from "../client.js";
import { demand, skip } from "../results.js";
import { open } from "./rule.js";
import type { Rule, Run } from "./rule.js";

type Seen = { env: Dictionary; tools: string[] };

const applies = ({ session }: Run): unknown => session.probe;
const toolsNamed = (names: string[]): object[] =>
  names.map((name) => ({ name, description: "A probe.", inputSchema: { type: "object" } }));

/** Starts a thread with the first set of tools, changes to the last, and looks after a turn. */
async function observe(
  run: Run,
  id: string,
  first: string[],
  last: string[] = first,
): Promise<Seen> {
  const { client, session, capabilities } = run;
  const threadId = `thr_${id.replace(/\W/g, "_")}`;
  const envVars = {
    ...run.options.envVars,
    BB_THREAD_ID: threadId,
    BB_CONFORMANCE_PROBE: "session-config",
  };
  const options = { ...run.options, envVars };
  let thread: ThreadRef = await open(run, "start", {
    threadId,
    options,
    dynamicTools: toolsNamed(first),
  });
  try {
    const dynamicTools = toolsNamed(last);
    if (first !== last) {
      await client.turn(thread, { input: session.promptInput, options });
      const isLive = capabilities.sessionConfig?.dynamicTools === "live";
      if (!isLive) thread = await open(run, "resume", { ...thread, options, dynamicTools });
    }
    await client.turn(thread, { input: session.promptInput, options, dynamicTools });
    return (await session.probe?.observe(thread)) ?? skip("there is no probe");
  } finally {
    await client.stop(thread, "release");
  }
}

function toolRule(id: string, first: string[], last: string[] = first): Rule {
  return {
    id,
    applies,
    async check(run) {
      if (first !== last && run.capabilities.sessionConfig?.dynamicTools === "fixed")
        skip("the tools are fixed");
      const { tools } = await observe(run, id, first, last);
      demand(isDeepStrictEqual(tools, last), `the agent has the tools [${tools}], not [${last}]`);
    },
  };
}

export const configRules: Rule[] = [
  {
    id: "config/env-reaches-agent",
    applies,
    async check(run) {
      const { env } = await observe(run, "env", []);
      demand(
        env.BB_THREAD_ID === "thr_env" && env.BB_CONFORMANCE_PROBE === "session-config",
        "envVars did not reach the agent",
      );
    },
  },
  toolRule("config/tools-at-start", ["probe_a"]),
  toolRule("config/tools-added-after-empty-start", [], ["probe_a"]),
  toolRule("config/tools-change-applies", ["probe_a"], ["probe_b"]),
  toolRule("config/tools-removed", ["probe_a"], []),
];
