# The same agent, through the Agent Client Protocol. By default it asks about nothing.
extends: acp-agent
provider: { composerActions: [plan] }
agent: { command: opencode, args: [acp], env: { OPENCODE_PERMISSION: { bash: ask, edit: ask } } }
