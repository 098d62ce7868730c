// What the hooks remember of a host's conversation.
import * as Schema from "effect/Schema"
import { Declined } from "../handoff/timing.ts"
import { MaybeSession } from "../ids.ts"

export const Client = Schema.Literal("codex", "claude", "kimi", "generic")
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
  refusal: Schema.NullOr(Declined)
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

/** One delivery from a host, in terms that do not depend on which host it is. */
export interface HookEvent {
  readonly name: string
  readonly kind: "start" | "prompt" | "before_compaction" | "compacted" | "pause" | "end" | "other"
  readonly conversation: string
  readonly model?: string
  /** For `start`: it follows a compaction whose own event is still to come. */
  readonly early: boolean
  /** Whether the host would pass context from this event to its model. */
  readonly takesContext: boolean
  /** A measurement of the compaction, if the host attached one. */
  readonly measurement?: unknown
}

/** A prompt is the fallback: it carries the context only if no earlier event could. */
export const wantsContext = (conversation: Conversation, { kind, takesContext }: HookEvent) =>
  takesContext && (kind !== "prompt" || conversation.context === "missing")

export const afterEvent = (conversation: Conversation, event: HookEvent): Conversation => {
  const { context, compactions } = conversation
  const alive = { ...conversation, ended: event.kind === "end" }
  const given = wantsContext(conversation, event)
  switch (event.kind) {
    case "start":
      return {
        ...alive,
        context: !given ? "missing" : event.early ? "early" : "given"
      }
    case "compacted":
      return { ...alive, compactions: compactions + 1, context: given || context === "early" ? "given" : "missing" }
    case "before_compaction":
      return { ...alive, context: context === "early" ? "given" : context }
    default:
      return { ...alive, context: given ? "given" : context }
  }
}

export const observedCompactions = ({ compactions, context }: Conversation) => compactions + Number(context === "early")
