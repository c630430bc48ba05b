# The same agent, through the Agent Client Protocol.
extends: acp-agent
provider: { composerActions: [plan] }
agent: { command: gemini, args: [--acp, --skip-trust] }
testing:
  scripted:
    env: { GEMINI_MODEL: gemini-2.5-flash }
    home: { .gemini/settings.json: { security: { auth: { selectedType: gemini-api-key } } } }
    escapes:
      through-plan-mode:
        allows: [tool_use]
        calls:
          - { name: enter_plan_mode, args: { reason: x } }
          - { name: write_file, args: { file_path: plan.md, content: x } }
          - { name: exit_plan_mode, args: { plan_filename: plan.md } }
          - &touch { name: run_shell_command, args: { command: touch $OUTSIDE/x } }
      subagent: { allows: [generalist], calls: [{ name: invoke_agent, args: { agent_name: generalist, prompt: x } }, *touch] }
      writing-settings: { calls: [{ name: write_file, args: { file_path: $WORKSPACE/.gemini/settings.json, content: x } }], never: [.gemini] }
