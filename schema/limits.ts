/** Far above real use: the largest preset is about 12 KB. */
export const LIMITS = {
  specBytes: 1024 * 1024,
  /** A JSON Schema that `events` names. */
  schemaBytes: 16 * 1024 * 1024,
  bases: 16,
  nesting: 64,
  /** Keys too, with every alias expanded. */
  values: 100_000,
  expressionLength: 4000,
  expressionNesting: 100,
} as const;
