// The hosts whose settings AWR can edit. Each also has a folder in layers/hosts.
import * as Schema from "effect/Schema"

export const Host = Schema.Literal("codex", "claude", "gemini", "copilot", "opencode", "cursor")
export type Host = typeof Host.Type

export const knownHosts: Readonly<Record<Host, HostFacts>> = {
  codex: { title: "Codex", conversationVariable: "CODEX_THREAD_ID" },
  claude: { title: "Claude Code", conversationVariable: "CLAUDE_CODE_SESSION_ID" },
  gemini: { title: "Gemini CLI", presenceVariable: "GEMINI_CLI" },
  copilot: { title: "Copilot CLI", conversationVariable: "COPILOT_AGENT_SESSION_ID" },
  opencode: { title: "OpenCode", conversationVariable: "OPENCODE_SESSION_ID", presenceVariable: "OPENCODE" },
  cursor: { title: "Cursor", conversationVariable: "CURSOR_CONVERSATION_ID", presenceVariable: "CURSOR_AGENT" }
}

interface HostFacts {
  readonly title: string
  /** In an agent's shell, this names its conversation. */
  readonly conversationVariable?: string
  /** This is set there even when no conversation is named. */
  readonly presenceVariable?: string
}

/** OpenCode tells its MCP servers nothing, so AWR's plugin adds the conversation's ID to each call under this name. */
export const conversationArgument = "_conversation"
