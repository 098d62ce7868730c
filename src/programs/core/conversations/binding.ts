// Ties a host's conversation to a session.
import * as Effect from "effect/Effect"
import { usualBudgets } from "../../../services/domain/context/packets.ts"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import type { Conversation } from "../../../services/domain/hosts/conversations.ts"
import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { deliverContext } from "../context/delivery.ts"
import { findWork } from "../project/lookup.ts"
import { findBranch } from "../sessions/branches.ts"
import { actingSession, findSession, identify } from "../sessions/caller.ts"
import { type CheckpointContent, lastCheckpoint, saveCheckpoint } from "../sessions/checkpoints.ts"
import { openSession } from "../sessions/lifecycle.ts"
import { resumeSession } from "../sessions/resume.ts"
import { commit } from "../writes/commit.ts"
import {
  bindingView,
  type ConversationName,
  flagsFor,
  recordConversation,
  requireConversation
} from "./conversation.ts"

interface Binding {
  readonly session?: string
  readonly from_session?: string
  readonly model?: string
}

/** Call it in a transaction. Without a session to attach or resume, it opens one, and that claims nothing. */
export const bindSession = Effect.fnUntraced(function* (
  conversation: Conversation,
  work: Work,
  { session, from_session, model }: Binding
) {
  const { session: present } = yield* identify({ conversation: conversation.id })
  if (present) {
    const same =
      present.work === work.external_key &&
      (session ?? present.id) === present.id &&
      (from_session ?? present.predecessor_id) === present.predecessor_id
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
  yield* recordConversation(
    conversation,
    { ...conversation, session_id: bound.id },
    `bound to ${shortKey(work.external_key)}`
  )
  return bound
})

type Named = typeof ConversationName.Type

export const bindConversation = (input: Named & Binding & { readonly work: string }) =>
  commit({ name: "client bind", input }, () =>
    Effect.gen(function* () {
      const conversation = yield* requireConversation(input)
      const work = yield* findWork(input.work)
      const { session, ...delivered } = yield* deliverContext(work, yield* bindSession(conversation, work, input), {
        budget: usualBudgets.compile,
        overflow: true
      })
      return { binding: bindingView(conversation, session), ...delivered }
    })
  )

export const saveConversationProgress = (input: Named & CheckpointContent & { readonly clear_open_loops?: boolean }) =>
  commit({ name: "client progress", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const conversation = yield* requireConversation(input)
      if (!(yield* identify({ conversation: conversation.id })).latest) {
        return yield* new InvalidTransition({
          message: `The conversation ${conversation.id} has taken no work.`,
          hint: `Tie it to some: awr client bind ${flagsFor(bindingView(conversation, undefined))} --work KEY`
        })
      }
      const session = yield* actingSession({ conversation: conversation.id })
      const close_loops = input.clear_open_loops
        ? (yield* lastCheckpoint(session))?.open_loops.map((_, at) => at + 1)
        : input.close_loops
      return {
        binding: bindingView(conversation, session),
        checkpoint: yield* saveCheckpoint(session, { ...input, close_loops })
      }
    })
  )
