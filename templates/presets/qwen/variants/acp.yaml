# The same agent, through the Agent Client Protocol.
extends: acp-agent
provider: { composerActions: [plan] }
agent: { command: qwen, args: [--acp] }
