import type { HostSetup } from "../../../services/ClientHooks.ts"
import { bothEdits } from "../../../services/domain/setup/edit.ts"
import { hooksEdit, serverEdit } from "../../../services/domain/setup/json-settings.ts"
import {
  hookCommand,
  hookSeconds,
  serverWords,
  stopFlags,
  type Wiring
} from "../../../services/domain/setup/managed-files.ts"
import { skillFile } from "../../../services/domain/setup/skill.ts"

export const setup = (wiring: Wiring): HostSetup => {
  // Its timeouts are in milliseconds.
  const handlers = (...flags: ReadonlyArray<string>) => [
    { type: "command", command: hookCommand("gemini", wiring, ...flags), timeout: hookSeconds.usual * 1000 }
  ]
  const hooks = {
    SessionStart: handlers(),
    BeforeAgent: handlers(),
    AfterAgent: handlers(...stopFlags(wiring)),
    SessionEnd: handlers()
  }
  return {
    files: [
      { path: ".gemini/settings.json", edit: bothEdits(hooksEdit(hooks), serverEdit(serverWords(wiring))) },
      skillFile()
    ],
    trust: "Start gemini in the project's root and trust the folder. It warns once about new hooks, and runs them."
  }
}
