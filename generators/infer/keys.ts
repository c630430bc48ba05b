// Takes keys out of transcripts before anything is learnt from them, so that none reaches a draft.
import { isSecretName, secretsIn } from "../../templates/runtime/secrets.js";
import type { TraceRecord } from "../../templates/runtime/trace.js";
import { parseJson } from "../../templates/runtime/values.js";
import { LOOKS_SECRET, withoutSecrets } from "../run/scrub.js";
import type { Transcript } from "../run/transcripts.js";
import { leavesOf } from "./lines/fields.js";

const PLACEHOLDER = "YOUR_KEY";
/** As --auth-type, whose value says how to sign in. */
const NAMES_A_WAY = /auth.?(type|mode|method)$/i;

function namedIn(record: TraceRecord): [string, unknown][] {
  if ("in" in record)
    return leavesOf(parseJson(record.in)).map(({ path, value }) => [path.at(-1) ?? "", value]);
  if (!("spawn" in record)) return [];
  return record.spawn.flatMap((arg, at): [string, string][] => {
    const flag = record.spawn[at - 1] ?? "";
    const pairs = [...arg.matchAll(/([\w.-]+)"?(?:=|: ?)(?=(.*))/g)];
    const given = pairs.map(([, name = "", rest = ""]): [string, string] => [
      name,
      rest.replace(/^["']|["'&].*/g, ""),
    ]);
    const isValue =
      /^-[^=]*$/.test(flag) && !arg.startsWith("-") && (!isSecretName(flag) || !/\s/.test(arg));
    return [[isValue ? flag : "", arg], ...given];
  });
}

export function withoutKeys(transcripts: Transcript[]): Transcript[] {
  const records = transcripts.flatMap(({ lines }) => lines.map(({ record }) => record));
  const texts = records.flatMap((record) => Object.values(record).flat().map(String));
  const values = [
    ...secretsIn(records.flatMap(namedIn).filter(([name]) => !NAMES_A_WAY.test(name))).keys(),
    ...texts.flatMap((text) => text.match(LOOKS_SECRET) ?? []),
  ];
  if (values.length === 0) return transcripts;
  const clean = withoutSecrets(records, new Map(values.map((value) => [value, PLACEHOLDER])));
  let at = 0;
  return transcripts.map(({ file, lines }) => ({
    file,
    lines: lines.map(({ line, record }) => ({ line, record: clean[at++] ?? record })),
  }));
}
