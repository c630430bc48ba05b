# The preset, held to the schema of the installed Codex.
# First: codex app-server generate-json-schema --out schema
extends: codex-app-server
events: [./schema/ServerNotification.json, ./schema/ServerRequest.json]
