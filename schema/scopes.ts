// Which names an expression can read, for each place in the spec that takes one.
import { isRecord } from "../templates/runtime/values.js";
import type { Catalog } from "./events/catalog.js";
import type { Path } from "./problem.js";
import { allRows, eventOf } from "./rows.js";
import { VERBS, verbs } from "./spec/dialect.js";
import type { JsonSchema, Row, Spec } from "./spec/index.js";
import { TRANSPORTS } from "./spec/transports.js";

/** Each name with the shape of its value, as far as that is known. */
export type Names = Record<string, JsonSchema>;

export interface Site {
  path: Path;
  value: unknown;
  names: Names;
  isArguments?: boolean;
}

const ANY: JsonSchema = {};

function closed(names: Iterable<string>, known: Names = {}): JsonSchema {
  const properties = { ...Object.fromEntries([...names].map((name) => [name, ANY])), ...known };
  return { properties, additionalProperties: false };
}

const fields = (names: string, known?: Names): JsonSchema => closed(names.split(" "), known);

const SESSION = fields("id resumeId forkOf forkAt threadId cwd skills skillRoots");
const OPTIONS = fields(
  "permissionMode model reasoningLevel serviceTier promptMode instructions writeRoots provider",
);
const PROMPT = fields("text images files compact");
const RESULT = closed(Object.keys(verbs.result.unwrap().shape));
const OUTPUT = fields("code text stderr lines json");
const EVENTS = {
  text: fields("text"),
  stderr: fields("text"),
  exit: fields("code signal stderr error"),
  answer: fields("request params result"),
  error: fields("request params code message data status"),
};
const MCP = fields("url token");

export function sitesOf(spec: Spec, catalog?: Catalog): Site[] {
  const visible = Object.entries(spec.settings).filter(([, setting]) => !setting.secret);
  const settings = closed(visible.map(([name]) => name));
  const everywhere: Names = {
    session: SESSION,
    options: OPTIONS,
    settings,
    vars: ANY,
    kept: ANY,
    uid: ANY,
  };
  const request: Names = {
    settings,
    threadId: ANY,
    projectId: ANY,
    model: ANY,
    permissionMode: ANY,
    promptMode: ANY,
    actions: ANY,
  };
  return [
    { path: ["provider", "providerOptions"], value: spec.provider.providerOptions, names: request },
    ...agentSites(spec, everywhere),
    ...recipeSites(spec),
    ...rowSites(spec, { ...everywhere, mcp: MCP, running: ANY }, catalog),
    ...Object.entries(spec.tools).map(([name, value]) => ({
      path: ["tools", name],
      value,
      names: { ...everywhere, input: ANY, result: RESULT },
    })),
    ...Object.entries(spec.extensions).map(([name, { presentation, item = ANY }]) => ({
      path: ["extensions", name, "presentation"],
      value: presentation,
      names: { ...everywhere, payload: item },
    })),
    ...Object.entries(spec.bbTools).flatMap(
      ([name, { result, parameters, presentation }]): Site[] => [
        {
          path: ["bbTools", name, "result"],
          value: result,
          names: { settings, input: parameters },
        },
        { path: ["bbTools", name, "presentation"], value: presentation, names: {} },
      ],
    ),
  ].filter((site) => site.value !== undefined);
}

function agentSites({ agent }: Spec, everywhere: Names): Site[] {
  const launch: Names = {
    ...everywhere,
    files: closed(Object.keys(agent.files ?? {})),
    attachments: ANY,
    mcp: MCP,
    ...(agent.transport === "http" && { server: fields("secret port") }),
    ...(TRANSPORTS[agent.transport].isPerTurn && { prompt: PROMPT }),
  };
  const message: Names = { ...everywhere, mcp: MCP };
  return [
    { path: ["agent", "args"], value: agent.args, names: launch, isArguments: true },
    { path: ["agent", "env"], value: agent.env, names: launch },
    { path: ["agent", "files"], value: agent.files, names: launch },
    ...Object.entries(agent.send ?? {}).map(([name, value]) => ({
      path: ["agent", "send", name],
      value,
      names: name === "start" || name === "interrupt" ? message : { ...message, prompt: PROMPT },
    })),
  ];
}

function recipeSites({ recipes }: Spec): Site[] {
  const ofCommand = (recipe: unknown, path: Path, given: Names): Site[] =>
    Object.entries(isRecord(recipe) ? recipe : {}).flatMap(([key, value]): Site[] => {
      if (key === "args") return [{ path: [...path, key], value, names: given, isArguments: true }];
      if (key === "send") return [{ path: [...path, key], value, names: given }];
      if (key === "signedIn") return ofCommand(value, [...path, key], given);
      const reads = /^(list|windows|planLabel|accountEmail|status|session|if)$/.test(key);
      return reads ? [{ path: [...path, key], value, names: { output: OUTPUT } }] : [];
    });
  const onSession: Names = { cwd: ANY, sessionId: ANY, checkpoint: ANY, title: ANY };
  return Object.entries(recipes).flatMap(([name, recipe]) =>
    ofCommand(
      recipe,
      ["recipes", name],
      /^(models|health|usage|commands)$/.test(name) ? { cwd: ANY } : onSession,
    ),
  );
}

function rowSites(spec: Spec, everywhere: Names, catalog?: Catalog): Site[] {
  return allRows(spec.dialect).flatMap(({ row, path, above }) => {
    const on = (above[0] ?? row).on ?? "line";
    const event =
      on === "line"
        ? (catalog?.shapeIn({ row, above }) ?? spec.events[eventOf(spec, row, above) ?? ""] ?? ANY)
        : EVENTS[on];
    // The elements of a list in the event are known as well as the list is.
    const elementOf = ({ each }: Row): JsonSchema =>
      (catalog &&
        /^=event((?:\.\w+)+)$/
          .exec(each ?? "")?.[1]
          ?.split(".")
          .slice(1)
          .reduce<JsonSchema | undefined>((shape, key) => shape?.properties?.[key], event)
          ?.items) ||
      ANY;
    const loop = above.findLast(({ each }) => each);
    const outer: Names = { ...everywhere, event, ...(loop && { it: elementOf(loop) }) };
    const inner: Names = row.each && !row.rows ? { ...outer, it: elementOf(row) } : outer;
    const site = (key: Path, value: unknown, names: Names): Site => ({
      path: [...path, ...key],
      value,
      names,
    });
    const computed = Object.entries(row.when ?? {}).filter(([, value]) =>
      /(^|,)=/.test(String(value)),
    );
    return [
      ...computed.map(([key, value]) => site(["when", key], value, outer)),
      ...(["if", "each", "parent"] as const).map((key) => site([key], row[key], outer)),
      ...VERBS.filter((verb) => verb !== "hook").flatMap((verb) => {
        if (verb !== "approve" && verb !== "ask") return [site([verb], row[verb], inner)];
        const { reply, ...rest } = row[verb] ?? {};
        const answered = { ...inner, allowed: ANY, cancelled: ANY, answers: ANY, choices: ANY };
        return [site([verb], rest, inner), site([verb, "reply"], reply, answered)];
      }),
    ];
  });
}
