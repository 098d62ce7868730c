// How the hosts differ. They share the names of the events and of the input fields.
import type { Client } from "../../services/domain/hosts/conversations.ts"

export interface Dialect {
  /** The events whose output reaches the model. Context on any other makes the real hosts fail the hook. */
  readonly contextEvents: ReadonlyArray<string>
  /** What one handler may return, unless its installation says more. */
  readonly limit: { readonly bytes?: number; readonly characters?: number }
  readonly restartsBeforePostCompact?: true
  readonly withContext: (event: string, context: string) => string
  readonly withoutContext: string
  /** The host shows the user a `systemMessage` in the JSON answer, and not the stderr of a hook that succeeds. */
  readonly showsMessages?: true
}

const asJson: Dialect["withContext"] = (hookEventName, additionalContext) =>
  JSON.stringify({ continue: true, hookSpecificOutput: { hookEventName, additionalContext } })

const native = {
  contextEvents: ["SessionStart", "UserPromptSubmit"],
  withContext: asJson,
  withoutContext: "",
  showsMessages: true
} as const

export const dialects: Record<Client, Dialect> = {
  codex: { ...native, limit: { bytes: 10_000 } },
  claude: { ...native, limit: { characters: 10_000 }, restartsBeforePostCompact: true },
  kimi: {
    contextEvents: ["UserPromptSubmit"],
    limit: {},
    withContext: (_event, context) => context,
    withoutContext: ""
  },
  generic: {
    contextEvents: ["SessionStart", "PostCompact", "UserPromptSubmit"],
    limit: {},
    withContext: asJson,
    withoutContext: JSON.stringify({ continue: true })
  }
}
