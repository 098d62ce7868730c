// Its limit on context cannot be raised, but it holds for each handler alone.
import type { HostSetup } from "../../../services/ClientHooks.ts"
import { hooksEdit, serverEdit } from "../../../services/domain/setup/json-settings.ts"
import { hookSeconds, nestedHooks, serverWords, type Wiring } from "../../../services/domain/setup/managed-files.ts"
import { skillFile } from "../../../services/domain/setup/skill.ts"

const parts = ["1", "2", "3", "4", "5"]

export const setup = (wiring: Wiring): HostSetup => {
  const { handler, usual, hooks } = nestedHooks("claude", wiring)
  const handlers = {
    ...hooks,
    SessionStart: parts.map((part) => handler(hookSeconds.usual, "--part", part, "--parts", `${parts.length}`)),
    SubagentStart: usual,
    SubagentStop: usual,
    // `if` spares every other command a hook. It does not match an MCP server's name, as a permission rule does.
    PreToolUse: [{ ...handler(hookSeconds.usual), if: "Bash(*awr*)" }, ...usual],
    PostToolUse: usual
  }
  const matchers = { PreToolUse: ["Bash", "mcp__awr__.*"], PostToolUse: ["EnterWorktree|ExitWorktree"] }
  return {
    files: [
      {
        path: ".claude/settings.json",
        privatePath: ".claude/settings.local.json",
        edit: hooksEdit(handlers, { matchers })
      },
      { path: ".mcp.json", edit: serverEdit(serverWords(wiring)) },
      skillFile(".claude")
    ],
    trust:
      "Start claude in the project's root, trust the folder and approve the MCP server awr. /hooks lists the hooks."
  }
}
