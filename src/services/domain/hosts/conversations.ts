// What the hooks remember of a host's conversation.
import * as Schema from "effect/Schema"
import { Declined } from "../handoff/timing.ts"
import { MaybeSession } from "../ids.ts"
import { Texts } from "../sources/facts.ts"
import { Host } from "./known.ts"

export const Client = Schema.Literal(...Host.literals, "kimi", "generic")
export type Client = typeof Client.Type

/** Its ID is the host's own. */
export const Conversation = Schema.Struct({
  id: Schema.String,
  client: Client,
  checkout: Schema.String,
  /** Set by `client bind`. Otherwise the conversation follows the work that it started. */
  session_id: MaybeSession,
  ended: Schema.Boolean,
  /** `early` is given for a compaction whose own event is still to come. */
  context: Schema.Literal("missing", "given", "early"),
  compactions: Schema.Number,
  refusal: Schema.NullOr(Declined),
  /** The host's process, which may go on to other conversations. */
  process: Schema.optional(Schema.String),
  /** The names given to its subagents that are running. */
  subagents: Schema.optional(Texts),
  /** The saves after which it has been reminded, and sent back, so that each happens once. */
  reminded: Schema.optional(Schema.String),
  sent_back: Schema.optional(Schema.String)
})
export type Conversation = typeof Conversation.Type

export const newConversation = (id: string, client: Client, checkout: string): Conversation => ({
  id,
  client,
  checkout,
  session_id: null,
  ended: false,
  context: "missing",
  compactions: 0,
  refusal: null
})

export type HookKind =
  | "start"
  | "prompt"
  | "before_tool"
  | "after_tool"
  | "before_compaction"
  | "compacted"
  | "pause"
  | "end"
  | "subagent_start"
  | "subagent_stop"
  | "other"

/** One delivery from a host, in terms that do not depend on which host it is. */
export interface HookEvent {
  readonly name: string
  readonly kind: HookKind
  readonly conversation: string
  readonly model?: string
  /** For `start`: it follows a compaction whose own event is still to come. */
  readonly early: boolean
  /** For `start`: the host sends the first prompt at the same time, which may bring the context first. */
  readonly racesPrompt?: boolean
  /** Whether the host would pass context from this event to its model. */
  readonly takesContext: boolean
  /** For `pause`: the host can be told to go on, and is not going on because a hook said so. */
  readonly canSendBack?: boolean
  /** The host does not say when it compacts, so any prompt may follow a loss. */
  readonly mayFollowLoss?: boolean
  readonly process?: string | undefined
  /** The name of the subagent that it comes from. */
  readonly subagent?: string | undefined
  /** For `pause`: the host says that nothing is running in the background. */
  readonly isIdle?: boolean
  /** For `before_tool`: the call is an `awr start`. */
  readonly startsWork?: boolean
  /** A measurement of the compaction, if the host attached one. */
  readonly measurement?: unknown
}

/** A prompt or a tool's result is the fallback: it carries the context only if no earlier event could. */
export const wantsContext = (
  { context }: Conversation,
  { kind, takesContext, mayFollowLoss, racesPrompt }: HookEvent
) =>
  takesContext &&
  ((kind === "start" && !racesPrompt) ||
    kind === "compacted" ||
    context === "missing" ||
    (kind === "prompt" && mayFollowLoss === true))

export const afterEvent = (conversation: Conversation, event: HookEvent): Conversation => {
  const { context, compactions } = conversation
  const alive = {
    ...conversation,
    ended: event.kind === "end",
    ...(event.process && { process: event.process }),
    // A subagent may be killed without a word, but none outlives its host or runs while that is idle.
    ...((event.kind === "end" || event.isIdle || (event.kind === "start" && !event.early)) &&
      conversation.subagents && { subagents: [] })
  }
  const others = conversation.subagents?.filter((name) => name !== event.subagent) ?? []
  const given = wantsContext(conversation, event)
  switch (event.kind) {
    case "start":
      return {
        ...alive,
        context: !given && !event.racesPrompt ? "missing" : event.early ? "early" : "given"
      }
    case "compacted":
      return { ...alive, compactions: compactions + 1, context: given || context === "early" ? "given" : "missing" }
    case "subagent_start":
      return { ...conversation, subagents: [...others, event.subagent ?? ""] }
    case "subagent_stop":
      return { ...conversation, subagents: others }
    case "before_compaction":
      return { ...alive, context: context === "early" ? "given" : context }
    default:
      return { ...alive, context: given ? "given" : context }
  }
}

export const observedCompactions = ({ compactions, context }: Conversation) => compactions + Number(context === "early")
