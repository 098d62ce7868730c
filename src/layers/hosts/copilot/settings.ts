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
import { copilotHooks } from "./dialect.ts"

export const setup = (wiring: Wiring): HostSetup => {
  const handlers = (...flags: ReadonlyArray<string>) => [
    { type: "command", bash: hookCommand("copilot", wiring, ...flags), timeoutSec: hookSeconds.usual }
  ]
  // With capitalised event names, its payloads have the fields of Claude Code's.
  const hooks = {
    ...{ SessionStart: handlers(), UserPromptSubmit: handlers(), PostToolUse: handlers(), PreCompact: handlers() },
    ...{ Stop: handlers(...stopFlags(wiring)), SessionEnd: handlers() }
  }
  return {
    files: [
      { path: copilotHooks, edit: hooksEdit(hooks, { flat: true }) },
      { path: ".mcp.json", edit: serverEdit(serverWords(wiring)) },
      skillFile()
    ],
    trust: "Start copilot in the project's root and trust the folder."
  }
}
