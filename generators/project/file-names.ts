export const SPEC_FILE = "provider.yaml";
export const LOCK_FILE = "provider.lock.json";
export const HOOKS_FILE = "src/hooks.ts";
export const MANIFEST_FILE = "package.json";

/** Points editors at the JSON Schema beside a spec. */
export const SCHEMA_LINE = "# yaml-language-server: $schema=./provider.schema.json";
export const OVERVIEW_FILE = "PLUGIN_OVERVIEW.md";
