import type { HostSetup } from "../../../services/ClientHooks.ts"
import { hooksEdit } from "../../../services/domain/setup/json-settings.ts"
import { hookSeconds, nestedHooks, serverWords, type Wiring } from "../../../services/domain/setup/managed-files.ts"
import { skillFile } from "../../../services/domain/setup/skill.ts"
import { codexConfigEdit } from "./config.ts"

export const setup = (wiring: Wiring): HostSetup => {
  const { handler, hooks } = nestedHooks("codex", wiring)
  // The limit counts four bytes as one, and Codex warns about it on events that carry no context.
  const raised = [{ ...handler(hookSeconds.usual, "--max-bytes", "64000"), additionalContextLimit: 16_000 }]
  return {
    files: [
      {
        path: ".codex/hooks.json",
        edit: hooksEdit({
          ...hooks,
          SessionStart: raised,
          UserPromptSubmit: raised,
          Interrupt: [handler(hookSeconds.shutdown)]
        })
      },
      { path: ".codex/config.toml", edit: codexConfigEdit(serverWords(wiring), wiring.writableRoot) },
      skillFile()
    ],
    trust:
      "Codex silently skips hooks until you trust them: start codex here, trust the project, then approve AWR's hooks under /hooks.",
    readsMainCheckout: true
  }
}
