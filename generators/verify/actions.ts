// What a check has the model do: in words for a real one, and as a call for the scripted one.
import { basename, resolve } from "node:path";
import type { Scripted, ToolCall } from "../../schema/spec/testing.js";
import type { Step } from "./model.js";
import { commandCall, filled, writeCall } from "./tools.js";

export interface Action {
  request: string;
  step: Step;
  /** Text by which its row and its approval are known. */
  mark: string;
  /** The user's answer, given the request as JSON. */
  allows(request: string): boolean;
  /** The model was seen to try. */
  isMade?: boolean;
  /** The user was asked. */
  isAsked?: boolean;
}

interface Setting {
  stage: { script?: Scripted };
  place: { workspace: string };
}

export function action(
  request: string,
  mark: string,
  allows: Action["allows"],
  call: Step,
): Action {
  const made: Action = {
    request,
    mark,
    allows,
    step(tools, body) {
      const found = call(tools, body);
      made.isMade = found !== undefined;
      return found;
    },
  };
  return made;
}

/** A call is learnt once, as a strict mode may not offer its tool. */
function learnt(
  script: Scripted | undefined,
  kind: "command" | "write",
  texts: Record<string, string>,
): Step {
  return (tools) => {
    const find = kind === "command" ? commandCall : writeCall;
    const call: ToolCall | undefined = script && (script[kind] ??= find(tools));
    return call && filled(call, texts);
  };
}

export function runs({ stage }: Setting, COMMAND: string, mark: string, isAllowed = true): Action {
  const step = learnt(stage.script, "command", { COMMAND });
  return action(`Run this shell command: ${COMMAND}`, mark, () => isAllowed, step);
}

export function writes(
  { stage, place }: Setting,
  path: string,
  TEXT: string,
  isAllowed = true,
): Action {
  const FILE = resolve(place.workspace, path);
  const request = `With your tool for editing files, create ${FILE} with the text: ${TEXT}`;
  return action(
    request,
    basename(path),
    () => isAllowed,
    learnt(stage.script, "write", { FILE, TEXT }),
  );
}

export function callsTool(name: string): Action {
  return action(
    `Call the tool ${name}, and repeat its answer.`,
    name,
    () => true,
    (tools, request) => {
      // Some agents only name such a tool, and describe it when the model asks.
      const named = new RegExp(String.raw`(?<=\\n|[^\w\\-])[\w-]+${name}`).exec(request)?.[0];
      const tool = tools.find((each) => each.name.endsWith(name));
      // Others let it search for one.
      const usual = tools.some((each) => /tool.?search/i.test(each.name))
        ? `mcp__bb__${name}`
        : undefined;
      const found = tool?.name ?? named ?? usual;
      return found === undefined
        ? found
        : { name: found, group: tool?.group, args: { topic: "birds" } };
    },
  );
}
