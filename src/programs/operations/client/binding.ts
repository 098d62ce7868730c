// Ties a host's conversation to a session.
import * as Effect from "effect/Effect"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { type Conversation } from "../../../services/domain/hosts/conversations.ts"
import { shortKey, type Work } from "../../../services/domain/projection.ts"
import { questionRefusal } from "../../../services/domain/transitions.ts"
import { findBranch } from "../branches.ts"
import { actingSession, findSession, identify } from "../caller.ts"
import { holdingOf } from "../holdings.ts"
import { openQuestions } from "../questions.ts"
import { claimWork, openSession, succeed } from "../sessions.ts"
import { keepConversation } from "./conversation.ts"

interface Binding {
  readonly session?: string
  readonly from_session?: string
  readonly model?: string
}

const successorOf = Effect.fnUntraced(function* (id: string, opening: Parameters<typeof succeed>[1], work: Work) {
  const earlier = yield* findSession(id)
  const key = work.external_key
  if (earlier.work !== key) {
    return yield* new InvalidTransition({
      message: `That session did not work on ${shortKey(key)}.`,
      hint: `See it: awr session show ${id}`
    })
  }
  yield* questionRefusal(yield* openQuestions(earlier.branch_id, key)) ?? Effect.void
  const holding = yield* holdingOf(key, earlier.branch_id)
  const session = yield* succeed(earlier, opening, work)
  if (holding) yield* claimWork(session, work)
  return session
})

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
      ? yield* successorOf(from_session, opening, work)
      : yield* openSession({ ...opening, branch_id: (yield* findBranch()).id }, work)
  yield* keepConversation(
    conversation,
    { ...conversation, session_id: bound.id },
    `bound to ${shortKey(work.external_key)}`
  )
  return bound
})
