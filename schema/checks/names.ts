const BUNDLED_PLUGINS = new Set(
  `provider-acp provider-claude-code provider-codex provider-pi provider-retry github docs memory
  tasks secrets connect workflows automations navigation drafts browser diagnostics environment
  file guide help machine marketplace plugin project prompt-history provider server settings skill
  status terminal theme thread updates voice`.split(/\s+/),
);

export function isReservedPluginId(pluginId: string): boolean {
  return pluginId.startsWith("bb--") || BUNDLED_PLUGINS.has(pluginId);
}

export function isReservedProviderId(id: string): boolean {
  return id.startsWith("bb--") || BUNDLED_PLUGINS.has(`provider-${id}`);
}

/** Some of bb's glyphs. The set changes, so a name outside it is only a warning. */
export const GLYPHS: string[] =
  `AlertCircle AlertTriangle Archive Beaker BookOpen Bot Brain Browser Bug ChartColumn Check
  CircleCheck CircleQuestion CircleX Clock Cloud Code Copy Download Edit EditFile ElectricPlugs Eye
  File FileDiff FileText Folder FolderOpen Fork GitBranch GitMerge GitPullRequest Github Globe Info
  Layers ListTodo Lock MessageQuestion MessageSquare Play Puzzle Repeat Search SecurityCheck
  Settings Star Target Terminal Toolbox Trash2 UserRound Workflow Zap`.split(/\s+/);
