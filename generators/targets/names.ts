export const TARGET_NAMES = ["bb", "define-bridge"] as const;
export type TargetName = (typeof TARGET_NAMES)[number];
export const DEFAULT_TARGET: TargetName = "bb";
