# yaml-language-server: $schema=./provider.schema.json
# Any agent that speaks the Agent Client Protocol, on bb's own ACP bridge.
specVersion: 1

provider:
  id: acp-agent
  name: ACP Agent
  # bb's ACP bridge enforces these two, and refuses auto.
  permissionModes: [accept-edits, full]

# Put in the command that starts your agent in its ACP mode. No dialect is needed.
agent:
  transport: acp
  command: my-agent
  args: [--acp]
