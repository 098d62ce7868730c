// The hosts whose settings AWR can edit. Each also has a folder in layers/hosts.
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"

export const knownHosts = {
  codex: { title: "Codex", conversationVariable: "CODEX_THREAD_ID" },
  claude: { title: "Claude Code", conversationVariable: "CLAUDE_CODE_SESSION_ID" },
  gemini: { title: "Gemini CLI", presenceVariable: "GEMINI_CLI" },
  copilot: { title: "Copilot CLI", conversationVariable: "COPILOT_AGENT_SESSION_ID" },
  opencode: { title: "OpenCode", conversationVariable: "OPENCODE_SESSION_ID", presenceVariable: "OPENCODE" },
  cursor: { title: "Cursor", conversationVariable: "CURSOR_CONVERSATION_ID", presenceVariable: "CURSOR_AGENT" }
} satisfies Record<string, HostFacts>

export interface HostFacts {
  readonly title: string
  /** In an agent's shell, this names its conversation. */
  readonly conversationVariable?: string
  /** This is set there even when no conversation is named. */
  readonly presenceVariable?: string
}

export const Host = Schema.Literal(...Struct.keys(knownHosts))
export type Host = typeof Host.Type
