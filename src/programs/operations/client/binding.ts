// Ties a host's conversation to a session.
import * as Effect from "effect/Effect"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { type Conversation } from "../../../services/domain/hosts/conversations.ts"
import { shortKey, type Work } from "../../../services/domain/projection.ts"
import { findBranch } from "../branches.ts"
import { actingSession, findSession, identify } from "../caller.ts"
import { resumeSession } from "../resuming.ts"
import { openSession } from "../sessions.ts"
import { keepConversation } from "./conversation.ts"

interface Binding {
  readonly session?: string
  readonly from_session?: string
  readonly model?: string
}

/** Call it in a transaction. Without a session to attach or resume, it opens one, and that claims nothing. */
export const bind = Effect.fnUntraced(function* (
  conversation: Conversation,
  work: Work,
  { session, from_session, model }: Binding
) {
  const { session: present } = yield* identify({ conversation: conversation.id })
  if (present) {
    const same =
      present.work === work.external_key &&
      [undefined, present.id].includes(session) &&
      [undefined, present.predecessor_id].includes(from_session)
    if (same) return present
    return yield* new InvalidTransition({
      message: `That conversation already has the session ${present.id}, on ${shortKey(present.work ?? "no work")}.`,
      hint: "End that session first, or bind a new conversation."
    })
  }
  const opening = {
    agent_id: conversation.client,
    caller: { kind: "conversation", name: conversation.id } as const,
    provider: conversation.client,
    model
  }
  const bound = session
    ? yield* actingSession({ session }, work.external_key)
    : from_session
      ? (yield* resumeSession(yield* findSession(from_session), opening, work)).session
      : yield* openSession({ ...opening, branch_id: (yield* findBranch()).id }, work)
  yield* keepConversation(
    conversation,
    { ...conversation, session_id: bound.id },
    `bound to ${shortKey(work.external_key)}`
  )
  return bound
})
