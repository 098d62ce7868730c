import * as Schema from "effect/Schema"

/** The hosts whose settings AWR can edit. */
export const Host = Schema.Literal("codex", "claude")
export type Host = typeof Host.Type

export const hostNames: Record<Host, string> = { codex: "Codex", claude: "Claude Code" }

export const trustAdvice: Record<Host, string> = {
  codex:
    "Codex silently skips hooks until you trust them: start codex here, trust the project, then approve AWR's hooks under /hooks.",
  claude: "Start claude in the project's root, trust the folder and approve the MCP server awr. /hooks lists the hooks."
}
