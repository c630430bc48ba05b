export const SPEC_FILE = "provider.yaml";
export const LOCK_FILE = "provider.lock.json";
export const MANIFEST_FILE = "package.json";
