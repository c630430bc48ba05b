import { Ajv } from "ajv";
import type { Dictionary } from "../../runtime/values.js";
import schema from "./wire.schema.json" with { type: "json" };

const ajv = new Ajv({ strict: true, inlineRefs: false, code: { optimize: false } }).addSchema(
  schema,
  "wire",
);

/** Why `value` does not fit one of the wire schema's definitions, if it does not. */
export function misfit(definition: string, value: unknown): string | undefined {
  const validate = ajv.getSchema(`wire#/definitions/${definition}`);
  if (!validate) throw new Error(`The wire schema has no ${definition}.`);
  if (validate(value)) return undefined;
  const [error] = validate.errors ?? [];
  return `${error?.instancePath} ${error?.message} ${JSON.stringify(error?.params)}`.trim();
}

/** A response does not name its method, so its result is checked by the request's. */
export function resultMisfit(method: string, result: unknown): string | undefined {
  const definition = `${method.replace(/\/(\w)/g, (_, letter: string) => letter.toUpperCase())}Result`;
  return definition in schema.definitions ? misfit(definition, result) : undefined;
}

/** The limits that a JSON Schema cannot state. */
export function limitMisfit({
  presentation,
  item,
  payload = item?.payload,
}: Dictionary): string | undefined {
  if (presentation?.detail?.length > 280) return "a detail is longer than 280";
  return Buffer.byteLength(JSON.stringify(payload) ?? "") > 64 * 1024
    ? "a payload is larger than 64 KiB"
    : undefined;
}
