// The payloads of what a bridge asks of bb, and the meaning of the answers.
import type { Approval, Question, ToolAnswer } from "../contract/sink.js";
import { toLabel, toList } from "../values.js";
import type { Dictionary } from "../values.js";

/** The lowest limits among bb's versions. */
export const MAX_QUESTIONS = 4;
const MAX_OPTIONS = 4;

export function approvalPayload(approval: Approval): object {
  // `deny` is always offered: bb answers with it when nobody is there to ask.
  const availableDecisions = [
    "allow_once",
    ...(approval.canRemember ? ["allow_for_session"] : []),
    "deny",
  ];
  return {
    kind: "approval",
    subject: subjectOf(approval),
    reason: approval.reason ?? null,
    availableDecisions,
  };
}

function subjectOf({ place, row: { item, presentation } }: Approval): object {
  const itemId = place.id;
  if (item.type === "command") {
    const { command, cwd } = item;
    const actions = [{ type: "unknown", command }];
    return { kind: "command", itemId, command, cwd, actions, sessionGrant: null };
  }
  if (item.type === "fileChange") {
    return { kind: "file_change", itemId, writeScope: null, sessionGrant: null };
  }
  return {
    kind: "tool_use",
    itemId,
    tool: item.type === "tool" ? item.tool : item.type,
    presentation,
  };
}

/** Questions and options go by position, because bb needs them distinct and the agent's may not be. */
export function questionPayload(questions: Question[]): object {
  return {
    kind: "user_question",
    questions: questions.map(({ prompt, label, multiple, options }, index) => {
      const others = options.slice(MAX_OPTIONS).map((option) => option.label);
      return {
        id: `q${index}`,
        prompt: others.length > 0 ? `${prompt}\n\nYou can also type: ${others.join(", ")}` : prompt,
        shortLabel: label,
        multiSelect: multiple,
        allowFreeText: true,
        options:
          options.length === 0
            ? undefined
            : options.slice(0, MAX_OPTIONS).map((option, at) => ({ ...option, value: `o${at}` })),
      };
    }),
  };
}

export function readAnswers(questions: Question[], result: Dictionary): [string, string[]][] {
  return questions.map(({ id, options }, index) => {
    const answer = result.answers?.[`q${index}`];
    const selected = options.filter((_, at) => toList(answer?.selected).includes(`o${at}`));
    const typed = toLabel(answer?.freeText);
    const named = options.find((option) => option.label === typed?.trim())?.value ?? typed;
    return [id, [...selected.map((option) => option.value), ...toList(named)]];
  });
}

export function readToolAnswer(result: Dictionary): ToolAnswer {
  const contents = toList(result.contentItems);
  return {
    failed: result.success !== true,
    text: contents.flatMap((content) => content?.text ?? []).join("\n"),
    imageUrls: contents.flatMap((content) => content?.imageUrl ?? []),
  };
}
