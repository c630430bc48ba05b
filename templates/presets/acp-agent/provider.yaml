# yaml-language-server: $schema=./provider.schema.json
# Any agent that speaks the Agent Client Protocol.
specVersion: 1
provider: { id: acp-agent, name: ACP Agent }
agent:
  transport: acp
  # Put in the command that starts your agent in its ACP mode. No dialect is needed.
  command: my-agent
  args: [--acp]
