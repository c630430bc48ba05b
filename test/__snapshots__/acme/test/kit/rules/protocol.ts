// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// The rules that need no session. The first four come before the handshake on purpose.
import { demand } from "./results.js";
import type { Rule, Run } from "./rule.js";
import { resultMisfit } from "./wire-schema.js";

const UNKNOWN_METHOD = -32601;

const probeAlive = ({ client }: Run): Promise<unknown> =>
  client.request("bb/conformance/alive-probe", {});

async function refusedWith(
  { client }: Run,
  code: number,
  method: string,
  params: object,
): Promise<void> {
  const { error } = await client.request(method, params);
  demand(
    error?.code === code,
    `${method} must get the error ${code}, and got ${error?.code ?? "a result"}`,
  );
}

async function answeredIfDeclared(
  run: Run,
  isDeclared: unknown,
  method: string,
  params: object,
): Promise<void> {
  if (isDeclared) await run.client.call(method, params);
  else await refusedWith(run, UNKNOWN_METHOD, method, params);
}

export const protocolRules: Rule[] = [
  {
    id: "rpc/unknown-method",
    check: (run) =>
      refusedWith(run, UNKNOWN_METHOD, "bb/conformance/definitely-unknown-method", {}),
  },
  { id: "rpc/invalid-params", check: (run) => refusedWith(run, -32602, "thread/stop", {}) },
  {
    id: "rpc/non-json-ignored",
    async check(run) {
      run.client.connection.send("this is { not json");
      await probeAlive(run);
    },
  },
  {
    id: "rpc/response-not-request",
    async check(run) {
      run.client.send({ id: 999999, result: {} });
      await probeAlive(run);
      demand(!run.client.messages.some(({ id }) => id === 999999), "a response was answered");
    },
  },
  {
    id: "handshake/initialize",
    async check(run) {
      const result = await run.client.initialize();
      run.capabilities = result?.capabilities ?? {};
      const problem = resultMisfit("initialize", result);
      demand(!problem, `the result must say protocol 2 and grammar 3: ${problem}`);
    },
  },
  {
    id: "config/session-config-declared",
    check({ capabilities: { sessionConfig } }) {
      demand(
        sessionConfig?.dynamicTools && sessionConfig.skills,
        "sessionConfig must state dynamicTools and skills",
      );
    },
  },
  {
    id: "skills/configure-declared",
    check: (run) =>
      answeredIfDeclared(run, run.capabilities.skills?.configure, "skills/configure", {
        roots: [],
      }),
  },
  {
    id: "commands/list-declared",
    check: (run) =>
      answeredIfDeclared(run, run.capabilities.commands?.list, "commands/list", {
        cwd: run.session.cwd,
      }),
  },
];
