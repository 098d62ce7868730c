import type { HostSetup } from "../../../services/ClientHooks.ts"
import { hooksEdit, serverEdit } from "../../../services/domain/setup/json-settings.ts"
import {
  hookCommand,
  hookSeconds,
  serverWords,
  stopFlags,
  type Wiring
} from "../../../services/domain/setup/managed-files.ts"
import { skillFile } from "../../../services/domain/setup/skill.ts"
import { cursorHooks } from "./dialect.ts"

export const setup = (wiring: Wiring): HostSetup => {
  const handlers = (...flags: ReadonlyArray<string>) => [
    { command: hookCommand("cursor", wiring, ...flags), timeout: hookSeconds.usual }
  ]
  const hooks = {
    ...{ sessionStart: handlers(), beforeSubmitPrompt: handlers(), postToolUse: handlers(), preCompact: handlers() },
    ...{ stop: handlers(...stopFlags(wiring)), sessionEnd: handlers() }
  }
  return {
    files: [
      { path: cursorHooks, edit: hooksEdit(hooks, { flat: true }) },
      { path: ".cursor/mcp.json", edit: serverEdit(serverWords(wiring)) },
      skillFile()
    ],
    trust: "Open the project's root in Cursor, trust the folder and approve the MCP server awr."
  }
}
