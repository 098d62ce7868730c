import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { hashOf } from "../../../services/domain/hash.ts"
import { type Client, type Conversation, newConversation } from "../../../services/domain/hosts/conversations.ts"
import { put } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { identify } from "../caller.ts"

export const conversationOf = Effect.fnUntraced(function* (id: string, client: Client) {
  const { checkout } = yield* Workspace
  return Option.getOrElse(yield* (yield* Journal).get("conversation", id), () => newConversation(id, client, checkout))
})

/** Records a conversation's new state, if it has one. */
export const keepConversation = Effect.fnUntraced(function* (before: Conversation, after: Conversation, why: string) {
  if (hashOf(before) === hashOf(after)) return
  yield* (yield* Journal).record({
    event_type: "client.observed",
    summary: `${after.client}: ${why}`,
    importance: "low",
    puts: [put("conversation", after)]
  })
})

/** The conversation's caller is the one that its shell would be, so a named agent still comes first. */
export const callerIn = (conversation: string) =>
  Effect.flatMap(Workspace, ({ identity }) => identify(identity.agent ? {} : { conversation }))
