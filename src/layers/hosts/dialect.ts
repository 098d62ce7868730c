// How a host's hooks differ from Claude Code's, whose names for events and fields most of them share.
import type { Launch } from "../../services/Workspace.ts"
import type { HookKind } from "../../services/domain/hosts/conversations.ts"

export type HookFields = Readonly<Record<string, unknown>>

export interface Dialect {
  /** Its own names for events. */
  readonly events?: Readonly<Record<string, HookKind>>
  /** Gives its payload the common fields. */
  readonly translate?: (payload: HookFields) => HookFields
  /** The events whose output reaches the model. Context on any other makes the real hosts fail the hook. */
  readonly contextEvents: ReadonlyArray<string>
  /** What one handler may return, unless its installation says more. */
  readonly limit: { readonly bytes?: number; readonly characters?: number }
  readonly restartsBeforePostCompact?: true
  /** The `source` of a SessionStart whose hooks run at the same time as those of the first prompt. */
  readonly startBesidePrompt?: string
  /** Its subagents are given names through the hooks. Those of any other host are ignored. */
  readonly namesSubagents?: true
  /** Every prompt carries the context, as it must where no event shows a compaction. */
  readonly repeatsContext?: true
  readonly withContext: (event: string, context: string) => string
  readonly withoutContext: string
  /** The answer to a stop that makes the agent go on. */
  readonly sendBack?: (reason: string) => string
  /** The host shows the user a `systemMessage` in the JSON answer, and not the stderr of a hook that succeeds. */
  readonly showsMessages?: true
  /** The variables of a hook that name the host's process, and the folder that it was started in. */
  readonly variables?: { readonly process?: string; readonly project?: string }
  /** It also runs Claude Code's hooks. Its payloads are known by `sent`, and its own hooks are in `file`. */
  readonly borrowsHooks?: { readonly sent: (payload: HookFields, env: Launch["env"]) => boolean; readonly file: string }
}

export const nestedContext: Dialect["withContext"] = (hookEventName, additionalContext) =>
  JSON.stringify({ continue: true, hookSpecificOutput: { hookEventName, additionalContext } })

export const blockStop = (reason: string) => JSON.stringify({ decision: "block", reason })

export const likeClaudeCode = {
  contextEvents: ["SessionStart", "UserPromptSubmit"],
  withContext: nestedContext,
  withoutContext: "",
  sendBack: blockStop,
  showsMessages: true
} as const
